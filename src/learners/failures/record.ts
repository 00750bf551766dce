import type { ResourceVersions } from '../../events/call.js'
import { StoreError } from '../../events/errors.js'
import type { EventHeader, HoldEvent } from '../../events/events.js'
import { type AcceptedCall, acceptVersions } from '../../events/intake.js'
import { isThisMachine } from '../../events/machine.js'
import type { MemoryContext, Policy } from '../../ledger/context.js'
import type { CallReport } from '../../ledger/deduplicate.js'
import { createConcealer } from '../../ledger/rebuild/request.js'
import type { ScopeStore } from '../../store/scope-store.js'
import type { Transaction } from '../../store/transaction.js'
import { type ActionableAdvice, type Advice, adviseAfter, PASS } from './advice.js'
import { assess } from './analyse.js'
import type { VerdictClass } from './causes.js'
import { fileOutcome, lastDeferred, verdictWithoutStore } from './deferred.js'
import type { Features } from './features.js'
import { benchOf } from './learn.js'
import { type Forecast, forecast, type Senses } from './predict.js'
import { type Probe, type ProbeRequest, type ProbeResult, probeOf, probeThisMachine } from './probe.js'
import { situationOf } from './situation.js'
import { SESSIONS, sessionId } from './state/session.js'

export interface Verdict {
  class: VerdictClass
}

/** What `record` makes of a result. */
export interface Recorded {
  verdict: Verdict
  advice: Advice
  /** Whether the gate let the outcome in, to be learned from. Absent if it has not reached the store yet. */
  admitted?: boolean
  /** Why it was kept out. */
  reason?: EventHeader['barred']
}

export interface CheckOptions {
  /** Looks up the present state of things that a rule rests on. It is asked only before a hold. */
  inspect?(names: string[]): Promise<ResourceVersions>
  /** Looks for programs and paths on the call's machine, where the memory cannot. It is asked only if a rule applies. */
  look?(sought: ProbeRequest[]): Promise<ProbeResult[]>
}

export interface RecordOptions {
  /** Names this report, so that sending it again counts once. */
  delivery?: string
}

/** The two moments of a call: before it runs, and after. */
export class Failures {
  constructor(
    private readonly context: MemoryContext,
    private readonly features: Features,
    private readonly policy: Policy,
  ) {}

  async preview(accepted: AcceptedCall, options?: CheckOptions): Promise<Advice> {
    return (await this.foresee(accepted, options)).hold ?? PASS
  }

  async check(accepted: AcceptedCall, options?: CheckOptions): Promise<Advice> {
    const foreseen = await this.foresee(accepted, options)
    const { hold, outdated, strict, holdKey } = foreseen
    if (!hold && outdated.length === 0) return PASS
    const { backlog, ledger } = this.context
    const { scope, at, source, call } = accepted
    const answer = await backlog
      .tryWrite(scope, async (tx) => {
        const data = await tx.scope(scope)
        for (const found of outdated) await ledger.append(data, { type: 'probe', at, source, ...found })
        if (!hold) return PASS
        // Read under the lock: two hooks for one call must give one answer.
        const earlier = await earlierAnswer(data, accepted, holdKey)
        if (earlier && (earlier.action === 'hold' || !strict)) return this.concealed(data, earlier)
        const { action, ...advice } = hold
        await ledger.append(data, { type: 'hold', at, source, call, advice })
        return hold
      })
      .catch((error: unknown) => (error instanceof StoreError ? backlog.reportOnce(error) : Promise.reject(error)))
    // What a probe found needs no spool: the next check finds it again.
    return answer ?? (hold ? this.holdWithoutWriting(accepted, hold, foreseen) : PASS)
  }

  async record(report: CallReport): Promise<Recorded> {
    const { context, features } = this
    const write = async (tx: Transaction): Promise<Recorded> => {
      const data = await tx.scope(report.scope)
      const event = await fileOutcome(context.ledger, benchOf(data, features), report)
      const assessment = await assess(benchOf(data, features), event)
      return {
        verdict: { class: assessment.judgement.class },
        advice: await this.concealed(data, await adviseAfter(data, assessment)),
        admitted: !event.barred,
        ...(event.barred && { reason: event.barred }),
      }
    }
    const recorded = await context.backlog.writeOrSpool(report, write)
    if (recorded) return recorded
    return { verdict: { class: verdictWithoutStore(report) }, advice: PASS }
  }

