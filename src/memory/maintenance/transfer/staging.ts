import type { LedgerEvent } from '../../../events/events.js'
import { PAGE_ROWS } from '../../../store/tables/ledger-rows.js'
import type { EventRecord } from '../event-schema.js'
import type { ReadingRecord } from './format.js'
import { Spool } from './spool.js'
import { isEvent, type Lines, verify } from './verify.js'

/** An export that has been checked to its last line. */
export interface Staged {
  /** Each of its scopes, with the events that decide which of the others count: masks and reviews. */
  scopes: Map<string, LedgerEvent[]>
  /** Its events in order, a few of one scope at a time. */
  pages(): AsyncGenerator<{ scope: string; records: EventRecord[] }>
  readings(): AsyncGenerator<ReadingRecord>
}

const RULINGS = new Set(['rollback', 'undo-rollback', 'withdraw', 'admit', 'review'])

/** Runs `work` on an export, unless any line of it is at fault. */
export async function withStaged<T>(lines: Lines, work: (staged: Staged) => Promise<T>): Promise<T> {
  const spool = await Spool.open<EventRecord | ReadingRecord>()
  try {
    const scopes: Staged['scopes'] = new Map()
    for await (const { json, event } of verify(lines)) {
      await spool.add(json)
      if (event?.seq === 1) scopes.set(event.scope, [])
      if (event && RULINGS.has(event.type)) scopes.get(event.scope)?.push(event)
    }
    return await work({
      scopes,
      pages: () => pagesOf(spool.values()),
      async *readings() {
        for await (const record of spool.values()) if (!isEvent(record)) yield record
      },
    })
  } finally {
    await spool.close()
  }
}

async function* pagesOf(all: AsyncIterable<EventRecord | ReadingRecord>): ReturnType<Staged['pages']> {
  let page: { scope: string; records: EventRecord[] } | undefined
  for await (const record of all) {
    if (!isEvent(record)) continue
    if (page?.scope !== record.scope || page.records.length === PAGE_ROWS) {
      if (page) yield page
      page = { scope: record.scope, records: [] }
    }
    page.records.push(record)
  }
  if (page) yield page
}
