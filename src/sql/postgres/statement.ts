import type { ClientBase, Connection, FieldDef, Submittable } from 'pg'
import type { SqlStatement } from '../database.js'
import { changed, RowCollector, type Rows } from '../rows.js'
import { LOCK_TIMEOUT_SHARE } from '../timeouts.js'
import { parserFor, toParameter } from './values.js'

// What is sent for one statement: its transaction, its settings and the statement itself, in one round trip.

/** The server must check for a deadlock before the lock timeout ends the wait. */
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
export function scriptOf(statement: SqlStatement, mode: Mode, settings: string): Script {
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
export function settingsCommand(timeoutMs: number, mode: Mode, deadlockMs: number | undefined): string {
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
  const calls = Object.entries(settings).map(
    ([name, value]) => `pg_catalog.set_config('${name}','${value}',${isLocal})`,
  )
  return `SELECT ${calls.join(',')}`
}

type Fields = (string | null)[]

/** A statement, with the commands that the gateway sends before and after it. */
interface Script {
  before: string[]
  statement: SqlStatement
  after: string[]
}

interface Exchanged {
  rows: Rows
  /** The first value that the commands after the statement returned. */
  valueAfter: string | null
}

/**
 * Sends a whole script in one round trip. The extended protocol takes one command a message, so the statement cannot
 * carry a second, and after an error the server skips the rest.
 */
export function exchange(client: ClientBase, script: Script): Promise<Exchanged> {
  return new Promise((resolve, reject) => void client.query(new Exchange(script, resolve, reject)))
}

/** The driver calls the `handle` methods as the server's messages arrive. */
class Exchange implements Submittable {
  /** Which command is being answered: 0 is the statement, and those before it are negative. */
  private position: number
  private collector: RowCollector<Fields> | undefined
  private changes = 0
  private valueAfter: string | null = null
  private unreadable: unknown
  private readonly values: (Buffer | string | null)[]

  constructor(
    private readonly script: Script,
    private readonly resolve: (exchanged: Exchanged) => void,
    readonly handleError: (error: unknown) => void,
  ) {
    this.position = -script.before.length
    this.values = script.statement.params.map(toParameter)
  }

  submit(connection: Connection): void {
    const { before, statement, after } = this.script
    const send = (text: string, values?: Exchange['values']): void => {
      connection.parse({ name: '', text, types: [] }, true)
      connection.bind({ values }, true)
      if (values) connection.describe({ type: 'P' }, true)
      connection.execute({}, true)
    }
    connection.stream.cork()
    for (const command of before) send(command)
    send(statement.sql, this.values)
    for (const command of after) send(command)
    connection.sync()
    connection.stream.uncork()
  }

  handleRowDescription({ fields }: { fields: FieldDef[] }): void {
    const parsers = fields.map(({ dataTypeID }) => parserFor(dataTypeID))
    this.collector = new RowCollector(
      fields.map(({ name }) => name),
      this.script.statement.maxRows,
      (row) => parsers.map((read, at) => (row[at] == null ? null : read(row[at]))),
    )
  }

  handleDataRow({ fields }: { fields: Fields }): void {
    if (this.position > 0) this.valueAfter ??= fields[0] ?? null
    if (this.position !== 0) return
    try {
      this.collector?.add(fields)
    } catch (error) {
      // Thrown from here, it would surface in the socket's listener and end the process.
      this.unreadable ??= error
    }
  }

  handleCommandComplete({ text }: { text: string }): void {
    if (this.position++ === 0) this.changes = Number(text.split(' ').at(-1)) || 0
  }

  handleEmptyQuery(): void {
    this.position++
  }

  handleReadyForQuery(): void {
    if (this.unreadable) this.handleError(this.unreadable)
    else this.resolve({ rows: this.collector?.result() ?? changed(this.changes), valueAfter: this.valueAfter })
  }
}