  /** Blanks words that are being erased. The store does that for a read, but not inside a transaction. */
  private async concealed(data: ScopeStore, advice: Advice): Promise<Advice> {
    if (advice.action === 'pass') return advice
    return createConcealer(this.context.ledger.erasers)(advice, (await data.state()).pending?.erasures ?? []) as Advice
  }

  /** Answers as `check` would, from the store and the spool together, and spools a new hold for its repeat to find. */
  private async holdWithoutWriting(
    accepted: AcceptedCall,
    hold: ActionableAdvice,
    { holdKey, strict }: Forecast,
  ): Promise<Advice> {
    const { store, backlog } = this.context
    // In this order: a report leaves the spool only once it is in the store.
    const pending = backlog.pendingInSession(accepted)
    const earlier = await store.read(async (tx) => {
      const data = await tx.scope(accepted.scope)
      const last = await lastDeferred(benchOf(data, this.features), pending, holdKey)
      if (!last) return earlierAnswer(data, accepted, holdKey)
      if (last.type === 'hold') return accepted.call.id !== undefined && last.call.id === accepted.call.id ? hold : PASS
      // A success will retire the rule as it arrives. After any other outcome the call is judged afresh.
      return verdictWithoutStore(last) === 'ok' && (await data.rules.get(hold.id)) ? PASS : undefined
    })
    if (earlier && (earlier.action === 'hold' || !strict)) return earlier
    const { action, ...advice } = hold
    try {
      backlog.add({ type: 'hold', ...accepted, advice })
    } catch (error) {
      // With no trace of the hold, its repeat would be held too, for ever. That is right only for a strict one.
      if (!strict) throw error
    }
    return hold
  }

  /** The forecast, after the caller has looked up whatever a hold would rest on. */
  private async foresee(accepted: AcceptedCall, { inspect, look }: CheckOptions = {}): Promise<Forecast> {
    const senses = this.sensesFor(accepted)
    let foreseen = await this.forecast(accepted, senses)
    if (look && foreseen.sought.length > 0) {
      senses.probe = probeOf(await look(foreseen.sought))
      foreseen = await this.forecast(accepted, senses)
    }
    if (inspect && foreseen.restsOn.length > 0) {
      senses.basis = acceptVersions(await inspect(foreseen.restsOn))
      foreseen = await this.forecast(accepted, senses)
    }
    return foreseen
  }

  private sensesFor({ call }: AcceptedCall): Senses {
    const { probes, store } = this.context
    const probe: Probe = (premise, cwd) =>
      isThisMachine(call.machine ?? store.home) ? probeThisMachine(premise, cwd) : undefined
    return { probe: probes ? probe : undefined }
  }

  /** What a person said about a call comes before what its failures say. */
  private forecast(accepted: AcceptedCall, senses: Senses): Promise<Forecast> {
    const { context, features } = this
    return context.store.read(async (tx) => {
      const bench = benchOf(await tx.scope(accepted.scope), features)
      const situation = await situationOf(bench, accepted)
      const { holdKey, parsed } = situation
      const objection = await this.policy(bench.data, parsed, accepted)
      if (!objection) return forecast(bench, situation, senses)
      const { strict, ...advice } = objection
      return { holdKey, strict, outdated: [], restsOn: [], sought: [], hold: { action: 'hold', ...advice } }
    })
  }
}

/** The same call id gets the same answer; a new one is the agent insisting, and is let through. */
async function earlierAnswer(data: ScopeStore, accepted: AcceptedCall, holdKey: string): Promise<Advice | undefined> {
  const held = (await data.documents.get(SESSIONS, sessionId(accepted))).holds.findLast(({ key }) => key === holdKey)
  if (!held) return undefined
  if (accepted.call.id === undefined || held.callId !== accepted.call.id) return PASS
  const { advice } = (await data.events.get(held.event)) as HoldEvent
  return { action: 'hold', ...advice } as ActionableAdvice
}
