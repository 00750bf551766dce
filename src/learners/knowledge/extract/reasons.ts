import { ANAPHORIC_SUBJECT, EFFECT, HARM, isOneOffVerb, PRONOUN, sharedStems, TEMPORARY } from '../language/lexicon.js'
import { directiveForce, type Force, isConvention, isQuestion, LEAD_IN } from '../language/mood.js'
import type { Clause, SourceContext } from '../language/sentences.js'
import {
  type CueMatch,
  canBeConsequence,
  matchCommission,
  matchConnective,
  matchOmission,
  type Reason,
  type ReasonCue,
} from './cues.js'

/** A reason stands within this many clauses of its directive; further off, it is about something else. */
const REACH = 3

const REASON_LABEL = /^\s?(?:why|why not|reasons?|rationale|because|consequences?|risk|why (?:it|this) matters)\s?$/
const EXAMPLE =
  /^(?:e\.g|i\.e|for (?:example|instance)|such as|like|see|that is,|unless|except|but|(?:this|that) includes)\b|^(?:if|when) [^,]*$/
/** These cues say by themselves that an earlier directive is meant, so they reach into the block or turn before. */
const REACHING: readonly ReasonCue[] = ['omission', 'otherwise', 'label', 'because', 'commission']

/** The directive that the clause at `index` follows. Of `Avoid X — use Y`, that is the first half. */
function directiveBefore(clauses: readonly Clause[], index: number, reaching: boolean): Clause | undefined {
  const own = (clauses[index] as Clause).sentence
  const { block, setting } = own
  const near = clauses.slice(Math.max(0, index - REACH), index).filter(({ sentence }) => {
    if (sentence.block === block) return true
    if (sentence.block.kind === 'heading') return sentence.setting === setting && block.kind === 'paragraph'
    const parent = sentence.block.kind === 'item' && sentence.block.indent < block.indent
    const sibling = sentence.block.kind === 'item' && block.kind === 'item' && !parent
    return parent || (reaching && !sibling && setting.position - sentence.setting.position <= (setting.refused ? 0 : 1))
  })
  const last = near.findLast((clause) => clause.force)
  const convention = near.findLast(({ phrase, sentence }) => sentence.block === block && isConvention(phrase.outline))
  if (!last || (convention?.sentence === own && last.sentence !== own)) return convention
  return near.find((clause) => clause.force && clause.sentence === last.sentence)
}

/** A plain statement is a reason only by where it stands. */
function byPosition(clauses: readonly Clause[], index: number): CueMatch | undefined {
  const { phrase: consequence, joint, column, force, sentence } = clauses[index] as Clause
  const label = joint === 'colon' || joint === 'stop' ? clauses[index - 1]?.phrase.shape : undefined
  if (REASON_LABEL.test(label ?? '') || (joint === 'cell' && REASON_LABEL.test(column?.trim() ?? ''))) {
    return { cue: 'label', consequence }
  }
  if (force || !canBeConsequence(consequence) || EXAMPLE.test(consequence.shape) || sentence.block.kind === 'heading')
    return undefined
  const joined = joint !== 'stop' && directiveBefore(clauses, index, false)?.sentence === sentence
  const cue = joint === 'dash' ? 'dash' : 'splice'
  // Of `X is so, so Y`, Y is what follows from it.
  const upshot = /, so (?:that )?/.exec(consequence.outline)
  const result = upshot && consequence.cut(upshot.index + upshot[0].length)
  return {
    cue: joined ? cue : 'next',
    consequence: result && consequence.shape.search(HARM) > upshot.index ? result : consequence,
  }
}

