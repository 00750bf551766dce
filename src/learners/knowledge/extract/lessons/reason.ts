import type { Clause } from '../grammar/clauses.js'
import type { Phrase } from '../text/phrase.js'

/** The ways in which people give a reason. */
export type Cue =
  | 'omission' // If you skip it, Y. Without it, Y. Y unless you do X.
  | 'otherwise' // Do X, or else Y.
  | 'label' // Why: Y
  | 'because' // Do X because Y.
  | 'purpose' // Do X so that Y. Do X to avoid Y.
  | 'therefore' // Y, so do X.
  | 'dash' // Do X — Y.
  | 'commission' // If you do X, Y. Doing X causes Y.
  | 'splice' // Don't do X, it Y. Do X; Y. Do X: Y.
  | 'aside' // Do X (Y).
  | 'next' // Do X. Y.
  | 'previous' // Y. Do X.

/** What a cue picks out of one clause. */
export interface Reading {
  cue: Cue
  consequence: Phrase
  /** What is done or left undone, if the reason names it. */
  trigger?: Phrase
  /** The directive that is being explained, if it stands in the same clause. */
  rule?: Phrase
}

/** A reading, joined to the directive that it explains. */
export interface Reason extends Reading {
  clause: Clause
  /** The clause that holds `rule`. */
  ruleClause?: Clause
  confidence: number
}
