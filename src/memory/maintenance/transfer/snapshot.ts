import type { ScopeStore } from '../../../store/scope-store.js'
import { ERASURES } from '../../../store/upkeep-shelves.js'
import type { EventRecord } from '../event-schema.js'

/** Reads one scope, and holds nothing between one read and the next. */
export type Reader = <T>(work: (data: ScopeStore) => Promise<T>) => Promise<T>

/** One scope's ledger as it stood when `end` was its last event, though writers go on. */
export class Snapshot {
  /** Those that have arrived since, by the call that each amends. An amendment takes its call's key. */
  private readonly amendments = new Map<number, { seq: number; key: string | null }>()
  private seen: number
  private erasuresBefore = 0
  private hasForgotten = false

  constructor(
    private readonly read: Reader,
    private readonly end: number,
  ) {
    this.seen = end
  }

  async *events(): AsyncGenerator<EventRecord> {
    this.erasuresBefore = await this.erasures()
    for (let after = 0; after < this.end; ) {
      const page = await this.read(({ rows }) => rows.page(after, this.end))
      if (page.some(({ type, key }) => type === 'call' && key === null)) await this.catchUp()
      for (const row of page) yield { ...row, key: row.key ?? this.takenKey(row.seq), body: JSON.parse(row.body) }
      after = page.at(-1)?.seq ?? this.end
    }
  }

  /** Whether `events` may have given something that has been forgotten since. */
  async holdsForgotten(): Promise<boolean> {
    await this.catchUp()
    return this.hasForgotten || (await this.erasures()) !== this.erasuresBefore
  }

  private erasures(): Promise<number> {
    return this.read(async ({ documents }) => (await documents.get(ERASURES)).count)
  }

  private async catchUp(): Promise<void> {
    const last = await this.read(({ events }) => events.lastSeq())
    // Only erasing the whole scope makes a ledger shorter.
    if (last < this.seen) this.hasForgotten = true
    while (this.seen < last) {
      const page = await this.read(({ rows }) => rows.page(this.seen))
      for (const { seq, type, key, body } of page) {
        const amends: number | undefined = type === 'call' ? JSON.parse(body).amends : undefined
        if (amends !== undefined) this.amendments.set(amends, { seq, key })
        if (type === 'forget' || type === 'forget-example') this.hasForgotten = true
      }
      this.seen = page.at(-1)?.seq ?? last
    }
  }

  private takenKey(seq: number): string | null {
    const amendment = this.amendments.get(seq)
    return amendment ? (amendment.key ?? this.takenKey(amendment.seq)) : null
  }
}
