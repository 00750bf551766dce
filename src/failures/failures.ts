import type { Core, Objector } from '../governance/learner.js'
import { fileSighting, type Sighting } from '../governance/sightings.js'
import { type HoldEvent, LOCAL_SOURCE } from '../ledger/events.js'
import type { AcceptedCall } from '../ledger/intake.js'
import type { ScopeData } from '../store/scope-data.js'
import { type Advice, adviseAfter, type Forecast, forecast, PASS, type Spoken } from './advice.js'
import type { VerdictClass } from './causes.js'
import type { Features } from './features.js'
import { probeThisMachine } from './probe.js'
import { SESSIONS, type Session } from './session.js'
import { situationOf } from './situation.js'
import { judge } from './verdict.js'

export interface Verdict {
  class: VerdictClass
}

/** What `record` makes of a result. */
export interface Recorded {
  verdict: Verdict
  advice: Advice
}

/** The two moments of a call: before it runs, and after. */
export class Failures {
  constructor(
    private readonly core: Core,
    private readonly features: Features,
    private readonly objector: Objector,
  ) {}

  async preview(accepted: AcceptedCall): Promise<Advice> {
    return (await this.forecast(accepted)).hold ?? PASS
  }

  async check(accepted: AcceptedCall): Promise<Advice> {
    const { hold, outdated, strict, holdKey } = await this.forecast(accepted)
    if (!hold && outdated.length === 0) return PASS
    const { store, journal } = this.core
    const { scope, at, source, call } = accepted
    return store.write(async (access) => {
      const data = await access.scope(scope)
      for (const found of outdated) await journal.append(data, { type: 'probe', at, source: LOCAL_SOURCE, ...found })
      if (!hold) return PASS
      // Read under the lock: two hooks for one call must give one answer.
      const earlier = await earlierAnswer(data, await data.documents.get(SESSIONS, call.session), holdKey, call.id)
      if (earlier && (earlier.action === 'hold' || !strict)) return earlier
      const { action, ...advice } = hold
      await journal.append(data, { type: 'hold', at, source, call, advice })
      return hold
    })
  }

  record(sighting: Sighting): Promise<Recorded> {
    const { core, features } = this
    return core.store.write(async (access) => {
      const data = await access.scope(sighting.scope)
      const { event } = await fileSighting(core.journal, data, sighting)
      const situation = await situationOf(data, event.call, event.at, features)
      const judgement = judge(situation.parsed, event.result)
      return {
        verdict: { class: judgement.class },
        advice: await adviseAfter({ data, features }, situation, judgement, event),
      }
    })
  }

  /** What a person said about a call comes before what its failures say. */
  private forecast(accepted: AcceptedCall): Promise<Forecast & { holdKey: string; strict?: boolean }> {
    const { core, features } = this
    return core.store.read(async (access) => {
      const data = await access.scope(accepted.scope)
      const situation = await situationOf(data, accepted.call, accepted.at, features)
      const { holdKey, parsed } = situation
      const objection = await this.objector(data, parsed, accepted)
      if (!objection)
        return {
          holdKey,
          ...(await forecast({ data, features }, situation, core.probes ? probeThisMachine : undefined)),
        }
      const { strict, ...advice } = objection
      return { holdKey, strict, outdated: [], hold: { action: 'hold', ...advice } }
    })
  }
}

/** The same call id gets the same answer; a new one is the agent insisting, and is let through. */
async function earlierAnswer(
  data: ScopeData,
  { holds }: Session,
  holdKey: string,
  id: string | undefined,
): Promise<Advice | undefined> {
  const held = holds.findLast(({ key }) => key === holdKey)
  if (!held) return undefined
  if (id === undefined || held.callId !== id) return PASS
  const { advice } = (await data.events.get(held.event)) as HoldEvent
  return { action: 'hold', ...advice } as Spoken
}
