import { setImmediate as pause } from 'node:timers/promises'
import type { MaskEvent } from '../../events/control-events.js'
import { Store } from '../../store/store.js'
import { finishWork, type Worker } from './worker.js'

/** Tries a mask on a private copy of a scope's ledger, so that the store itself is neither locked nor changed. */
export async function withMaskedCopy<T>(
  { store, ledger }: Worker,
  scope: string,
  event: MaskEvent,
  look: (copy: Store) => Promise<T>,
): Promise<T> {
  const copy = await Store.temporary()
  try {
    for (let seq = 0; ; await pause()) {
      const rows = await store.read(async (tx) => (await tx.scope(scope)).rows.page(seq))
      if (rows.length === 0) break
      await copy.write(async (tx) => (await tx.scope(scope)).rows.load(rows))
      seq += rows.length
    }
    await copy.write(async (tx) => ledger.appendAndRebuild(await tx.scope(scope), event))
    await finishWork({ store: copy, ledger }, [scope])
    return await look(copy)
  } finally {
    await copy.close()
  }
}
