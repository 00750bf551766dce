import type { ClientBase, Connection, FieldDef, Submittable } from 'pg'
import type { QueryError, SqlStatement } from '../database.js'
import { changed, RowCollector, type Rows } from '../rows.js'
import { GRACE_MS } from '../timeouts.js'
import { isServerError, type ServerError } from './errors.js'
import { parserFor, toParameter } from './values.js'

type Fields = (string | null)[]

/** One of the gateway's own commands, sent before or after a statement. */
export interface Command {
  text: string
  values?: readonly unknown[]
  /** What it throws is reported once the server has finished. */
  onRow?(fields: Fields): void
  /** The error to give if the server refuses this command, where its own would be blamed on the statement. */
  explain?(error: ServerError): QueryError | undefined
}

/** Sends a statement with the commands around it in one round trip. */
export function exchange(
  client: ClientBase,
  before: Command[],
  statement: SqlStatement,
  after: Command[],
): Promise<Rows> {
  return new Promise((resolve, reject) => {
    client.query(new Exchange(before, statement, after, (error, rows) => (rows ? resolve(rows) : reject(error))))
  })
}

/**
 * The extended protocol takes one command a message, so the statement cannot carry a second, and after an error the
 * server skips the rest. The driver calls the `handle` methods as the server's messages arrive.
 */
class Exchange implements Submittable {
  /** The driver reads this in place of a limit that an application's pool may have, which would not end the statement. */
  readonly query_timeout: number
  private readonly commands: Command[]
  private readonly own: Command
  private readonly values: (Buffer | string | null)[][]
  /** Which command is being answered. */
  private position = 0
  private collector: RowCollector<Fields> | undefined
  private changes = 0
  /** Reported at the end. Thrown from a handler, it would surface in the socket's listener and end the process. */
  private error: unknown

  constructor(
    before: Command[],
    private readonly statement: SqlStatement,
    after: Command[],
    /** The driver wraps it, to stop its timer. */
    public callback: (error: unknown, rows?: Rows) => void,
  ) {
    this.query_timeout = statement.timeoutMs + 3 * GRACE_MS
    this.own = { text: statement.sql, values: statement.params, onRow: (fields) => this.collector?.add(fields) }
    this.commands = [...before, this.own, ...after]
    this.values = this.commands.map(({ values = [] }) => values.map(toParameter))
  }

  submit(connection: Connection): void {
    connection.stream.cork()
    for (const [at, command] of this.commands.entries()) {
      // The server would otherwise hold back the earlier answers for as long as the statement runs.
      if (command === this.own) connection.flush()
      connection.parse({ name: '', text: command.text, types: [] }, true)
      connection.bind({ values: this.values[at] }, true)
      if (command === this.own) connection.describe({ type: 'P' }, true)
      connection.execute({}, true)
    }
    connection.sync()
    connection.stream.uncork()
  }

  handleRowDescription({ fields }: { fields: FieldDef[] }): void {
    const parsers = fields.map(({ dataTypeID }) => parserFor(dataTypeID))
    this.collector = new RowCollector(
      fields.map(({ name }) => name),
      this.statement.maxRows,
      (row) => parsers.map((read, at) => (row[at] == null ? null : read(row[at]))),
    )
  }

  handleDataRow({ fields }: { fields: Fields }): void {
    try {
      this.commands[this.position]?.onRow?.(fields)
    } catch (error) {
      this.error ??= error
    }
  }

  handleCommandComplete({ text }: { text: string }): void {
    if (this.commands[this.position++] === this.own) this.changes = Number(text.split(' ').at(-1)) || 0
  }

  handleEmptyQuery(): void {
    this.position++
  }

  handleError(error: unknown): void {
    this.callback((isServerError(error) && this.commands[this.position]?.explain?.(error)) || error)
  }

  handleReadyForQuery(): void {
    if (this.error) this.callback(this.error)
    else this.callback(undefined, this.collector?.result() ?? changed(this.changes))
  }
}
