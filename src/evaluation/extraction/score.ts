import { percent } from '../percent.js'
import type { Comparison } from './compare.js'
import { CLASSES, type LabelClass } from './labels.js'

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
