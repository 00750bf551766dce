import { LOCK_SHARE, type Statement } from '../database.js'
import type { Script } from './exchange.js'

/** A deadlock is looked for before the wait for the lock is given up. */
const DEADLOCK_SHARE = 0.5

/** How a statement is wrapped. `bare` is for the few, such as VACUUM, that refuse to run in a transaction. */
export type Mode = 'read' | 'write' | 'bare'

const CHANGES_A_SETTING = /\b(?:set_config|set|reset)\b/i
const LIFTS_READ_ONLY = /\b(?:transaction_read_only|setval|nextval)\b/i

/**
 * Before version 16 a statement can reset READ ONLY, and no rollback undoes what it then does to a sequence.
 * The server cannot prevent that, so the plain ways of writing it are not sent.
 */
export function mayLiftReadOnly(sql: string): boolean {
  return CHANGES_A_SETTING.test(sql) && LIFTS_READ_ONLY.test(sql)
}

/** A statement in a transaction of its own, under its timeouts. */
export function scriptOf(statement: Statement, mode: Mode, settings: string): Script {
  if (mode === 'bare') return { before: [], statement, after: [] }
  if (mode === 'write') return { before: ['BEGIN', settings], statement, after: ['COMMIT'] }
  // Some writes get past READ ONLY: large objects, and before version 16 a DO block that resets the setting. The
  // rollback undoes them, and the transaction id shows that there was one.
  const after = ['SELECT pg_catalog.txid_current_if_assigned()', 'ROLLBACK']
  return { before: ['BEGIN READ ONLY', settings], statement, after }
}

/**
 * The command that sets `deadlock_timeout < lock_timeout < statement_timeout`, and the formats that values are read in.
 * `deadlockMs` is the server's own setting, and is missing when the role may not change it.
 */
export function settingsOf(timeoutMs: number, mode: Mode, deadlockMs: number | undefined): string {
  const deadlockLimit = Math.ceil(timeoutMs * DEADLOCK_SHARE)
  const settings = {
    statement_timeout: timeoutMs,
    lock_timeout: Math.ceil(timeoutMs * LOCK_SHARE),
    ...(deadlockMs !== undefined && deadlockMs > deadlockLimit && { deadlock_timeout: deadlockLimit }),
    datestyle: 'ISO',
    bytea_output: 'hex',
    extra_float_digits: 3,
  }
  const isLocal = mode !== 'bare'
  const calls = Object.entries(settings).map(
    ([name, value]) => `pg_catalog.set_config('${name}','${value}',${isLocal})`,
  )
  return `SELECT ${calls.join(',')}`
}
