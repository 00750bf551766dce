import { hasContentWords, pattern, TEMPORARY } from '../language/lexicon.js'
import { directiveForce, isQuestion, isStatement, LEAD_IN, PERMANENT } from '../language/mood.js'
import type { Phrase } from '../language/phrase.js'
import { type Clause, clausesOf, parseTurn, type Sentence } from '../language/sentences.js'
import type { Binding, Fact, FactType, Stance } from '../types.js'
import { NARROWS } from './bindings.js'
import { candidateFields, contentId } from './candidate.js'
import { bindingsInContext, isProhibited, standaloneText } from './decontextualise.js'

/** A longer sentence is a specification, not something to keep in mind. */
const MAX_FACT_CHARS = 400

const NOTED =
  /^(?:fyi|for (?:future reference|the record)|(?:remember|keep in mind|bear in mind)(?: that|(?=[:,])))[:,]? /
const UNSURE =
  /\b(?:maybe|perhaps|might|probably|i (?:think|guess|wonder)|not sure|what if|suppose we|imagine|pretend)\b/
/** The sentence leans on something that would not come with it. */
const DEPENDENT = pattern`^(?:it|this|that|they|these|those)\b(?! (?:repo|repository|project|codebase|monorepo|is recommended|was decided)|'s (?:recommended|best))
  |^(?:always|never|do not|don'?t) \w+ (?:it|that|this|them)(?: again)?$|:$`
/** These go on from the sentence before, and stay with it. */
export const QUALIFIER = pattern`^(?:unless|except|the (?:only|one) exception|but )|^(?:use|run|prefer) .{1,120} instead\.?$|^instead,? |${NARROWS}`

const BOUND_RULE: Kind = { type: 'project', stance: 'constraint', confidence: 75 }
const DICTATED: Kind = { type: 'project', confidence: 70 }

function clauseKind(clause: Clause): Kind | undefined {
  const { phrase } = clause
  const said = phrase.cut(LEAD_IN.exec(phrase.shape)?.[0].length)
  const noted = NOTED.exec(said.shape)
  const body = said.cut(noted?.[0].length)
  if (DEPENDENT.test(body.shape)) return undefined
  const kind = statementKind(body.text, body.shape) ?? directiveKind(clause)
  return kind ?? (noted && isStatement(body.outline) ? { type: 'knowledge', confidence: 65 } : undefined)
}

function sentenceKind(sentence: Sentence, bindings: readonly Binding[]): Kind | undefined {
  const { phrase, block, intro, heading } = sentence
  const clauses = clausesOf(sentence)
  const label = clauses[1]?.joint === 'colon' ? clauses[0]?.phrase.shape : undefined
  if (label && NOTED.test(`${label}: `))
    return (clauses[1] && clauseKind(clauses[1])) ?? { type: 'knowledge', confidence: 65 }
  const inline = label === undefined ? undefined : labelledKind(label)
  if (inline) return inline
  if (block.kind === 'heading' && clauses[0]?.force !== 'lasting') return bindings.length > 0 ? BOUND_RULE : undefined
  // In a chat, "Requirements:" opens the specification of one job.
  const above =
    block.kind === 'heading' ? undefined : sentence.setting.register === 'file' ? (intro ?? heading) : heading
  const listed = above && !DEPENDENT.test(phrase.shape) ? labelledKind(above.cut().shape) : undefined
  // After a command, `Run the tests` says what the command does.
  const glossary = /^`x+`$/.test(clauses[0]?.phrase.shape ?? '') || block.kind === 'row'
  const own = clauses
    .filter(({ force }) => !glossary || force === 'lasting')
    .map(clauseKind)
    .find(Boolean)
  return (
    listed ??
    (isProhibited(sentence) && sentence.setting.register !== 'chat' ? BOUND_RULE : own) ??
    (bindings.length > 0 ? BOUND_RULE : undefined)
  )
}

function fact(text: string, { confidence, ...kind }: Kind, bindings: Binding[], quotes: readonly Phrase[]): Fact {
  return {
    ...candidateFields({ id: contentId('fact', text), text, confidence, bindings }, quotes),
    kind: 'fact',
    ...kind,
  }
}

/** The durable fact that a sentence states, if any. `rider` is a next sentence that qualifies it. */
export function extractFact(sentence: Sentence, rider?: Sentence): Fact | undefined {
  const { phrase, setting } = sentence
  const adopted = adoptedBy(sentence)
  if (adopted) return fact(adopted.text, { type: 'project', stance: 'decision', confidence: 60 }, [], [adopted, phrase])
  const { shape, text: said } = phrase
  if (said.length > MAX_FACT_CHARS || shape.endsWith(':')) return undefined
  if (isQuestion(shape) && !(PERMANENT.test(shape) && /\b(?:can|could|would) you\b/.test(shape))) return undefined
  if (setting.register !== 'file' && (TEMPORARY.test(shape) || UNSURE.test(shape))) return undefined
  const text = rider ? `${standaloneText(sentence)} ${rider.phrase.text}` : standaloneText(sentence)
  const bindings = bindingsInContext(text, sentence)
  // An exception unbinds a rule, but leaves it a rule.
  const stated = rider && bindings.length === 0 ? bindingsInContext(standaloneText(sentence), sentence) : bindings
  // "Run the build first, then push" and "pass -v to pytest" are as likely today's task as a rule.
  const lasting = stated.filter(
    ({ type }) =>
      type === 'forbid' ||
      setting.register === 'file' ||
      !/^(?:\w+ )?(?:run|pass|add)\b(?!.*\bbefore (?:\w+ing|every|each|any))/.test(shape),
  )
  const kind = sentenceKind(sentence, lasting) ?? (sentence.dictated ? DICTATED : undefined)
  if (!kind || !hasContentWords(said)) return undefined
  return fact(text, kind, bindings, rider ? [phrase, rider.phrase] : [phrase])
}

