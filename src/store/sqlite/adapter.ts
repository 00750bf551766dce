// What the driver needs of either SQLite, and how both bind values. `driver.test.ts` holds them to it.

export interface RowOptions {
  /** Each row is a list of values, rather than an object. */
  arrays?: boolean
  /** Each integer is a bigint. Otherwise it is a number, which is rounded beyond 2^53. */
  bigints?: boolean
}

/**
 * One prepared statement. Its values are one for each `?`, or a single object with a key such as `$1` for each name.
 * A number is bound as a float, a bigint or a boolean as an integer, and undefined as NULL. A blob is read as a Buffer.
 */
export interface Statement<Row = Record<string, unknown>> {
  /** Empty if the statement returns no rows. */
  columns(): string[]
  /** Runs any statement, whether or not it returns rows. */
  all(...values: unknown[]): Row[]
  get(...values: unknown[]): Row | undefined
  iterate(...values: unknown[]): IterableIterator<Row>
}

/** What differs between the two. */
export interface Connection {
  /** Absent on Node 22, whose connections are never defensive. */
  setDefensive?(isOn: boolean): void
  inTransaction(): boolean
  exec(sql: string): void
  prepare(sql: string, options: RowOptions): Statement<unknown>
  close(): void
}

export type Connect = (path: string, options: { readonly: boolean; timeout: number }) => Connection

export function sqliteError(code: string, message: string): Error {
  return Object.assign(new Error(message), { name: 'SqliteError', code })
}

function toBindable(value: unknown): unknown {
  // better-sqlite3 would store half of a surrogate pair as bytes that are not UTF-8.
  if (typeof value === 'string') return (value as string & { toWellFormed(): string }).toWellFormed()
  return typeof value === 'boolean' ? BigInt(value) : (value ?? null)
}

export function toArguments(values: unknown[], keyOf = (name: string) => name): unknown[] {
  const [first] = values
  if (typeof first !== 'object' || first?.constructor !== Object) return values.map(toBindable)
  return [Object.fromEntries(Object.entries(first).map(([name, value]) => [keyOf(name), toBindable(value)]))]
}
