import type { Knowledge } from '../../events/knowledge-items.js'
import type { Range } from '../../learners/knowledge/language/phrase.js'
import { quoteFinder } from '../../learners/knowledge/model/find-quote.js'
import { percent } from '../percent.js'
import { CLASSES, type Label, type LabelClass } from './files.js'

/** What an extractor found in one turn, in the terms of a label. */
export interface Claim {
  class: LabelClass
  text: string
  /** A lesson's consequence, which is held to a closer fit than other words. */
  reason?: Range
  evidence: Range[]
}

/** One turn's claims against its labels. */
export interface Comparison {
  matched: Label[]
  missed: Label[]
  spurious: Claim[]
}

/** Two consequences agree when they share this much of their mean length, so quoting the whole turn earns nothing. */
const MIN_OVERLAP = 0.5

/** The claim that a candidate makes about the turn with this number and text; none if it rests on other turns. */
export function claimOf(item: Knowledge, turn: number, text: string): Claim | undefined {
  const find = quoteFinder(text)
  const own = item.evidence.filter((evidence) => evidence.turn === turn)
  const evidence = own.flatMap(({ start, end, quote }) =>
    start !== undefined && end !== undefined ? { start, end } : (find(quote) ?? []),
  )
  if (own.length === 0) return undefined
  const claim = { class: item.kind === 'fact' ? item.type : item.kind, text: item.text, evidence }
  if (item.kind !== 'lesson' || !item.consequence) return claim
  const reason = find(item.consequence)
  return reason && { ...claim, reason }
}

/** Whether a class is the one named, or a type of fact where `fact` is named. */
export function isOfClass(actual: LabelClass, named: LabelClass): boolean {
  return actual === named || (named === 'fact' && actual !== 'lesson' && actual !== 'procedure')
}

/** Pairs labels with claims one to one, as many as can be, whatever their order. */
export function compare(labels: readonly Label[], claims: readonly Claim[]): Comparison {
  const pairs = new Map<Claim, Label>()
  const seat = (label: Label, tried: Set<Claim>): boolean =>
    claims.some((claim) => {
      if (tried.has(claim) || !fits(claim, label)) return false
      const rival = pairs.get(claim)
      tried.add(claim)
      if (rival && !seat(rival, tried)) return false
      pairs.set(claim, label)
      return true
    })
  const missed = labels.filter((label) => !seat(label, new Set()))
  return { matched: [...pairs.values()], missed, spurious: claims.filter((claim) => !pairs.has(claim)) }
}

function fits({ class: found, reason, evidence }: Claim, { class: named, span }: Label): boolean {
  if (!isOfClass(found, named)) return false
  if (!span) return true
  if (!reason) return found !== 'lesson' && evidence.some((range) => shared(range, span) > 0)
  return 2 * shared(reason, span) >= MIN_OVERLAP * (reason.end - reason.start + span.end - span.start)
}

function shared(a: Range, b: Range): number {
  return Math.min(a.end, b.end) - Math.max(a.start, b.start)
}

/** One labelled turn, compared. */
export interface Outcome extends Comparison {
  id: string
  /** Why the extractor could not read it. Its labels are then all missed. */
  error?: string
}

/** A candidate with no label, or a label with no candidate. */
export interface Mistake {
  id: string
  class: LabelClass
  text?: string
}

export interface ClassScore {
  class: LabelClass
  expected: number
  found: number
  missed: number
  spurious: number
}

/** Rates are percentages, or null when there is nothing to divide by. */
export interface Score {
  /** Turns that were scored. */
  labelled: number
  /** Turns that were read with no false positive and no false negative. */
  exactMatches: number
  /** The share of the turns that gave any candidate. */
  yield: number | null
  recall: number | null
  precision: number | null
  truePositives: number
  falsePositives: number
  falseNegatives: number
  byClass: ClassScore[]
  spurious: Mistake[]
  missed: Mistake[]
  errors: { id: string; message: string }[]
}

/** The least precision and recall that pass, in percent. */
export interface Thresholds {
  minPrecision?: number
  minRecall?: number
}

export function score(outcomes: readonly Outcome[]): Score {
  const matched = outcomes.flatMap((outcome) => outcome.matched)
  const missed = outcomes.flatMap(({ id, missed }) => missed.map((one) => ({ id, class: one.class, text: one.quote })))
  const spurious = outcomes.flatMap(({ id, spurious }) =>
    spurious.map((one) => ({ id, class: one.class, text: one.text })),
  )
  const byClass = CLASSES.map((name) => {
    const tally = (items: readonly { class: LabelClass }[]): number =>
      items.filter((item) => item.class === name).length
    return {
      class: name,
      expected: tally(matched) + tally(missed),
      found: tally(matched),
      missed: tally(missed),
      spurious: tally(spurious),
    }
  })
  return {
    labelled: outcomes.length,
    exactMatches: outcomes.filter((one) => !one.error && one.missed.length + one.spurious.length === 0).length,
    yield: percent(outcomes.filter((one) => one.matched.length + one.spurious.length > 0).length, outcomes.length),
    recall: percent(matched.length, matched.length + missed.length),
    precision: percent(matched.length, matched.length + spurious.length),
    truePositives: matched.length,
    falsePositives: spurious.length,
    falseNegatives: missed.length,
    byClass: byClass.filter(({ expected, spurious }) => expected + spurious > 0),
    spurious,
    missed,
    errors: outcomes.flatMap(({ id, error }) => (error ? [{ id, message: error }] : [])),
  }
}

/** With no threshold, any mistake fails. A turn that could not be read fails whatever the thresholds. */
export function passes(scored: Score, { minPrecision, minRecall }: Thresholds): boolean {
  const { truePositives: right, falsePositives, falseNegatives, errors } = scored
  if (errors.length > 0) return false
  if (minPrecision === undefined && minRecall === undefined) return falsePositives + falseNegatives === 0
  // On the counts, so that rounding passes nothing. Finding none of what was labelled meets no bar.
  const meets = (wrong: number, least = 0): boolean =>
    least === 0 || (100 * right >= least * (right + wrong) && (right > 0 || falseNegatives === 0))
  return meets(falsePositives, minPrecision) && meets(falseNegatives, minRecall)
}
