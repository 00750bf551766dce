import type { Json } from './values.js'

export type Row = Record<string, Json>

/** What a statement gave back. */
export interface Rows {
  columns: string[]
  rows: Row[]
  /** How many rows the statement returned or changed, whether or not they were kept. */
  rowCount: number
  truncated: boolean
}

/** A thousand rows of documents or images would otherwise fill the memory. */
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
