import type { ClientBase, Connection, FieldDef, Submittable } from 'pg'
import { readOnlyError, type SqlStatement } from '../database.js'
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

/** Runs a statement in a transaction of its own, under its timeouts. */
export async function send(
  client: ClientBase,
  statement: SqlStatement,
  mode: Mode,
  deadlockMs?: number,
): Promise<Rows> {
  const settings = settingsCommand(statement.timeoutMs, mode, deadlockMs)
  const exchange = (before: string[], after: string[]): Promise<Rows> =>
    new Promise((resolve, reject) => void client.query(new Exchange({ before, statement, after }, resolve, reject)))
  if (mode === 'bare') return client.query(settings).then(() => exchange([], []))
  if (mode === 'write') return exchange(['BEGIN', settings], ['COMMIT'])
  // Some writes get past READ ONLY: large objects, and before version 16 a DO block that resets the setting. The
  // rollback undoes them, and the transaction id shows that there was one.
  return exchange(['BEGIN READ ONLY', settings], ['SELECT pg_catalog.txid_current_if_assigned()', 'ROLLBACK'])
}

/**
 * The command that sets `deadlock_timeout < lock_timeout < statement_timeout`, and the formats that values are read in.
 * `deadlockMs` is the server's own setting, and is missing when the role may not change it.
 */
function settingsCommand(timeoutMs: number, mode: Mode, deadlockMs: number | undefined): string {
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

/**
 * Sends a statement with the commands around it in one round trip. The extended protocol takes one command a message, so
 * the statement cannot carry a second, and after an error the server skips the rest. The driver calls the `handle`
 * methods as the server's messages arrive.
 */
class Exchange implements Submittable {
  /** Which command is being answered: 0 is the statement, and those before it are negative. */
  private position: number
  private collector: RowCollector<Fields> | undefined
  private changes = 0
  /** Reported at the end. Thrown from a handler, it would surface in the socket's listener and end the process. */
  private error: unknown
  private readonly values: (Buffer | string | null)[]

  constructor(
    private readonly script: { before: string[]; statement: SqlStatement; after: string[] },
    private readonly resolve: (rows: Rows) => void,
    readonly handleError: (error: unknown) => void,
  ) {
    this.position = -script.before.length
    this.values = script.statement.params.map(toParameter)
  }

  submit(connection: Connection): void {
    const { before, statement, after } = this.script
    const queue = (text: string, values?: Exchange['values']): void => {
      connection.parse({ name: '', text, types: [] }, true)
      connection.bind({ values }, true)
      if (values) connection.describe({ type: 'P' }, true)
      connection.execute({}, true)
    }
    connection.stream.cork()
    for (const command of before) queue(command)
    queue(statement.sql, this.values)
    for (const command of after) queue(command)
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
    // The only row after the statement is the transaction id of a read, which is null unless it wrote.
    if (this.position > 0 && fields[0] != null) this.error ??= readOnlyError()
    if (this.position !== 0) return
    try {
      this.collector?.add(fields)
    } catch (error) {
      this.error ??= error
    }
  }

  handleCommandComplete({ text }: { text: string }): void {
    if (this.position++ === 0) this.changes = Number(text.split(' ').at(-1)) || 0
  }

  handleEmptyQuery(): void {
    this.position++
  }

  handleReadyForQuery(): void {
    if (this.error) this.handleError(this.error)
    else this.resolve(this.collector?.result() ?? changed(this.changes))
  }
}
