import type { FactType, Stance } from '../../types.js'
import { pattern } from '../grammar/words.js'

/** What kind of fact a sentence is. `confidence` is in hundredths. */
export interface Kind {
  type: FactType
  stance?: Stance
  confidence: number
}

const RELATION =
  'partner|wife|husband|spouse|girlfriend|boyfriend|son|daughter|mother|father|mum|mom|dad|sister|brother|manager|boss|dog|cat'
const ROLE = pattern`engineer|developer|dev|programmer|designer|scientist|analyst|manager|researcher|student|founder|architect|consultant|teacher
  |nurse|doctor|lawyer|writer|maintainer|lead|admin|dba|sre|cto|ceo|beginner|freelancer|professor|accountant`
const HOW_OFTEN = '(?:(?:really|generally|usually|strongly|much|always|also|do) )?'
/** An object that is on the screen now, and means nothing next week. */
const AT_HAND = String.raw`(?!(?:it|this|that|these|those|the|your|what|how|option|you|to (?:see|know|have)|an? \w+ (?:that|which))\b)`
const WHEN = pattern`last (?:week|month|year|quarter|spring|summer|autumn|fall|winter)|\w+ (?:weeks|months|years) ago
  |in (?:january|february|march|april|may|june|july|august|september|october|november|december|(?:19|20)\d\d|q[1-4])`

/** Ways of stating something durable, tried in order against the start of a clause. */
const STATEMENTS: [RegExp, Kind][] = [
  [
    pattern`^(?:my name(?: is|'s)|my (?:pronouns are|time ?zone is|role is|job is|address is|birthday is)|call me (?!when|if|back|out)|i go by) ?\S`,
    { type: 'identity', confidence: 85 },
  ],
  [
    pattern`^i(?:'m| am) (?:an?|the) (?:[\w-]+ ){0,3}${ROLE}\b|^i (?:now |currently )?(?:work (?:as|at|for)|live in|maintain|speak) `,
    { type: 'identity', confidence: 80 },
  ],
  [
    pattern`^i(?:'m| am) (?:based in|from|allergic to|(?:an? )?(?:vegetarian|vegan|pescatarian|colou?r-?blind|dyslexic|diabetic|left-handed))\b`,
    { type: 'identity', confidence: 80 },
  ],
  [
    pattern`^my ${RELATION}(?:'s name)?(?: \w+|, \w+,)? (?:is (?!\w+ing\b)|works )|^(?:my |our )?new (?:place|address) is `,
    { type: 'identity', confidence: 65 },
  ],
  [
    pattern`^i ${HOW_OFTEN}(?:prefer|like|love|hate|dislike|can't stand|(?:don't|do not) like) ${AT_HAND}`,
    { type: 'preference', stance: 'preference', confidence: 70 },
  ],
  [
    pattern`^my (?:preference is|(?:favou?rite|preferred) \w+(?: \w+)? is)|^i(?:'m| am) (?:not )?a (?:big )?fan of ${AT_HAND}
    |^i(?:'d| would) (?:much |always )?rather (?:have|use|see|read) ${AT_HAND}.* than `,
    { type: 'preference', stance: 'preference', confidence: 70 },
  ],
  [
    pattern`^i (?:(?:don't|do not|never|can't|no longer) (?:eat|drink)|(?:always|never|usually|only) (?:use|write|work|want|eat|drink)) ${AT_HAND}|^i've (?:started|stopped|given up) (?:eating|drinking) `,
    { type: 'preference', confidence: 65 },
  ],
  [
    pattern`^(?:we|i|the team)(?:'ve| have| has)? (?:decided|agreed|settled on|standardi[sz]ed on|(?:switched|migrated) (?:to|from))\b|^we(?:'ve| have)? (?:chose|chosen|picked|opted|went with|adopted)\b
    |^we(?:'re| are) (?:going|sticking) with ${AT_HAND}|^(?:the |our )?decision (?:is|was)\b|^it was decided\b`,
    { type: 'project', stance: 'decision', confidence: 80 },
  ],
  [
    pattern`^we (?:only )?(?:use|deploy (?:to|on|with|from)|host|target|support|follow|don't (?:use|support|allow)|do not (?:use|support|allow)|(?:can't|cannot|may not) (?:use|ship|store|depend on)) ${AT_HAND}
    |^(?:this|our|the) (?:repo|repository|project|codebase|monorepo|team|stack|backend|frontend) (?:uses|runs on|targets|requires|supports|follows|is (?:written in|built (?:on|with)|hosted|deployed))\b`,
    { type: 'project', confidence: 65 },
  ],
  [
    pattern`^(?:we|i) (?:strongly |generally )?recommend ${AT_HAND}|^it(?:'s| is) (?:recommended|best practice) `,
    { type: 'knowledge', stance: 'recommendation', confidence: 55 },
  ],
  [
    pattern`^i(?:'m| am) (?:leaving|joining|moving to|starting at) (?=[A-Z])|^starting at (?=[A-Z])|^i (?:left|joined) (?=[A-Z])|^(?:i was|i've been) (?:diagnosed|promoted|laid off)\b
    |^(?:i|we) (?:just )?(?:got (?:married|engaged|promoted)|had a baby|moved(?:$| house| to (?=[A-Z])))`,
    { type: 'episodic', confidence: 65 },
  ],
  [
    pattern`^(?:${WHEN},? )?(?:we|i) (?:had an? (?:\w+ )?(?:outage|incident|breach)|launched|migrated|graduated|retired|lost)\b(?:.*\b${WHEN}|(?<=${WHEN}.*))`,
    { type: 'episodic', confidence: 60 },
  ],
  [
    pattern`^\S+ (?:stands for|is short for|is our (?:name|term|word) for) |^(?:our|the) (?:staging|production|prod) \w+(?: \w+)? (?:is|lives|runs) (?:at|on|in) `,
    { type: 'knowledge', confidence: 60 },
  ],
]

const INTRODUCTION = /^I(?:['’]m| am) [A-ZÀ-Þ][a-zß-ž]+(?: [A-ZÀ-Þ][a-zß-ž]+)?(?:$|,| and | from )/

/** The kind of durable statement that a clause opens with, if any. */
export function statementKind(text: string, shape: string): Kind | undefined {
  if (INTRODUCTION.test(text)) return { type: 'identity', confidence: 80 }
  // Only a capital tells `I left Acme` from `I left the flag on`, so the one after a verb of moving is kept.
  const cased = shape.replace(
    /(?<=\b(?:leaving|joining|left|joined|starting at|mov(?:ed|ing) to) )[a-z]/g,
    (_, at: number) => text.charAt(at),
  )
  return STATEMENTS.find(([wording]) => wording.test(cased))?.[1]
}
