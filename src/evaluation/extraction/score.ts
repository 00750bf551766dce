// Pairs what an extractor found with what the labels expect, and counts the matches and mistakes.
import type { Knowledge } from '../../events/knowledge-items.js'
import type { Range } from '../../learners/knowledge/language/phrase.js'
import { quoteFinder } from '../../learners/knowledge/model/find-quote.js'
import { percent } from '../percent.js'
import { CLASSES, type LabelClass, type TurnLabel } from './files.js'

/** What an extractor found in one turn, in the terms of a label. */
export interface Prediction {
  class: LabelClass
  text: string
  /** A lesson's consequence, which must overlap its label more closely than other evidence. */
  reason?: Range
  evidence: Range[]
}

/** One turn's predictions against its labels. */
export interface LabelMatches {
  matched: TurnLabel[]
  missed: TurnLabel[]
  spurious: Prediction[]
}

/** Two consequences agree when they share this much of their mean length, so quoting the whole turn earns nothing. */
const MIN_OVERLAP = 0.5

/** What a candidate predicts for the turn with this number and text; nothing if its evidence is in other turns. */
export function toPrediction(item: Knowledge, turn: number, text: string): Prediction | undefined {
  const find = quoteFinder(text)
  const own = item.evidence.filter((evidence) => evidence.turn === turn)
  const evidence = own.flatMap(({ start, end, quote }) =>
    start !== undefined && end !== undefined ? { start, end } : (find(quote) ?? []),
  )
  if (own.length === 0) return undefined
  const prediction = { class: item.kind === 'fact' ? item.type : item.kind, text: item.text, evidence }
  if (item.kind !== 'lesson' || !item.consequence) return prediction
  const reason = find(item.consequence)
  return reason && { ...prediction, reason }
}

/** Whether a class is the one named, or a type of fact where `fact` is named. */
export function isOfClass(actual: LabelClass, named: LabelClass): boolean {
  return actual === named || (named === 'fact' && actual !== 'lesson' && actual !== 'procedure')
}

/** Pairs as many labels with predictions as it can, one to one: a maximum bipartite matching. */
export function matchLabels(labels: readonly TurnLabel[], predictions: readonly Prediction[]): LabelMatches {
  const pairs = new Map<Prediction, TurnLabel>()
  const assign = (label: TurnLabel, tried: Set<Prediction>): boolean =>
    predictions.some((prediction) => {
      if (tried.has(prediction) || !fits(prediction, label)) return false
      const rival = pairs.get(prediction)
      tried.add(prediction)
      if (rival && !assign(rival, tried)) return false
      pairs.set(prediction, label)
      return true
    })
  const missed = labels.filter((label) => !assign(label, new Set()))
  return { matched: [...pairs.values()], missed, spurious: predictions.filter((prediction) => !pairs.has(prediction)) }
}

function fits({ class: found, reason, evidence }: Prediction, { class: named, span }: TurnLabel): boolean {
  if (!isOfClass(found, named)) return false
  if (!span) return true
  if (!reason) return found !== 'lesson' && evidence.some((range) => shared(range, span) > 0)
  return 2 * shared(reason, span) >= MIN_OVERLAP * (reason.end - reason.start + span.end - span.start)
}

function shared(a: Range, b: Range): number {
  return Math.min(a.end, b.end) - Math.max(a.start, b.start)
}

/** One labelled turn, compared. */
export interface TurnResult extends LabelMatches {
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
export interface ExtractionScore {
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

export function score(results: readonly TurnResult[]): ExtractionScore {
  const matched = results.flatMap((result) => result.matched)
  const missed = results.flatMap(({ id, missed }) => missed.map((one) => ({ id, class: one.class, text: one.quote })))
  const spurious = results.flatMap(({ id, spurious }) =>
    spurious.map((one) => ({ id, class: one.class, text: one.text })),
  )
  const byClass = CLASSES.map((name) => {
    const tally = (items: readonly { class: LabelClass }[]): number =>
      items.filter((item) => item.class === name).length
    const [found, lost] = [tally(matched), tally(missed)]
    return { class: name, expected: found + lost, found, missed: lost, spurious: tally(spurious) }
  })
  return {
    labelled: results.length,
    exactMatches: results.filter((one) => !one.error && one.missed.length + one.spurious.length === 0).length,
    yield: percent(results.filter((one) => one.matched.length + one.spurious.length > 0).length, results.length),
    recall: percent(matched.length, matched.length + missed.length),
    precision: percent(matched.length, matched.length + spurious.length),
    truePositives: matched.length,
    falsePositives: spurious.length,
    falseNegatives: missed.length,
    byClass: byClass.filter(({ expected, spurious }) => expected + spurious > 0),
    spurious,
    missed,
    errors: results.flatMap(({ id, error }) => (error ? [{ id, message: error }] : [])),
  }
}

/** With no threshold, any mistake fails. A turn that could not be read fails whatever the thresholds. */
export function passes(scored: ExtractionScore, { minPrecision, minRecall }: Thresholds): boolean {
  const { truePositives: right, falsePositives, falseNegatives, errors } = scored
  if (errors.length > 0) return false
  if (minPrecision === undefined && minRecall === undefined) return falsePositives + falseNegatives === 0
  // Counts are compared, since a rounded rate could pass wrongly. Finding none of the labels meets no threshold.
  const meets = (wrong: number, least = 0): boolean =>
    least === 0 || (100 * right >= least * (right + wrong) && (right > 0 || falseNegatives === 0))
  return meets(falsePositives, minPrecision) && meets(falseNegatives, minRecall)
}
