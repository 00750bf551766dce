import { setImmediate } from 'node:timers/promises'
import type { LedgerEvent } from '../events/events.js'
import { eventOf } from '../store/tables/ledger-rows.js'
import type { ScopeStore } from '../store/transaction.js'
import type { MemoryContext } from './context.js'
import { createMask, loadMarkers } from './rebuild/mask.js'
import { GATE_COUNTS } from './trust/gate.js'

type Visit = (data: ScopeStore, event: LedgerEvent) => Promise<void>

/** Reads a ledger without a lock, and lets the process do other work between pages. */
export async function scan({ store }: MemoryContext, scope: string, visit: Visit): Promise<void> {
  for (let seq: number | undefined = 0; seq !== undefined; await setImmediate()) {
    const after: number = seq
    seq = await store.readScope(scope, async (data) => {
      const page = await data.rows.page(after)
      for (const row of page) await visit(data, eventOf(row))
      return page.at(-1)?.seq
    })
  }
}

/** Scans only the barred and rolled-back events. No derived row shows them, but they may count again later. */
export async function scanUncounted(context: MemoryContext, scope: string, visit: Visit): Promise<void> {
  const [markers, counts] = await context.store.readScope(scope, async (data) => {
    return [await loadMarkers(data), [...(await data.documents.all(GATE_COUNTS)).values()]] as const
  })
  const hasBarred = counts.some(({ untrusted, frozen }) => untrusted + frozen > 0)
  if (!hasBarred && !markers.some(({ type }) => type === 'rollback')) return
  const mask = createMask(markers)
  await scan(context, scope, async (data, event) => {
    const seen = mask(event)
    if (!seen || seen.barred) await visit(data, event)
  })
}
