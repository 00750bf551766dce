import { fileHold, fileOutcome } from './failures/deferred.js'
import { benchOf } from './failures/evidence.js'
import type { Features } from './failures/features.js'
import type { Filer } from './governance/backlog.js'
import { within } from './governance/batch.js'
import { wasTurnErased } from './governance/erasures.js'
import { wasFrozenAt } from './governance/gate.js'
import { type Core, machineOf } from './governance/learner.js'
import { GRAVEYARD } from './knowledge/forget/graveyard.js'
import { absorbTurns, withoutForgotten } from './knowledge/index.js'

/** Hands what waited in a spool to its learner, less whatever has been forgotten meanwhile. */
export function spoolFiler(coreOf: (source: string) => Core, features: Features): Filer {
  return async (data, deferred, spooled) => {
    const core = coreOf(deferred.source)
    if (deferred.type === 'turn') {
      const isKeptOut =
        (await wasFrozenAt(data.access.control, spooled.madeAt)) || (await wasTurnErased(data, deferred, deferred.at))
      if (!isKeptOut)
        await absorbTurns(core, within(data.access), data.scope, [{ turn: deferred, refused: deferred.refused }])
      return
    }
    const bench = benchOf(data, features)
    const call = {
      ...deferred.call,
      // A hook that could not open the store did not know the store's own machine.
      machine: machineOf({ store: core.store, probes: false }, deferred.call.machine),
    }
    if (deferred.type === 'hold') {
      // Advice may cut a quote short, and then forgotten words cannot be recognised in it.
      if ((await data.documents.peek(GRAVEYARD)).ids.includes(deferred.advice.id)) return
      const input = await withoutForgotten(data, call.input, spooled.madeAt)
      await fileHold(core.journal, bench, { ...deferred, ...spooled, call: { ...call, input } })
      return
    }
    await fileOutcome(core.journal, bench, {
      ...spooled,
      ...deferred,
      call,
      delivery: deferred.delivery ?? spooled.delivery,
    })
  }
}
