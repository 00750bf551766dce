// What came of holds, in the words that the command line and the review page share.

import type { HoldCounts } from '../../ledger/holds/counts.js'
import type { OutcomeKind } from '../../ledger/holds/outcome.js'
import type { LoggedOutcome } from './log.js'

type Share = [amount: number, what: string]

interface OutcomeRow {
  kind: OutcomeKind
  amount: number
  what: string
  /** How some of them ended. */
  details: Share[]
}

export const UNKNOWN_RULE = 'a rule that has been removed, or whose rules file is not here'

/** The outcomes that any hold had. */
export function outcomeRows(counts: HoldCounts): OutcomeRow[] {
  const { obeyed, passed, repeated, overridden, repeats, diverted, pending } = counts
  const row = (kind: OutcomeKind, amount: number, what: string, details: Share[] = []): OutcomeRow[] =>
    amount > 0 ? [{ kind, amount, what, details: details.filter(([part]) => part > 0) }] : []
  return [
    ...row('obeyed', obeyed, 'obeyed', [[passed, 'then passed']]),
    ...row('diverted', diverted, 'went another way'),
    ...row('repeated', repeated, 'repeated', [
      [repeats.worked, 'worked'],
      [repeats.predicted, 'failed as predicted'],
      [repeats.failed - repeats.predicted, 'failed'],
      [overridden - repeats.worked - repeats.failed, 'ended the turn anyway'],
      [repeated - overridden, 'held again'],
    ]),
    ...row('pending', pending, 'with nothing yet'),
  ]
}

/** How the calls ended that shadow mode would have held. */
export function shadowEndings({ shadow: { held, worked, failed, predicted } }: HoldCounts): Share[] {
  const rows: Share[] = [
    [predicted, 'failed as predicted'],
    [failed - predicted, 'failed'],
    [worked, 'worked'],
    [held - worked - failed, 'ended a turn, or had no result'],
  ]
  return rows.filter(([amount]) => amount > 0)
}

export function describeOutcome({ kind, result, call }: LoggedOutcome, isTurnEnd: boolean): string {
  if (kind === 'pending') return 'nothing yet'
  if (kind === 'diverted') return call ? 'went another way' : 'stopped until the user wrote'
  if (kind === 'obeyed')
    return result ? `obeyed, and it ${result}` : call ? 'obeyed' : 'obeyed, and left it to the user'
  if (isTurnEnd) return kind === 'shadow' ? 'not held, so the turn ended' : 'ended the turn anyway'
  const ending = {
    passed: 'it worked',
    failed: 'it failed',
    predicted: 'it failed as predicted',
    held: 'was held again',
  }
  if (kind === 'shadow') return `not held, and ${result ? ending[result] : 'no result was reported'}`
  return result ? `repeated, and ${ending[result]}` : 'repeated'
}
