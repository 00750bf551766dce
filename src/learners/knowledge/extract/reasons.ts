// Attaches each reason to the directive that it explains, and scores the pair.

import { ANAPHORIC_SUBJECT, EFFECT, HARM, ONE_OFF_VERBS, PRONOUN, sharedStems, TEMPORARY } from '../language/lexicon.js'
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

type UnscoredReason = Omit<Reason, 'confidence'>

/** A reason that is further than this many clauses from a directive is about something else. */
const MAX_CLAUSE_DISTANCE = 3

const REASON_LABEL = /^\s?(?:why|why not|reasons?|rationale|because|consequences?|risk|why (?:it|this) matters)\s?$/
const EXAMPLE =
  /^(?:e\.g|i\.e|for (?:example|instance)|such as|like|see|that is,|unless|except|but|(?:this|that) includes)\b|^(?:if|when) [^,]*$/
/** These cues imply an earlier directive, so it may be in the block or the turn before. */
const LONG_RANGE_CUES: readonly ReasonCue[] = ['omission', 'otherwise', 'label', 'because', 'commission']

/** Below this, a match is more often a description or a one-off request than a lesson. */
const MIN_CONFIDENCE = 50

/** In hundredths: how reliably each cue marks a reason. The weak ones pass only with the bonuses below. */
const CUE_SCORES: Record<ReasonCue, number> = {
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
const FORCE_SCORES: Record<Force, number> = { lasting: 15, firm: 10, task: -20 }
/** `Imports go at the top` is a rule without being an imperative. */
const CONVENTION = 5
const NAMES_HARM = 20
const NAMES_EFFECT = 10
const REFERS_TO_RULE = 10
/** Most reasons in a chat justify today's request. */
const IN_CHAT = -20
/** A user who stops a call to object expects that to be remembered. */
const WHILE_REFUSING = 20
const IS_TEMPORARY = -50
/** A pattern match is never certain. */
const MAX_CONFIDENCE = 95

/** Permission and reassurance are not warnings. */
const HARMLESS =
  /\b(?:(?:is|are|'s|'re) (?:\w+ )?(?:fine|ok|okay|acceptable|allowed|welcome|optional)|no (?:problem|worries|big deal)|nothing (?:bad|breaks|happens))(?: too| here)?$/
/** The speaker's own plans and wishes explain a request, not the world. */
const PERSONAL =
  /^(?:i(?:'ll|'m|'d| will| want| can| need| am| already| just| have)|we(?:'ll| can| want| already| don't need))\b/

/** Refers to the current task, or to a new thing to be made. */
const PARTICULAR = /\b(?:this|these|my|me|here|bug)\b|^(?:add|create|write|build) an? /

/** `Check the login page. It crashes.` is a bug report: the harm prompts a request, and explains no rule. */
const ONE_OFF_CHECK =
  /^(?:please )?(?:check|open|read|review|inspect|verify|run|rerun|restart|rebuild|test|update|add|clear|reset)\b(?!.*\b(?:before|after|when|whenever|every|each|only|instead|first)\b)/

/** The reasons in a session's clauses, at most one for each directive. */
export function findReasons(clauses: readonly Clause[]): Reason[] {
  const best = new Map<unknown, Reason>()
  clauses.forEach((clause, index) => {
    const reason = reasonAt(clauses, index)
    if (!reason) return
    const named = reason.cue === 'omission' && reason.trigger && !PRONOUN.test(reason.trigger.norm)
    const key = named ? clause : (reason.ruleClause ?? clause)
    if (reason.confidence > (best.get(key)?.confidence ?? 0)) best.set(key, reason)
  })
  return [...best.values()]
}

function reasonAt(clauses: readonly Clause[], index: number): Reason | undefined {
  const { phrase, sentence } = clauses[index] as Clause
  if (isQuestion(sentence.phrase.norm)) return undefined
  for (const matcher of [matchOmission, matchConnective, matchCommission, () => matchByPosition(clauses, index)]) {
    const match = matcher(phrase)
    const reason = match && attach(clauses, index, match)
    const confidence = reason ? scoreReason(reason) : 0
    if (reason && confidence >= MIN_CONFIDENCE) return { ...reason, confidence }
  }
  return undefined
}

/** A statement without a cue is a reason only by its position: after a label, a dash or a directive. */
function matchByPosition(clauses: readonly Clause[], index: number): CueMatch | undefined {
  const { phrase: consequence, separator, column, force, sentence } = clauses[index] as Clause
  const label = separator === 'colon' || separator === 'stop' ? clauses[index - 1]?.phrase.norm : undefined
  if (REASON_LABEL.test(label ?? '') || (separator === 'cell' && REASON_LABEL.test(column?.trim() ?? ''))) {
    return { cue: 'label', consequence }
  }
  if (force || !canBeConsequence(consequence) || EXAMPLE.test(consequence.norm) || sentence.block.kind === 'heading')
    return undefined
  const joined = separator !== 'stop' && directiveBefore(clauses, index, false)?.sentence === sentence
  const cue = separator === 'dash' ? 'dash' : 'splice'
  // In `X, so Y` the consequence is Y.
  const so = /, so (?:that )?/.exec(consequence.topLevel)
  const result = so && consequence.cut(so.index + so[0].length)
  return {
    cue: joined ? cue : 'next',
    consequence: result && consequence.norm.search(HARM) > so.index ? result : consequence,
  }
}

/** The directive that the clause at `index` follows. Of `Avoid X — use Y`, that is the first half. */
function directiveBefore(clauses: readonly Clause[], index: number, isLongRange: boolean): Clause | undefined {
  const own = (clauses[index] as Clause).sentence
  const { block, context } = own
  const near = clausesBefore(clauses, index).filter(({ sentence }) => {
    if (sentence.block === block) return true
    if (sentence.block.kind === 'heading') return sentence.context === context && block.kind === 'paragraph'
    const parent = sentence.block.kind === 'item' && sentence.block.indent < block.indent
    const sibling = sentence.block.kind === 'item' && block.kind === 'item' && !parent
    return (
      parent || (isLongRange && !sibling && context.position - sentence.context.position <= (context.refused ? 0 : 1))
    )
  })
  const last = near.findLast((clause) => clause.force)
  const convention = near.findLast(({ phrase, sentence }) => sentence.block === block && isConvention(phrase.topLevel))
  if (!last || (convention?.sentence === own && last.sentence !== own)) return convention
  return near.find((clause) => clause.force && clause.sentence === last.sentence)
}

function clausesBefore(clauses: readonly Clause[], index: number): Clause[] {
  return clauses.slice(Math.max(0, index - MAX_CLAUSE_DISTANCE), index)
}

function attach(clauses: readonly Clause[], index: number, match: CueMatch): UnscoredReason | undefined {
  const clause = clauses[index] as Clause
  if (match.rule) return { ...match, clause, ruleClause: clause }
  const earlier = directiveBefore(clauses, index, LONG_RANGE_CUES.includes(match.cue))
  const { trigger } = match
  const { block } = clause.sentence
  const explaining = (ruleClause: Clause): UnscoredReason => ({ ...match, clause, ruleClause, rule: ruleClause.phrase })
  const later = directiveAfter(clauses, index)
  const yields = later && !earlier?.force && match.cue === 'next'
  const isAbout = ({ phrase, sentence }: Clause): boolean =>
    !trigger || sentence.block === block || PRONOUN.test(trigger.norm) || sharedStems(trigger.text, phrase.text) > 0
  if (earlier && !yields && isAbout(earlier)) return explaining(earlier)
  if (later) return { ...explaining(later.ruleClause), cue: trigger ? match.cue : later.cue }
  const row = clausesBefore(clauses, index).find(({ sentence }) => sentence === clause.sentence)
  if (row && block.kind === 'row' && match.cue === 'label') return explaining(row)
  const aboutCall = match.cue !== 'next' || ANAPHORIC_SUBJECT.test(match.consequence.norm.replace(LEAD_IN, ''))
  const standsAlone = trigger || match.cue === 'omission' || (clause.sentence.context.refused && aboutCall)
  return standsAlone ? { ...match, clause } : undefined
}

/** A statement with no directive before it may explain the one that follows. */
function directiveAfter(clauses: readonly Clause[], index: number): { cue: ReasonCue; ruleClause: Clause } | undefined {
  const { sentence, phrase } = clauses[index] as Clause
  const next = clauses[index + 1]
  if (!next?.force || next.sentence.block !== sentence.block) return undefined
  if (/^(?:so|therefore|hence|that's why)\b/.test(next.phrase.norm)) return { cue: 'therefore', ruleClause: next }
  return HARM.test(phrase.norm) ? { cue: 'previous', ruleClause: next } : undefined
}

/** How likely a reason is to be a lasting lesson, in hundredths. */
function scoreReason({ cue, consequence, rule, clause, ruleClause }: UnscoredReason): number {
  const { register, refused } = clause.sentence.context
  const said = consequence.norm
  if (HARMLESS.test(said) && !HARM.test(said)) return 0
  // After `if ...`, a harmless `otherwise` is the other branch.
  if (cue === 'otherwise' && rule?.norm.startsWith('if ') && !HARM.test(said) && register === 'chat') return 0
  if ((cue === 'next' || cue === 'previous') && register !== 'file' && ONE_OFF_CHECK.test(rule?.topLevel ?? ''))
    return 0
  const warns = cue === 'omission' || (cue === 'otherwise' && HARM.test(said))
  const force = rule && forceIn(warns && register === 'chat' ? 'prose' : register, rule.topLevel)
  const lasts = force === 'lasting' || register === 'file'
  const isTemporary = [rule, ruleClause ? undefined : clause.phrase].some(
    (phrase) => phrase && TEMPORARY.test(phrase.norm),
  )
  let score = CUE_SCORES[cue]
  if (force) score += cue === 'omission' ? Math.max(0, FORCE_SCORES[force]) : FORCE_SCORES[force]
  else if (rule && register !== 'chat') score += CONVENTION
  if (HARM.test(said)) score += NAMES_HARM
  else if (EFFECT.test(said)) score += NAMES_EFFECT
  if (ANAPHORIC_SUBJECT.test(said) && CUE_SCORES[cue] < CUE_SCORES.commission) score += REFERS_TO_RULE
  const objects = HARM.test(said) || /^(?:never|do not|don'?t|stop)\b/.test(rule?.norm.replace(LEAD_IN, '') ?? '')
  if (refused && objects) score += WHILE_REFUSING
  else if (register === 'chat' && !lasts && (!warns || (force === 'task' && cue !== 'omission'))) score += IN_CHAT
  if (!lasts && (isTemporary || (PERSONAL.test(said) && !HARM.test(said)))) score += IS_TEMPORARY
  return Math.min(score, MAX_CONFIDENCE)
}

/** Outside a chat, an imperative is a rule unless its words tie it to one task. */
function forceIn(register: SourceContext['register'], rule: string): Force | undefined {
  const force = directiveForce(rule)
  if (force !== 'task' || register === 'chat') return force
  const isOneOff =
    ONE_OFF_VERBS.has(rule.replace(LEAD_IN, '').split(' ', 1)[0] ?? '') ||
    PARTICULAR.test(rule) ||
    rule.startsWith('please')
  return register === 'prose' && isOneOff ? 'task' : 'firm'
}
