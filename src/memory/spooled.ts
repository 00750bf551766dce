import type { LearnerConfig } from '../learners/failures/features.js'
import { appendOutcome, appendSpooledHold } from '../learners/failures/record.js'
import { KNOWLEDGE_TOMBSTONES, withoutForgotten } from '../learners/knowledge/forget/tombstones.js'
import { ingestBatch } from '../learners/knowledge/intake/ingest.js'
import type { DeliverWrite } from '../ledger/backlog.js'
import { type MemoryContext, storedMachine } from '../ledger/context.js'
import { wasTurnErased } from '../ledger/erasures.js'
import { inTransaction } from '../ledger/steps.js'
import { wasFrozenAt } from '../ledger/trust/gate.js'

/**
 * Gives a write that waited in the spool to its learner. A freeze or an erasure may have happened while it waited, and
 * applies to it too.
 */
export function spoolDeliverer(contextFor: (source: string) => MemoryContext, config: LearnerConfig): DeliverWrite {
  return async (data, write, spooled) => {
    const context = contextFor(write.source)
    if (write.type === 'turn') {
      if ((await wasFrozenAt(data.tx.control, spooled.madeAt)) || (await wasTurnErased(data, write, write.at))) return
      await ingestBatch(context, inTransaction(data.tx), data.scope, [{ turn: write, refused: write.refused }])
      return
    }

    // A hook that could not open the store did not know whether it ran on the store's own machine.
    const call = { ...write.call, machine: storedMachine({ store: context.store, probes: false }, write.call.machine) }
    if (write.type === 'call') {
      const delivery = write.delivery ?? spooled.delivery
      await appendOutcome(context.ledger, data, { ...spooled, ...write, call, delivery }, config)
      return
    }

    // A hold by a forgotten item is dropped whole: its advice may cut a quote short, which tombstones would not match.
    if ((await data.documents.get(KNOWLEDGE_TOMBSTONES)).ids.includes(write.advice.id)) return
    const input = await withoutForgotten(data, call.input, spooled.madeAt)
    await appendSpooledHold(context.ledger, data, { ...write, ...spooled, call: { ...call, input } })
  }
}
