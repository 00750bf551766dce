import type { Journal } from '../governance/journal.js'
import { fileSighting, type Sighting } from '../governance/sightings.js'
import { type HoldEvent, LOCAL_SOURCE } from '../ledger/events.js'
import type { AcceptedCall } from '../ledger/intake.js'
import type { ScopeData } from '../store/scope-data.js'
import type { Store } from '../store/store.js'
import { type Advice, adviseAfter, type Forecast, forecast, PASS, type Spoken } from './advice.js'
import type { VerdictClass } from './causes.js'
import type { Features } from './features.js'
import type { Probe } from './probe.js'
import { type Situation, situationOf } from './situation.js'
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
    private readonly store: Store,
    private readonly journal: Journal,
    private readonly features: Features,
    private readonly probe: Probe | undefined,
  ) {}

  /** What `check` would say of a first attempt, without storing anything. */
  async preview(accepted: AcceptedCall): Promise<Advice> {
    return (await this.forecast(accepted)).hold ?? PASS
  }

  async check(accepted: AcceptedCall): Promise<Advice> {
    const { hold, outdated } = await this.forecast(accepted)
    if (!hold && outdated.length === 0) return PASS
    const { scope, at, source, call } = accepted
    return this.store.write(async (access) => {
      const data = await access.scope(scope)
      for (const found of outdated) await this.journal.append(data, { type: 'probe', at, source: LOCAL_SOURCE, ...found })
      if (!hold) return PASS
      // Read under the lock: two hooks for one call must give one answer.
      const earlier = await earlierAnswer(data, await this.situation(data, accepted), call.id)
      if (earlier) return earlier
      const { action, ...advice } = hold
      await this.journal.append(data, { type: 'hold', at, source, call, advice })
      return hold
    })
  }

  record(sighting: Sighting): Promise<Recorded> {
    return this.store.write(async (access) => {
      const data = await access.scope(sighting.scope)
      const { event } = await fileSighting(this.journal, data, sighting)
      const situation = await this.situation(data, event)
      const judgement = judge(situation.parsed, event.result)
      const advice = await adviseAfter({ data, features: this.features }, situation, judgement, event)
      return { verdict: { class: judgement.class }, advice }
    })
  }

  private forecast(accepted: AcceptedCall): Promise<Forecast> {
    return this.store.read(async (access) => {
      const data = await access.scope(accepted.scope)
      return forecast({ data, features: this.features }, await this.situation(data, accepted), this.probe)
    })
  }

  private situation(data: ScopeData, { call, at }: AcceptedCall): Promise<Situation> {
    return situationOf(data, call, at, this.features)
  }
}

/** The same call id gets the same answer; a new one is the agent insisting, and is let through. */
async function earlierAnswer(data: ScopeData, { state, holdKey }: Situation, id: string | undefined): Promise<Advice | undefined> {
  const held = state.holds.find(({ key }) => key === holdKey)
  if (!held) return undefined
  if (id === undefined || held.callId !== id) return PASS
  const { advice } = (await data.events.get(held.event)) as HoldEvent
  return { action: 'hold', ...advice } as Spoken
}
