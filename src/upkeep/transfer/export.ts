import { StoreError } from '../../errors.js'
import type { Core } from '../../governance/learner.js'
import { CONTROL_SCOPE } from '../../ledger/control-events.js'
import type { ScopeData } from '../../store/scope-data.js'
import { ERASURES } from '../../store/upkeep-shelves.js'
import type { EventRecord } from '../event-schema.js'
import { HEADER, inAscii, type ReadingRecord, Summary } from './format.js'

/** Reads one scope, and holds nothing between one read and the next. */
type Reader = <T>(work: (data: ScopeData) => Promise<T>) => Promise<T>

const TOKEN_EVENTS = new Set(['token', 'revoke'])

/** The ledger as it stood at one instant. Since it only grows, that takes no lock: a note of each scope's end will do. */
export async function* exportLines(core: Core): AsyncGenerator<string> {
  const summary = new Summary()
  const line = (record: object): string => inAscii(summary.add(record))
  const isWhole = core.namedScope === undefined && core.reach === undefined
  const readerOf =
    (scope: string): Reader =>
    (work) =>
      core.store.read(async (access) => work(await access.scope(scope)))

  yield line(HEADER)
  // First, so that no log counts as read beyond the events that follow.
  if (isWhole) for await (const reading of readingsOf(core)) yield line(reading)
  const extents = await readerOf(CONTROL_SCOPE)(({ rows }) => rows.extents())
  for (const scope of [...extents.keys()].sort()) {
    if (scope !== CONTROL_SCOPE && !covers(core, scope)) continue
    for await (const record of eventsOf(readerOf(scope), extents.get(scope) ?? 0))
      yield line(isWhole || !TOKEN_EVENTS.has(record.type) ? record : { ...record, type: 'erased', body: {} })
  }
  yield JSON.stringify(summary.trailer())
}

function covers({ namedScope, reach }: Core, scope: string): boolean {
  return namedScope === undefined ? (reach?.includes(scope) ?? true) : scope === namedScope
}

async function* readingsOf({ store }: Core): AsyncGenerator<ReadingRecord> {
  let page = await store.read(({ readings }) => readings.page())
  for (; page.length > 0; page = await store.read(({ readings }) => readings.page(page.at(-1))))
    for (const row of page) yield { ...row, body: JSON.parse(row.body) }
}

async function* eventsOf(read: Reader, end: number): AsyncGenerator<EventRecord> {
  const erasures = (): Promise<number> => read(async ({ documents }) => (await documents.get(ERASURES)).count)
  const erasuresBefore = await erasures()
  const late = new LateAmendments(read, end)
  for (let after = 0; after < end; ) {
    const page = await read(({ rows }) => rows.page(after, end))
    if (page.some(({ type, key }) => type === 'call' && key === null)) await late.catchUp()
    for (const row of page) yield { ...row, key: row.key ?? late.keyOf(row.seq), body: JSON.parse(row.body) }
    after = page.at(-1)?.seq ?? end
  }
  if ((await erasures()) !== erasuresBefore || (await late.catchUp()).hasForgotten)
    throw new StoreError('Something was forgotten during the export, which may therefore still hold it. Export again.')
}

/** What has arrived since the export began. An amendment takes its call's key, which the export has to give back. */
class LateAmendments {
  hasForgotten = false
  private readonly amendments = new Map<number, { seq: number; key: string | null }>()

  constructor(
    private readonly read: Reader,
    private seen: number,
  ) {}

  async catchUp(): Promise<this> {
    const end = await this.read(({ events }) => events.lastSeq())
    while (this.seen < end) {
      const page = await this.read(({ rows }) => rows.page(this.seen))
      for (const { seq, type, key, body } of page) {
        const amends: number | undefined = type === 'call' ? JSON.parse(body).amends : undefined
        if (amends !== undefined) this.amendments.set(amends, { seq, key })
        if (type === 'forget' || type === 'forget-example') this.hasForgotten = true
      }
      this.seen = page.at(-1)?.seq ?? end
    }
    return this
  }

  keyOf(seq: number): string | null {
    const amendment = this.amendments.get(seq)
    return amendment ? (amendment.key ?? this.keyOf(amendment.seq)) : null
  }
}
