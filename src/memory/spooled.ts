import { fileHold, fileOutcome } from '../learners/failures/deferred.js'
import type { Features } from '../learners/failures/features.js'
import { benchOf } from '../learners/failures/learn.js'
import { KNOWLEDGE_TOMBSTONES, withoutForgotten } from '../learners/knowledge/forget/tombstones.js'
import { ingestBatch } from '../learners/knowledge/intake/ingest.js'
import type { DeliverWrite } from '../ledger/backlog.js'
import { type MemoryContext, storedMachine } from '../ledger/context.js'
import { wasTurnErased } from '../ledger/erasures.js'
import { inTransaction } from '../ledger/steps.js'
import { wasFrozenAt } from '../ledger/trust/gate.js'

/** Hands what waited in a spool to its learner, less whatever has been forgotten meanwhile. */
export function spoolFiler(createContext: (source: string) => MemoryContext, features: Features): DeliverWrite {
  return async (data, deferred, spooled) => {
    const context = createContext(deferred.source)
    if (deferred.type === 'turn') {
      const isKeptOut =
        (await wasFrozenAt(data.tx.control, spooled.madeAt)) || (await wasTurnErased(data, deferred, deferred.at))
      if (!isKeptOut)
        await ingestBatch(context, inTransaction(data.tx), data.scope, [{ turn: deferred, refused: deferred.refused }])
      return
    }
    const bench = benchOf(data, features)
    const call = {
      ...deferred.call,
      // A hook that could not open the store did not know the store's own machine.
      machine: storedMachine({ store: context.store, probes: false }, deferred.call.machine),
    }
    if (deferred.type === 'hold') {
      // Advice may cut a quote short, and then forgotten words cannot be recognised in it.
      if ((await data.documents.get(KNOWLEDGE_TOMBSTONES)).ids.includes(deferred.advice.id)) return
      const input = await withoutForgotten(data, call.input, spooled.madeAt)
      await fileHold(context.ledger, bench, { ...deferred, ...spooled, call: { ...call, input } })
      return
    }
    await fileOutcome(context.ledger, bench, {
      ...spooled,
      ...deferred,
      call,
      delivery: deferred.delivery ?? spooled.delivery,
    })
  }
}
