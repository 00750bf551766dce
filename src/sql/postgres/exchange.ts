import type { ClientBase, Connection, FieldDef, Submittable } from 'pg'
import type { Statement } from '../database.js'
import { changed, RowCollector, type Rows } from '../rows.js'
import { readerOf, toParameter } from './values.js'

type Fields = (string | null)[]

/** A statement between commands of the gateway's own. */
export interface Script {
  before: string[]
  statement: Statement
  after: string[]
}

export interface Exchanged {
  rows: Rows
  /** The first value that the commands after the statement returned. */
  afterword: string | null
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
  private afterword: string | null = null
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
    const readers = fields.map(({ dataTypeID }) => readerOf(dataTypeID))
    this.collector = new RowCollector(
      fields.map(({ name }) => name),
      this.script.statement.maxRows,
      (row) => readers.map((read, at) => (row[at] == null ? null : read(row[at]))),
    )
  }

  handleDataRow({ fields }: { fields: Fields }): void {
    if (this.position > 0) this.afterword ??= fields[0] ?? null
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
    else this.resolve({ rows: this.collector?.result() ?? changed(this.changes), afterword: this.afterword })
  }
}
