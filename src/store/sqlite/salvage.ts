import { existsSync, statSync } from 'node:fs'
import { scopeOfKey } from '../generations.js'
import type { Tables } from '../schema.js'
import type { EventRow } from '../tables/ledger-rows.js'
import { Database, type Statement } from './driver.js'
import { type FoundRecord, readRecords } from './records.js'

/** The id of a rule, a reflex or an item. */
const ID = /^[rx]?[\da-f]{12}$/
/** No event takes less room, so a `seq` beyond what the file could hold is itself damage. */
const LEAST_EVENT_BYTES = 60

/** What can be read of a damaged store. Records are told apart by their shapes, since their tables are not known. */
export class Salvage {
  /** How far each scope's ledger reached, by its rows or by any index of them. */
  readonly extents = new Map<string, number>()
  /** The ids of what the store had derived, but for rejected, superseded and ended items. */
  readonly derived = new Set<string>()
  /** The documents of the collections that were asked for. */
  readonly documents: Tables['documents'][] = []
  private readonly dismissed: string[] = []
  private readonly indexed = new Map<string, number>()
  /** A temporary file, to sort the rows in. */
  private readonly sorted = new Database('')
  private readonly insert: Statement
  private readonly select: Statement<EventRow>

  constructor(
    path: string,
    private readonly collections: string[],
  ) {
    this.sorted.exec('CREATE TABLE found (scope, seq, at, source, type, key, body, stale); BEGIN')
    this.insert = this.sorted.prepare('INSERT INTO found VALUES (?, ?, ?, ?, ?, ?, ?, ?)')
    const bytes = [path, `${path}-wal`].reduce((sum, file) => sum + (existsSync(file) ? statSync(file).size : 0), 0)
    for (const record of readRecords(path)) this.take(record, bytes / LEAST_EVENT_BYTES)
    this.sorted.exec('CREATE INDEX found_in_order ON found (scope, seq); COMMIT')
    this.select = this.sorted.prepare(`SELECT scope, seq, at, source, type, key, body FROM found
      WHERE scope = ? AND seq = ? ORDER BY stale, length(body), key IS NOT NULL`)
    for (const id of this.dismissed) this.derived.delete(id)
    for (const [scope, seq] of this.extents) this.extents.set(scope, Math.max(seq, this.indexed.get(scope) ?? 0))
  }

  /** The copies of one event, the likeliest to be current first. Pruning and erasing only ever shorten one. */
  copiesOf(scope: string, seq: number): EventRow[] {
    return this.select.all(scope, seq)
  }

  close(): void {
    this.sorted.close()
  }

  private take({ values: record, isStale }: FoundRecord, maxSeq: number): void {
    const [scope, second, third, fourth] = record
    if (typeof scope !== 'string') return
    const extend = (ends: Map<string, number>, seq: number): unknown =>
      ends.set(scope, Math.max(seq, ends.get(scope) ?? 0))
    if (typeof second === 'number' && second <= maxSeq) {
      // An entry of the ledger's primary key, or a row of the ledger.
      if (record.length === 3 && typeof third === 'number') extend(this.indexed, second)
      if (record.length !== 7 || typeof third !== 'string') return
      this.insert.all(...record, Number(isStale))
      extend(this.extents, second)
    } else if (!isStale) {
      // A row of `scopes`, a row or an index entry of something derived, or a document.
      if (record.length === 1) extend(this.extents, 0)
      for (const value of [second, third]) if (typeof value === 'string' && ID.test(value)) this.derived.add(value)
      if (['rejected', 'superseded', 'ended'].includes(String(fourth))) this.dismissed.push(String(second))
      if (record.length === 4 && this.collections.includes(String(second)) && typeof fourth === 'string')
        this.documents.push({ scope: scopeOfKey(scope), shelf: String(second), id: String(third), body: fourth })
    }
  }
}
