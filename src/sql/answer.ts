import type { Result } from '../events/call.js'
import type { Advice } from '../learners/failures/advice.js'
import type { Verdict } from '../learners/failures/failures.js'
import { CODES, QueryError } from './query-error.js'
import type { Rows } from './rows.js'

/** What came of a query, as plain JSON data. One that worked has `rows`, one that failed `error`, a held one neither. */
export interface Answer extends Partial<Rows> {
  /** Says in words that the rows are incomplete, whenever they are. */
  notice?: string
  error?: { code: string; message: string }
  /** The database's time, without the memory's. */
  durationMs?: number
  /** Missing when the query was held. */
  verdict?: Verdict
  advice: Advice
}

export type Outcome = Rows | QueryError

/** An outcome as the caller sees it. */
export function shown(outcome: Outcome): Omit<Answer, 'advice'> {
  if (outcome instanceof QueryError) return { error: { code: outcome.code, message: outcome.message } }
  if (!outcome.truncated) return outcome
  const { rows, rowCount } = outcome
  const extent = rowCount > rows.length ? `${rows.length} of ${rowCount}` : rows.length
  return { ...outcome, notice: `The result is incomplete: only the first ${extent} rows are shown.` }
}

/** An outcome as the memory sees it. The rows themselves are never stored. */
export function remembered(outcome: Outcome, durationMs: number): Result {
  if (!(outcome instanceof QueryError))
    return { ok: true, output: `${outcome.rowCount} ${outcome.rowCount === 1 ? 'row' : 'rows'}`, durationMs }
  const { code, message } = outcome
  return { ok: false, code, output: message, durationMs, declined: code === CODES.cancelled }
}
