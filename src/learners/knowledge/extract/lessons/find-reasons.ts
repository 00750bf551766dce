import type { Clause } from '../grammar/clauses.js'
import { isConvention, isQuestion, LEAD_IN } from '../grammar/mood.js'
import { HARM, POINTS_BACK, PRONOUN } from '../grammar/signs.js'
import { sharedTopic } from '../grammar/words.js'
import { isOutcome, readCommission, readOmission } from './conditions.js'
import { confidenceOf, MIN_CONFIDENCE } from './confidence.js'
import { readConnective } from './connectives.js'
import type { Cue, Reading, Reason } from './reason.js'

/** A reason stands within this many clauses of its directive; further off, it is about something else. */
const REACH = 3

const REASON_LABEL = /^\s?(?:why|why not|reasons?|rationale|because|consequences?|risk|why (?:it|this) matters)\s?$/
const EXAMPLE =
  /^(?:e\.g|i\.e|for (?:example|instance)|such as|like|see|that is,|unless|except|but|(?:this|that) includes)\b|^(?:if|when) [^,]*$/
/** These cues say by themselves that an earlier directive is meant, so they reach into the block or turn before. */
const REACHING: readonly Cue[] = ['omission', 'otherwise', 'label', 'because', 'commission']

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
function byPosition(clauses: readonly Clause[], index: number): Reading | undefined {
  const { phrase: consequence, joint, column, force, sentence } = clauses[index] as Clause
  const label = joint === 'colon' || joint === 'stop' ? clauses[index - 1]?.phrase.shape : undefined
  if (REASON_LABEL.test(label ?? '') || (joint === 'cell' && REASON_LABEL.test(column?.trim() ?? ''))) {
    return { cue: 'label', consequence }
  }
  if (force || !isOutcome(consequence) || EXAMPLE.test(consequence.shape) || sentence.block.kind === 'heading')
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

function attached(clauses: readonly Clause[], index: number, reading: Reading): Omit<Reason, 'confidence'> | undefined {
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
    (!trigger || sameBlock || PRONOUN.test(trigger.shape) || sharedTopic(trigger.text, earlier.phrase.text) > 0)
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
  const aboutCall = reading.cue !== 'next' || POINTS_BACK.test(reading.consequence.shape.replace(LEAD_IN, ''))
  const standsAlone = trigger || reading.cue === 'omission' || (clause.sentence.setting.refused && aboutCall)
  return standsAlone ? { ...reading, clause } : undefined
}

function reasonAt(clauses: readonly Clause[], index: number): Reason | undefined {
  const { phrase, sentence } = clauses[index] as Clause
  if (isQuestion(sentence.phrase.shape)) return undefined
  for (const read of [readOmission, readConnective, readCommission, () => byPosition(clauses, index)]) {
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
