import { CONTROL_SCOPE } from '../../../events/control-events.js'
import { StoreError } from '../../../events/errors.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { finishErasures } from '../../../ledger/rebuild/worker.js'
import { HEADER, inAscii, type ReadingRecord, Summary } from './format.js'
import { type Reader, Snapshot } from './snapshot.js'

/** These tell of other scopes, so only an export of the whole store has them. */
const WHOLE_STORE_EVENTS = new Set(['token', 'revoke', 'erasure'])

/** The ledger as it stood at one instant. Since it only grows, that takes no lock: a note of each scope's end will do. */
export async function* exportLines(context: MemoryContext): AsyncGenerator<string> {
  const summary = new Summary()
  const line = (record: object): string => inAscii(summary.add(record))
  const isWhole = context.namedScope === undefined && context.allowedScopes === undefined
  const readerOf =
    (scope: string): Reader =>
    (work) =>
      context.store.read(async (tx) => work(await tx.scope(scope)))

  // An erasure that is under way, or was interrupted, has left forgotten words in the ledger.
  await finishErasures(context)
  yield line(HEADER)
  // First, so that no log counts as read beyond the events that follow.
  if (isWhole) for await (const reading of readingsOf(context)) yield line(reading)
  const extents = await readerOf(CONTROL_SCOPE)(({ rows }) => rows.extents())
  const scopes = [...extents.keys()].sort().filter((scope) => scope === CONTROL_SCOPE || covers(context, scope))
  const snapshots = scopes.map((scope) => new Snapshot(readerOf(scope), extents.get(scope) ?? 0))
  for (const snapshot of snapshots) {
    for await (const record of snapshot.events())
      yield line(isWhole || !WHOLE_STORE_EVENTS.has(record.type) ? record : { ...record, type: 'erased', body: {} })
  }
  for (const snapshot of snapshots) {
    if (await snapshot.holdsForgotten())
      throw new StoreError(
        'Something was forgotten during the export, which may therefore still hold it. Export again.',
      )
  }
  yield JSON.stringify(summary.trailer())
}

function covers({ namedScope, allowedScopes: reach }: MemoryContext, scope: string): boolean {
  return namedScope === undefined ? (reach?.includes(scope) ?? true) : scope === namedScope
}

async function* readingsOf({ store }: MemoryContext): AsyncGenerator<ReadingRecord> {
  let page = await store.read(({ logCursors: readings }) => readings.page())
  for (; page.length > 0; page = await store.read(({ logCursors: readings }) => readings.page(page.at(-1))))
    for (const row of page) yield { ...row, body: JSON.parse(row.body) }
}
