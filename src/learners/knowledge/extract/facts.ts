import type { Binding } from '../../../events/bindings.js'
import type { Fact, FactType, Stance } from '../../../events/knowledge-items.js'
import { extractBindings, type Rule } from '../grammar/rules.js'
import { NARROWS } from '../grammar/sentence.js'
import { contentStems, pattern, TEMPORARY } from '../language/lexicon.js'
import { directiveForce, isQuestion, isStatement, LEAD_IN, PERMANENT } from '../language/mood.js'
import { normalised, type Phrase } from '../language/phrase.js'
import { type Clause, isTalk, parseTurn, type Sentence } from '../language/sentences.js'
import { reportsSwitch } from '../language/switches.js'
import { candidateFields, contentId } from './candidate.js'
import { isProhibited, referencedFile, ruleText, standaloneText } from './decontextualise.js'
import { isAboutTask, STANDING, standingOf } from './standing.js'

/** The type and stance of a fact. `confidence` is in hundredths. */
interface FactClass {
  type: FactType
  stance?: Stance
  confidence: number
}

/** A longer sentence is taken for a specification, not a fact. */
const MAX_FACT_CHARS = 400

const NOTED =
  /^(?:fyi|for (?:future reference|the record)|(?:remember|keep in mind|bear in mind)(?: that|(?=[:,])))[:,]? /
const HEDGED =
  /\b(?:maybe|perhaps|might|probably|i (?:think|guess|wonder)|not sure|what if|suppose we|imagine|pretend)\b/
/** Chooses among what was just proposed, which means nothing in a later session. */
const PICKS_OPTION = pattern`\b(?:(?:option|approach|alternative|variant) (?:\d|[a-d]\b)|(?:first|second|third|last|other|your|that|this) (?:option|approach|idea|suggestion|proposal|one)\b
  |the (?:former|latter)\b|(?:prefer|with) [a-d1-4]\W*$)|\bi (?:strongly )?recommend\b`
/** The sentence depends on an earlier one, and would make no sense alone. */
const DEPENDENT = pattern`^(?:it|this|that|they|these|those)\b(?! (?:repo|repository|project|codebase|monorepo|is recommended|was decided)|'s (?:recommended|best))
  |^(?:always|never|do not|don'?t) \w+ (?:it|that|this|them)(?: again)?$|:$`
/** A sentence that qualifies the one before it, and is kept with it. */
export const QUALIFIER = pattern`^(?:unless|except|the (?:only|one) exception|but )|^(?:use|run|prefer) .{1,120} instead\.?$|^instead,? |${NARROWS}`

const BOUND_RULE: FactClass = { type: 'project', stance: 'constraint', confidence: 75 }
const NOTE: FactClass = { type: 'knowledge', confidence: 65 }
const ASKED_TO_KEEP: FactClass = { ...NOTE, confidence: STANDING.explicit }
const ADAPTATION: FactClass = { type: 'adaptation', confidence: 75 }
const SWITCH: FactClass = { type: 'project', stance: 'decision', confidence: 80 }
const DICTATED: FactClass = { type: 'project', confidence: 70 }

/** A bare "yes" or "go ahead" approves the next action. These words adopt a choice. */
const ADOPTS = pattern`^(?:(?:yes|yeah|yep|ok|okay|agreed|good|great|sounds good|good (?:call|idea))\W{1,3}){0,2}(?:(?:let's|we'll) (?:go with|adopt|stick with|standardi[sz]e on) (?:that|it|your \w+)
  |(?:always )?do (?:that|it that way) (?:from now on|going forward|every time)|always do that|make that (?:the|our) (?:rule|default|convention)|agreed$)\b`