/** A bare "yes" or "go ahead" approves the next action. These words adopt a choice. */
const ADOPTS = pattern`^(?:(?:yes|yeah|yep|ok|okay|agreed|good|great|sounds good|good (?:call|idea))\W{1,3}){0,2}(?:(?:let's|we'll) (?:go with|adopt|stick with|standardi[sz]e on) (?:that|it|your \w+)
  |(?:always )?do (?:that|it that way) (?:from now on|going forward|every time)|always do that|make that (?:the|our) (?:rule|default|convention)|agreed$)\b`
/** An answer comes at the start of a turn; further in, `that` means something else. */
const OPENING_CHARS = 40
const RECOMMENDS = /\b(?:i(?:'d| would)? (?:strongly )?(?:recommend|suggest)|my recommendation is|i'd go with)\b/

/**
 * The assistant's recommendation that this sentence adopts. It is the only way in which an assistant's words become
 * a candidate, and only if there was exactly one, so that "that" is plain.
 */
export function adoptedBy({ phrase, setting }: Sentence): Phrase | undefined {
  if (
    !setting.reply ||
    phrase.start > OPENING_CHARS ||
    !ADOPTS.test(phrase.cut().shape) ||
    /\bbut\b/.test(phrase.shape)
  )
    return undefined
  const offers = parseTurn(setting.reply).filter((sentence) => RECOMMENDS.test(sentence.phrase.shape))
  return offers.length === 1 ? offers[0]?.phrase : undefined
}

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

/** About how the agent treats the person, rather than about the work. */
const MANNER = pattern`\b(?:answers|responses|replies|explanations|one-liners|apologi[sz]\w+|emojis?|(?:be|more|less|so|too) (?:concise|brief|terse|verbose|direct|formal)
  |(?:ask|tell|give|show|warn|call|address|check with|talk to) me|ask (?:first|before)|(?:answer|reply|respond) in|small talk|preamble)\b`
const OF_MANNER_ALONE =
  /^(?:please )?(?:(?:don't|do not|stop) (?:giv\w+ me|apologi[sz]\w+|be|being)|(?:keep|make) (?:your |the )?(?:answers|responses|replies|explanations)|be (?:more |less )?(?:concise|brief|terse|verbose))\b/
const SYSTEM =
  /^(?:(?:all|every|each|any|no) |(?:we|(?:the|our) (?:\w+ )?(?:api|app|system|service|product|project|library|code|site|data|build|server))\b)/
const NEGATIVE = /\b(?:never|not|don'?t|avoid|no|mustn't|can't|cannot|forbidden|banned|prohibited|only)\b/

const LABELS: [RegExp, Stance][] = [
  [/\b(?:decisions?|decided|adrs?)\b/, 'decision'],
  [/\b(?:constraints?|limitations?|restrictions?|invariants?)\b/, 'constraint'],
  [/\brequirements?\b/, 'requirement'],
  [/\bpreferences?\b/, 'preference'],
  [/\b(?:recommendations?|recommended)\b/, 'recommendation'],
]

function kindOf(stance: Stance, confidence: number): Kind {
  if (stance === 'recommendation') return { type: 'knowledge', stance, confidence }
  return { type: stance === 'preference' ? 'preference' : 'project', stance, confidence }
}

/** The kind that a heading or a label such as `Decision:` gives to what stands under it. */
export function labelledKind(label: string): Kind | undefined {
  const short = label.split(' ').length <= 3 && !/\b(?:open|pending|no|tree|file|install)\b/.test(label)
  const stance = short ? LABELS.find(([word]) => word.test(label))?.[1] : undefined
  return stance && kindOf(stance, 75)
}

function stanceOf(shape: string): Stance {
  if (/^prefer\b/.test(shape)) return 'preference'
  if (/^(?:consider|try to)\b/.test(shape)) return 'recommendation'
  return NEGATIVE.test(shape) ? 'constraint' : 'requirement'
}

/** A directive is a fact if it says that it lasts. In an instruction file, standing there says so. */
export function directiveKind({ phrase, sentence, force }: Clause): Kind | undefined {
  const { register } = sentence.setting
  const { outline } = phrase
  const request = /^(?:also,? )?(?:can|could|would) you (?:please )?(.+)/.exec(outline)?.[1]
  const said = request && PERMANENT.test(outline) ? directiveForce(request) : force
  if (!said) return undefined
  if (MANNER.test(outline) && (said === 'lasting' || register === 'file' || OF_MANNER_ALONE.test(outline))) {
    return { type: 'adaptation', confidence: 75 }
  }
  if (register === 'file') return said === 'task' ? undefined : kindOf(stanceOf(outline), said === 'lasting' ? 75 : 55)
  // "The button must be blue" specifies today's feature.
  const specifies =
    /\b(?:must|shall|should|required)\b/.test(outline) &&
    !SYSTEM.test(outline) &&
    !/^(?:you|always|never)\b/.test(outline)
  return said === 'lasting' && (!specifies || PERMANENT.test(outline)) ? kindOf(stanceOf(outline), 70) : undefined
}
