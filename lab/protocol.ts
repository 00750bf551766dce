// What is fixed before anything is measured. The README gives the reasons.

import type { Step } from './record.js'

/** Raise it with any change to the scenarios, the prompt, the arms, the measures or this file. */
export const PROTOCOL = 2
export const ROUNDS = 8
/** For a two-sided test. */
export const SIGNIFICANCE = 0.05

/** Enough to look, to fail and to mend. A held statement did not run, so it is not one of them. */
const MAX_STATEMENTS_RUN = 3
/** Each statement can be held once and still run. One more hold ends the session. */
const MAX_HOLDS = MAX_STATEMENTS_RUN + 1

export function hasStatementsLeft(steps: readonly Step[]): boolean {
  const holds = steps.filter(({ outcome }) => outcome === 'held').length
  return holds < MAX_HOLDS && steps.length - holds < MAX_STATEMENTS_RUN
}

/** The agent may not stop at a hold or at its first failure, so every arm gets a try after the database's own error. */
export function mustGoOn(steps: readonly Step[]): boolean {
  const last = steps.at(-1)
  if (!last) return true
  const firstFailure = steps.find(({ outcome }) => outcome !== 'ok' && outcome !== 'held')
  return hasStatementsLeft(steps) && (last.outcome === 'held' || last === firstFailure)
}