/** A statement with no directive before it may explain the one that follows. */
function directiveAfter(clauses: readonly Clause[], index: number): Pick<Reason, 'cue' | 'ruleClause'> | undefined {
  const { sentence, phrase } = clauses[index] as Clause
  const next = clauses[index + 1]
  if (!next?.force || next.sentence.block !== sentence.block) return undefined
  if (/^(?:so|therefore|hence|that's why)\b/.test(next.phrase.shape)) return { cue: 'therefore', ruleClause: next }
  return HARM.test(phrase.shape) ? { cue: 'previous', ruleClause: next } : undefined
}

function attached(
  clauses: readonly Clause[],
  index: number,
  reading: CueMatch,
): Omit<Reason, 'confidence'> | undefined {
  const clause = clauses[index] as Clause
  if (reading.rule) return { ...reading, clause, ruleClause: clause }
  const earlier = directiveBefore(clauses, index, REACHING.includes(reading.cue))
  const { trigger } = reading
  const sameBlock = earlier?.sentence.block === clause.sentence.block
  const later = directiveAfter(clauses, index)
  const yields = later && !earlier?.force && reading.cue === 'next'
  if (
    earlier &&
    !yields &&
    (!trigger || sameBlock || PRONOUN.test(trigger.shape) || sharedStems(trigger.text, earlier.phrase.text) > 0)
  ) {
    return { ...reading, clause, ruleClause: earlier, rule: earlier.phrase }
  }
  if (later)
    return { ...reading, ...later, ...(trigger ? { cue: reading.cue } : {}), clause, rule: later.ruleClause?.phrase }
  const row =
    clause.sentence.block.kind === 'row'
      ? clauses.slice(Math.max(0, index - REACH), index).find(({ sentence }) => sentence === clause.sentence)
      : undefined
  if (row && reading.cue === 'label') return { ...reading, clause, ruleClause: row, rule: row.phrase }
  const aboutCall = reading.cue !== 'next' || ANAPHORIC_SUBJECT.test(reading.consequence.shape.replace(LEAD_IN, ''))
  const standsAlone = trigger || reading.cue === 'omission' || (clause.sentence.setting.refused && aboutCall)
  return standsAlone ? { ...reading, clause } : undefined
}

function reasonAt(clauses: readonly Clause[], index: number): Reason | undefined {
  const { phrase, sentence } = clauses[index] as Clause
  if (isQuestion(sentence.phrase.shape)) return undefined
  for (const read of [matchOmission, matchConnective, matchCommission, () => byPosition(clauses, index)]) {
    const reading = read(phrase)
    const reason = reading && attached(clauses, index, reading)
    const confidence = reason ? confidenceOf(reason) : 0
    if (reason && confidence >= MIN_CONFIDENCE) return { ...reason, confidence }
  }
  return undefined
}

/** The reasons given in a session's clauses: for each directive, the clearest one. */
export function findReasons(clauses: readonly Clause[]): Reason[] {
  const best = new Map<unknown, Reason>()
  clauses.forEach((clause, index) => {
    const reason = reasonAt(clauses, index)
    if (!reason) return
    const named = reason.cue === 'omission' && reason.trigger && !PRONOUN.test(reason.trigger.shape)
    const key = named ? clause : (reason.ruleClause ?? clause)
    if (reason.confidence > (best.get(key)?.confidence ?? 0)) best.set(key, reason)
  })
  return [...best.values()]
}

/** Below this, a reading is more often a description or a one-off request than a lesson. */
export const MIN_CONFIDENCE = 50

/** In hundredths: how surely each cue marks a reason. Mere adjacency needs help from the words to pass. */
const CUE: Record<ReasonCue, number> = {
  omission: 60,
  label: 60,
  otherwise: 55,
  because: 50,
  purpose: 45,
  therefore: 45,
  dash: 45,
  commission: 35,
  splice: 25,
  aside: 25,
  next: 20,
  previous: 20,
}
const FORCE: Record<Force, number> = { lasting: 15, firm: 10, task: -20 }
/** `Imports go at the top` is a rule only by its sense. */
const CONVENTION = 5
const NAMES_HARM = 20
const NAMES_EFFECT = 10
const POINTS_AT_RULE = 10
/** Most reasons in a chat justify today's request. */
const IN_CHAT = -20
/** Someone who stops a call to object expects to be remembered. */
const WHILE_REFUSING = 20
const SAID_IN_PASSING = -50
/** Rules alone are never certain. */
const CEILING = 95

/** Permission and reassurance are not warnings. */
const HARMLESS =
  /\b(?:(?:is|are|'s|'re) (?:\w+ )?(?:fine|ok|okay|acceptable|allowed|welcome|optional)|no (?:problem|worries|big deal)|nothing (?:bad|breaks|happens))(?: too| here)?$/
/** The speaker's own plans and wishes explain a request, not the world. */
const PERSONAL =
  /^(?:i(?:'ll|'m|'d| will| want| can| need| am| already| just| have)|we(?:'ll| can| want| already| don't need))\b/

/** Names the thing in hand, or a new thing to be made. */
const PARTICULAR = /\b(?:this|these|my|me|here|bug)\b|^(?:add|create|write|build) an? /

/** `Check the login page. It crashes.` is a bug report: beside an errand, a harm is its occasion, not its reason. */
const ERRAND =
  /^(?:please )?(?:check|open|read|review|inspect|verify|run|rerun|restart|rebuild|test|update|add|clear|reset)\b(?!.*\b(?:before|after|when|whenever|every|each|only|instead|first)\b)/

/** Away from a chat, an imperative is a rule unless its words tie it to one job. */
function forceIn(register: SourceContext['register'], rule: string): Force | undefined {
  const force = directiveForce(rule)
  if (force !== 'task' || register === 'chat') return force
  const job =
    isOneOffVerb(rule.replace(LEAD_IN, '').split(' ', 1)[0] ?? '') || PARTICULAR.test(rule) || rule.startsWith('please')
  return register === 'prose' && job ? 'task' : 'firm'
}

/** How likely a reason is to be a lasting lesson, in hundredths. */
export function confidenceOf({ cue, consequence, rule, clause, ruleClause }: Omit<Reason, 'confidence'>): number {
  const { register, refused } = clause.sentence.setting
  const said = consequence.shape
  if (HARMLESS.test(said) && !HARM.test(said)) return 0
  // After `if ...`, a harmless `otherwise` is the other branch.
  if (cue === 'otherwise' && rule?.shape.startsWith('if ') && !HARM.test(said) && register === 'chat') return 0
  if ((cue === 'next' || cue === 'previous') && register !== 'file' && ERRAND.test(rule?.outline ?? '')) return 0
  const warns = cue === 'omission' || (cue === 'otherwise' && HARM.test(said))
  const force = rule && forceIn(warns && register === 'chat' ? 'prose' : register, rule.outline)
  const lasts = force === 'lasting' || register === 'file'
  const passing = [rule, ruleClause ? undefined : clause.phrase].some(
    (phrase) => phrase && TEMPORARY.test(phrase.shape),
  )
  let score = CUE[cue]
  if (force) score += cue === 'omission' ? Math.max(0, FORCE[force]) : FORCE[force]
  else if (rule && register !== 'chat') score += CONVENTION
  if (HARM.test(said)) score += NAMES_HARM
  else if (EFFECT.test(said)) score += NAMES_EFFECT
  if (ANAPHORIC_SUBJECT.test(said) && CUE[cue] < CUE.commission) score += POINTS_AT_RULE
  const objects = HARM.test(said) || /^(?:never|do not|don'?t|stop)\b/.test(rule?.shape.replace(LEAD_IN, '') ?? '')
  if (refused && objects) score += WHILE_REFUSING
  else if (register === 'chat' && !lasts && (!warns || (force === 'task' && cue !== 'omission'))) score += IN_CHAT
  if (!lasts && (passing || (PERSONAL.test(said) && !HARM.test(said)))) score += SAID_IN_PASSING
  return Math.min(score, CEILING)
}
