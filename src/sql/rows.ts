export type Row = Record<string, Json>

/** What a statement returned. */
export interface Rows {
  columns: string[]
  rows: Row[]
  /** How many rows the statement returned or changed, whether or not they were kept. */
  rowCount: number
  truncated: boolean
}

/** A thousand rows of documents or images could otherwise exhaust the heap. */
const MAX_KEPT_CHARS = 16_000_000

/** Keeps the first rows of a result, and only counts the rest. */
export class RowCollector<Raw> {
  private readonly columns: string[]
  private readonly rows: Row[] = []
  private count = 0
  private chars = 0

  constructor(
    names: string[],
    private readonly maxRows: number,
    private readonly convert: (raw: Raw) => Json[],
  ) {
    this.columns = distinctNames(names)
  }

  add(raw: Raw): void {
    this.count++
    if (this.rows.length >= this.maxRows || this.chars >= MAX_KEPT_CHARS) return
    const values = this.convert(raw)
    for (const value of values) this.chars += (typeof value === 'string' ? value : JSON.stringify(value)).length
    this.rows.push(Object.fromEntries(this.columns.map((name, at) => [name, values[at] ?? null])))
  }

  result(): Rows {
    return { columns: this.columns, rows: this.rows, rowCount: this.count, truncated: this.count > this.rows.length }
  }
}

/** The result of a statement that returns no rows. */
export function changed(rowCount: number): Rows {
  return { columns: [], rows: [], rowCount, truncated: false }
}

/** `id, id` becomes `id, id_2`, since a row is an object. */
export function distinctNames(names: string[]): string[] {
  const taken = new Set(names)
  const lastSuffix = new Map<string, number>()
  return names.map((name) => {
    let suffix = (lastSuffix.get(name) ?? 0) + 1
    while (suffix > 1 && taken.has(`${name}_${suffix}`)) suffix++
    lastSuffix.set(name, suffix)
    const distinct = suffix > 1 ? `${name}_${suffix}` : name
    taken.add(distinct)
    return distinct
  })
}

// For every database, a value becomes a JSON value of its own type where that loses nothing, and text otherwise.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g

export function fromInteger(value: bigint | string): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value)
}

/** JSON has no NaN or Infinity. */
export function fromFloat(value: number): number | string {
  return Number.isFinite(value) ? value : String(value)
}

/** A decimal such as `12.50` or `1E+3`. */
export function fromDecimal(text: string): number | string {
  const value = Number(text)
  if (!Number.isFinite(value) || Math.abs(value) > Number.MAX_SAFE_INTEGER) return text
  return significantDigits(text) === significantDigits(String(value)) ? value : text
}

/** As PostgreSQL writes a `bytea`, and reads one. */
export function fromBytes(bytes: Uint8Array): string {
  return `\\x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('hex')}`
}

/** A list or an object, as a parameter for a JSON column. */
export function jsonText(value: unknown): string {
  return JSON.stringify(value, (_key, inner) => (typeof inner === 'bigint' ? fromInteger(inner) : inner))
}

/** `JSON.parse`, except that a number which it would round becomes text. */
export function parseExactly(text: string): Json {
  const isRounded = (token: string): boolean => !Number.isNaN(Number(token)) && typeof fromDecimal(token) === 'string'
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)))
}

export function significantDigits(decimal: string): string {
  const digits = (decimal.split(/e/i)[0] ?? '').replace(/\D/g, '').replace(/^0+/, '')
  let end = digits.length
  while (digits[end - 1] === '0') end--
  return digits.slice(0, end)
}
