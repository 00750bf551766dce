import type { ClientBase } from 'pg'
import { CODES, QueryError, readOnlyError, type SqlStatement } from '../database.js'
import type { Rows } from '../rows.js'
import { LOCK_TIMEOUT_SHARE } from '../timeouts.js'
import { type Backend, backendInTransaction, IDENTITY, tagged } from './backend.js'
import { type Command, exchange } from './exchange.js'
import { mayCreateTable, RESET_SESSION, settingsCommands, VERIFY_NO_NEW_TABLE } from './session-state.js'

// What is sent for one statement: its transaction, its settings and the statement itself, in one round trip.

/** The server must check for a deadlock before the lock timeout ends the wait. */
const DEADLOCK_SHARE = 0.5
const DIVISION_BY_ZERO = '22012'

/** How a statement is wrapped. `bare` is for the few, such as VACUUM, that refuse to run in a transaction. */
export type Mode = 'read' | 'write' | 'bare'

/** How to send one statement on one connection. */
export interface Sending {
  mode: Mode
  /** The server's `deadlock_timeout`. It is missing when the role may not change it. */
  deadlockMs: number | undefined
  /** Nobody else uses the connection's backend, and it will be reset, so a setting may outlast a transaction. */
  isExclusive: boolean
  /** The session is reset in the same round trip. */
  resets: boolean
  /** Called before the statement begins. */
  onBackend(backend: Backend): void
}

const CHANGES_A_SETTING = /\b(?:set_config|set|reset)\b/i
const LIFTS_READ_ONLY = /\b(?:transaction_read_only|setval|nextval)\b/i

/**
 * Before version 16 a statement can reset READ ONLY, and no rollback undoes what it then does to a sequence.
 * The server cannot prevent that, so the plain ways of writing it are not sent.
 */
export function mayLiftReadOnly(sql: string): boolean {
  return CHANGES_A_SETTING.test(sql) && LIFTS_READ_ONLY.test(sql)
}

/** Runs a statement in a transaction of its own, under its timeouts. */
export async function send(client: ClientBase, statement: SqlStatement, sending: Sending): Promise<Rows> {
  const { mode, deadlockMs, onBackend } = sending
  const limits = limitCalls(statement.timeoutMs, mode, deadlockMs)
  const reset = sending.resets ? RESET_SESSION.map((text) => ({ text })) : []
  if (mode === 'bare') {
    if (sending.isExclusive) await client.query(`SELECT ${limits}`)
    const { sql, backend } = tagged(statement.sql)
    onBackend(backend)
    return exchange(client, [], { ...statement, sql }, reset)
  }
  const [apply, verify] = aroundSettings(statement)
  const before: Command[] = [
    { text: mode === 'write' ? 'BEGIN' : 'BEGIN READ ONLY' },
    {
      text: `SELECT ${IDENTITY},${limits}`,
      onRow: ([pid, startedAt]) => onBackend(backendInTransaction(String(pid), String(startedAt))),
    },
    ...apply,
  ]
  const end = mode === 'write' ? [{ text: 'COMMIT' }] : [REQUIRE_NO_WRITE, { text: 'ROLLBACK' }]
  return exchange(client, before, statement, [...verify, ...end, ...reset])
}

/**
 * Some writes get past READ ONLY: large objects, and before version 16 a DO block that resets the setting. The rollback
 * undoes them, and the transaction id shows that there was one.
 */
const REQUIRE_NO_WRITE: Command = {
  text: 'SELECT pg_catalog.txid_current_if_assigned()',
  onRow([id]) {
    if (id != null) throw readOnlyError()
  },
}

function aroundSettings({ sql, settings = {} }: SqlStatement): [before: Command[], after: Command[]] {
  if (Object.keys(settings).length === 0) return [[], []]
  const { apply, verify, values } = settingsCommands(settings)
  const notApplied: Command['explain'] = ({ code, message }) =>
    new QueryError(code, `The application's settings could not be applied: ${message}`, false)
  const after: Command[] = [{ text: verify, values, explain: undone("changed one of the application's settings") }]
  // A copy of a tenant's rows would have no policy, so every tenant could read it.
  if (mayCreateTable(sql))
    after.push({ text: VERIFY_NO_NEW_TABLE, explain: undone("made a table under the application's settings") })
  return [[{ text: apply, values, explain: notApplied }], after]
}

/** Explains a check that fails its transaction by dividing by zero. */
function undone(deed: string): Command['explain'] {
  return ({ code }) =>
    code === DIVISION_BY_ZERO
      ? new QueryError(CODES.unsupported, `The statement ${deed}, so it was undone.`)
      : undefined
}

/** The calls that set `deadlock_timeout < lock_timeout < statement_timeout`, and the formats that values are read in. */
function limitCalls(timeoutMs: number, mode: Mode, deadlockMs: number | undefined): string {
  const deadlockLimit = Math.ceil(timeoutMs * DEADLOCK_SHARE)
  const settings = {
    statement_timeout: timeoutMs,
    lock_timeout: Math.ceil(timeoutMs * LOCK_TIMEOUT_SHARE),
    ...(deadlockMs !== undefined && deadlockMs > deadlockLimit && { deadlock_timeout: deadlockLimit }),
    datestyle: 'ISO',
    bytea_output: 'hex',
    extra_float_digits: 3,
  }
  const isLocal = mode !== 'bare'
  return Object.entries(settings)
    .map(([name, value]) => `pg_catalog.set_config('${name}','${value}',${isLocal})`)
    .join()
}