/** Only at the start of a turn does `that` refer to the assistant's recommendation. */
const OPENING_CHARS = 40
const RECOMMENDS = /\b(?:i(?:'d| would)? (?:strongly )?(?:recommend|suggest)|my recommendation is|i'd go with)\b/

const RELATION =
  'partner|wife|husband|spouse|girlfriend|boyfriend|son|daughter|mother|father|mum|mom|dad|sister|brother|manager|boss|dog|cat'
const ROLE = pattern`engineer|developer|dev|programmer|designer|scientist|analyst|manager|researcher|student|founder|architect|consultant|teacher
  |nurse|doctor|lawyer|writer|maintainer|lead|admin|dba|sre|cto|ceo|beginner|freelancer|professor|accountant`
const HOW_OFTEN = '(?:(?:really|generally|usually|strongly|much|always|also|do) )?'
/** Excludes objects such as `this` or `the second option`, which mean nothing in a later session. */
const NOT_DEICTIC = String.raw`(?!(?:it|this|that|these|those|the|your|what|how|option|you|to (?:see|know|have)|an? \w+ (?:that|which))\b)`
const WHEN = pattern`last (?:week|month|year|quarter|spring|summer|autumn|fall|winter)|\w+ (?:weeks|months|years) ago
  |in (?:january|february|march|april|may|june|july|august|september|october|november|december|(?:19|20)\d\d|q[1-4])`

/** Wordings of lasting statements, tried in order against the start of a clause. */
const STATEMENTS: [RegExp, FactClass][] = [
  [
    pattern`^(?:my name(?: is|'s)|my (?:pronouns are|time ?zone is|role is|job is(?! to )|address is|birthday is)|call me (?!when|if|back|out)|i go by) ?\S`,
    { type: 'identity', confidence: 85 },
  ],
  [
    pattern`^i(?:'m| am) (?:an?|the) (?:[\w-]+ ){0,3}${ROLE}\b|^i (?:now |currently )?(?:work (?:as|at|for)|live in|maintain|speak) 
    |^i(?:'m| am) (?:based in|from|allergic to|(?:an? )?(?:vegetarian|vegan|pescatarian|colou?r-?blind|dyslexic|diabetic|left-handed))\b`,
    { type: 'identity', confidence: 80 },
  ],
  [
    pattern`^my ${RELATION}(?:'s name)?(?: \w+|, \w+,)? (?:is (?!\w+ing\b)|works )|^(?:my |our )?new (?:place|address) is `,
    { type: 'identity', confidence: 65 },
  ],
  [
    pattern`^i ${HOW_OFTEN}(?:prefer|like|love|hate|dislike|can't stand|(?:don't|do not) like) ${NOT_DEICTIC}
    |^my (?:preference is|(?:favou?rite|preferred) \w+(?: \w+)? is)|^i(?:'m| am) (?:not )?a (?:big )?fan of ${NOT_DEICTIC}
    |^i(?:'d| would) (?:much |always )?rather (?:have|use|see|read) ${NOT_DEICTIC}.* than `,
    { type: 'preference', stance: 'preference', confidence: 70 },
  ],
  [
    pattern`^i (?:(?:don't|do not|never|can't|no longer) (?:eat|drink)|(?:always|never|usually|only) (?:use|write|work|want|eat|drink)) ${NOT_DEICTIC}|^i've (?:started|stopped|given up) (?:eating|drinking) `,
    { type: 'preference', confidence: 65 },
  ],
  [
    pattern`^(?:we|i|the team)(?:'ve| have| has)? (?:decided|agreed|settled on|standardi[sz]ed on|(?:switched|migrated) from)\b|^we(?:'ve| have)? (?:switched|migrated) to (?!main\b|master\b|(?:the|an?|another|\S+) branch)|^we(?:'ve| have)? (?:chose|chosen|picked|opted|went with|adopted)\b
    |^we(?:'re| are) (?:going|sticking) with ${NOT_DEICTIC}|^(?:the |our )?decision (?:is|was)\b|^it was decided\b`,
    { type: 'project', stance: 'decision', confidence: 80 },
  ],
  [
    pattern`^we (?:only )?(?:use|deploy (?:to|on|with|from)|host|target|support|follow|don't (?:use|support|allow)|do not (?:use|support|allow)|(?:can't|cannot|may not) (?:use|ship|store|depend on)) ${NOT_DEICTIC}
    |^(?:this|our|the) (?:repo|repository|project|codebase|monorepo|team|stack|backend|frontend) (?:uses|runs on|targets|requires|supports|follows|is (?:written in|built (?:on|with)|hosted|deployed))\b`,
    { type: 'project', confidence: 65 },
  ],
  [
    pattern`^(?:we|i) (?:strongly |generally )?recommend ${NOT_DEICTIC}|^it(?:'s| is) (?:recommended|best practice) `,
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

/** In a turn, requirements and recommendations are those of today's work. */
const LASTING_LABEL = /\b(?:decisions?|decided|constraints?|invariants?|preferences?)$/

/** The lasting fact that a sentence states, if any. `qualifier` is the next sentence, if it qualifies this one. */
export function extractFact(sentence: Sentence, qualifier?: Sentence, rule?: Rule): Fact | undefined {
  const { phrase, context } = sentence
  const adopted = adoptedRecommendation(sentence)
  if (adopted) return toFact(adopted.text, { type: 'project', stance: 'decision', confidence: 60 }, [adopted, phrase])
  if (rule && context.register === 'file') return toRuleFact(rule)
  const { norm, text: said } = phrase
  if (said.length > MAX_FACT_CHARS || (norm.endsWith(':') && !rule)) return undefined
  // A rule with an exception has no bindings, but is still a rule.
  const stated = rule?.bindings ?? (qualifier ? extractBindings(said) : [])
  const kind = classifyStanding(sentence, stated) ?? classifyUnmarked(sentence, stated)
  if (!kind || contentStems(said).size === 0) return undefined
  if (rule) return toRuleFact(rule, kind)
  const text = qualifier ? `${standaloneText(sentence)} ${qualifier.phrase.text}` : standaloneText(sentence)
  return toFact(text, kind, qualifier ? [phrase, qualifier.phrase] : [phrase])
}

/** The class of a sentence in a turn that shows itself to be a standing rule. */
function classifyStanding(sentence: Sentence, bindings: readonly Binding[]): FactClass | undefined {
  const { plain, phrase, dictated } = sentence
  const confidence = plain && standingOf(sentence, bindings)
  if (!confidence || (DEPENDENT.test(phrase.cut().norm) && bindings.length === 0)) return undefined
  const said = normalised(plain.text)
  const stance = /^(?:stop|quit)\b/.test(said) ? 'constraint' : directiveStance(said)
  const directive = MANNER.test(said) ? ADAPTATION : classForStance(stance, confidence)
  return { ...(classifySentence(sentence, false) ?? (dictated ? DICTATED : directive)), confidence }
}

function classifyUnmarked(sentence: Sentence, stated: readonly Binding[]): FactClass | undefined {
  const {
    phrase: { norm },
    context,
  } = sentence
  if (isTalk(context) && (context.genre === 'report' || (stated.length === 0 && PICKS_OPTION.test(norm))))
    return undefined
  if (isQuestion(norm) && stated.length === 0 && !(PERMANENT.test(norm) && /\b(?:can|could|would) you\b/.test(norm)))
    return undefined
  if (context.register !== 'file' && (TEMPORARY.test(norm) || HEDGED.test(norm))) return undefined
  const isRule = stated.some((binding) => context.register === 'file' || isLasting(binding, sentence))
  const kind = classifySentence(sentence, isRule)
  return kind && isRule ? { ...kind, confidence: Math.max(kind.confidence, BOUND_RULE.confidence) } : kind
}

/** The fact that states a rule, with its bindings. */
export function toRuleFact(rule: Rule, kind = classifySentence(rule.sentence, true) ?? BOUND_RULE): Fact {
  const { confidence, ...rest } = kind
  const { sentence, range, lead, bindings } = rule
  const file = referencedFile(sentence)
  const text = file ? `${ruleText(rule)} (${file})` : ruleText(rule)
  const quotes = [{ source: sentence.phrase.source, start: range.start, end: range.end }]
  const fields = {
    id: contentId('fact', text),
    text,
    confidence: sentence.plain ? confidence : Math.max(confidence, BOUND_RULE.confidence),
    bindings,
  }
  return { ...candidateFields(fields, quotes, lead), kind: 'fact', ...rest }
}

/** In a turn, "run the build first, then push" and "don't touch that file" are as likely today's task as a rule. */
function isLasting(binding: Binding, { phrase: { norm } }: Sentence): boolean {
  if (binding.type === 'forbid') return true
  if (binding.type !== 'check')
    return !/^(?:\w+ )?(?:run|pass|add)\b(?!.*\bbefore (?:\w+ing|every|each|any))/.test(norm)
  if (binding.remind) return false
  if (binding.asked) return /\b(?:unless|until|without)\b/.test(norm)
  return binding.instead ? /\b(?:not|never|instead|we|always)\b/.test(norm) : /\b(?:every|each|whenever)\b/.test(norm)
}

/**
 * The assistant's recommendation that this sentence adopts, if the assistant made exactly one. In no other case do an
 * assistant's words become a candidate.
 */
function adoptedRecommendation({ phrase, context }: Sentence): Phrase | undefined {
  if (!context.reply || phrase.start > OPENING_CHARS || !ADOPTS.test(phrase.cut().norm) || /\bbut\b/.test(phrase.norm))
    return undefined
  const offers = parseTurn(context.reply).filter((sentence) => RECOMMENDS.test(sentence.phrase.norm))
  return offers.length === 1 ? offers[0]?.phrase : undefined
}

function toFact(text: string, { confidence, ...rest }: FactClass, quotes: readonly Phrase[]): Fact {
  return {
    ...candidateFields({ id: contentId('fact', text), text, confidence, bindings: [] }, quotes),
    kind: 'fact',
    ...rest,
  }
}

function classifySentence(sentence: Sentence, isRule: boolean): FactClass | undefined {
  const { phrase, clauses, block, context, intro, heading } = sentence
  const bound = isRule ? BOUND_RULE : undefined
  const label = clauses[1]?.separator === 'colon' ? clauses[0]?.phrase.norm : undefined
  if (label && NOTED.test(`${label}: `)) return (clauses[1] && classifyClause(clauses[1])) ?? classForNote(label)
  const labelled = (words: string): FactClass | undefined =>
    isTalk(context) && (context.genre || !LASTING_LABEL.test(words)) ? undefined : classifyLabel(words)
  const inline = label === undefined ? undefined : labelled(label)
  if (inline) return inline
  if (block.kind === 'heading' && clauses[0]?.force !== 'lasting') return bound
  // In a chat, "Requirements:" introduces the specification of one task.
  const above = block.kind === 'heading' ? undefined : context.register === 'file' ? (intro ?? heading) : heading
  const listed = above && !DEPENDENT.test(phrase.norm) ? labelled(above.cut().norm) : undefined
  // After a command, `Run the tests` says what the command does.
  const glossary = /^`x+`$/.test(clauses[0]?.phrase.norm ?? '') || block.kind === 'row'
  const own = clauses
    .filter(({ force }) => !glossary || force === 'lasting')
    .map(classifyClause)
    .find(Boolean)
  const isBanned =
    isProhibited(sentence) && context.register !== 'chat' && !(isTalk(context) && (context.genre || context.reply))
  return listed ?? (isBanned ? BOUND_RULE : own) ?? bound
}

function classifyClause(clause: Clause): FactClass | undefined {
  const { phrase } = clause
  const said = phrase.without(LEAD_IN)
  const noted = NOTED.exec(said.norm)
  const body = said.cut(noted?.[0].length)
  if (DEPENDENT.test(body.norm)) return undefined
  const kind = classifyStatement(body.text, body.norm) ?? classifyDirective(clause)
  // Beside a request, `keep in mind` gives the background for it.
  const isBackground = clause.sentence.context.genre === 'task' && said.norm.includes(' in mind')
  return kind ?? (noted && !isBackground && isStatement(body.topLevel) ? classForNote(said.norm) : undefined)
}

/** `FYI` only informs, where `remember that` asks to have it kept. */
function classForNote(opening: string): FactClass {
  return /^(?:remember|for future)/.test(opening) ? ASKED_TO_KEEP : NOTE
}

function classifyStatement(text: string, norm: string): FactClass | undefined {
  if (INTRODUCTION.test(text)) return { type: 'identity', confidence: 80 }
  if (reportsSwitch(text)) return SWITCH
  // Only the capital tells `I left Acme` from `I left the flag on`, so case is restored after such verbs.
  const cased = norm.replace(
    /(?<=\b(?:leaving|joining|left|joined|starting at|mov(?:ed|ing) to) )[a-z]/g,
    (_, at: number) => text.charAt(at),
  )
  return STATEMENTS.find(([wording]) => wording.test(cased))?.[1]
}

/** A directive is a fact if its words mark it as lasting, or if it is in an instruction file. */
function classifyDirective({ phrase, sentence, force }: Clause): FactClass | undefined {
  const { register } = sentence.context
  const { topLevel } = phrase
  const request = /^(?:also,? )?(?:can|could|would) you (?:please )?(.+)/.exec(topLevel)?.[1]
  const said = request && PERMANENT.test(topLevel) ? directiveForce(request) : force
  if (!said) return undefined
  const isTask = isTalk(sentence.context) && isAboutTask(sentence)
  if (MANNER.test(topLevel) && !isTask) {
    if (said === 'lasting' || register === 'file') return ADAPTATION
    // `Be brief` may be meant for one answer.
    if (OF_MANNER_ALONE.test(topLevel))
      return /\b(?:answers|responses|replies|explanations)\b/.test(topLevel)
        ? ADAPTATION
        : { ...ADAPTATION, confidence: STANDING.implied }
  }
  if (register === 'file')
    return said === 'task' ? undefined : classForStance(directiveStance(topLevel), said === 'lasting' ? 75 : 55)
  // "The button must be blue" specifies today's feature.
  const specifies =
    /\b(?:must|shall|should|required)\b/.test(topLevel) &&
    !SYSTEM.test(topLevel) &&
    !/^(?:you|always|never)\b/.test(topLevel)
  return !isTask && said === 'lasting' && (!specifies || PERMANENT.test(topLevel))
    ? classForStance(directiveStance(topLevel), 70)
    : undefined
}

function classForStance(stance: Stance, confidence: number): FactClass {
  if (stance === 'recommendation') return { type: 'knowledge', stance, confidence }
  return { type: stance === 'preference' ? 'preference' : 'project', stance, confidence }
}

function directiveStance(norm: string): Stance {
  if (/^prefer\b/.test(norm)) return 'preference'
  if (/^(?:consider|try to)\b/.test(norm)) return 'recommendation'
  return NEGATIVE.test(norm) ? 'constraint' : 'requirement'
}

/** The class that a heading, or a label such as `Decision:`, gives to the text under it. */
function classifyLabel(label: string): FactClass | undefined {
  const short = label.split(' ').length <= 3 && !/\b(?:open|pending|no|tree|file|install)\b/.test(label)
  const stance = short ? LABELS.find(([word]) => word.test(label))?.[1] : undefined
  return stance && classForStance(stance, 75)
}
