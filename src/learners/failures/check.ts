// Before a call runs: loads the rules that match it, lets `predict` decide, and writes the hold.

import type { ResourceVersions } from '../../events/call.js'
import { StoreError } from '../../events/errors.js'
import type { HoldEvent } from '../../events/events.js'
import { type AcceptedCall, acceptVersions } from '../../events/intake.js'
import { isThisMachine } from '../../events/machine.js'
import { wordlessHold } from '../../events/own-words.js'
import { isDatabaseScope, isProxyScope, isUserScope } from '../../events/scope.js'
import { mayUseScope } from '../../events/scope-access.js'
import type { DeferredCall } from '../../ledger/backlog.js'
import type { MemoryContext, WrittenHold } from '../../ledger/context.js'
import { placeOf, scopesAbove } from '../../ledger/nested-scopes.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type ActionableAdvice, type Advice, PASS } from './advice.js'
import { loadCallContext } from './analyse.js'
import { loadCandidates } from './candidates.js'
import { classifyWithoutStore } from './classify/classify.js'
import type { LearnerConfig } from './features.js'
import { type CheckInput, type HoldDecision, predict, probeRequests } from './predict.js'
import { type ProbeRequest, type ProbeResult, probeHere } from './probe.js'
import { concealErased } from './record.js'
import { loadSession } from './state/session.js'

export interface CheckOptions {
  /** Looks up the present state of things that a rule depends on. It is asked only before a hold. */
  inspect?(names: string[]): Promise<ResourceVersions>
  /** Looks for programs and paths on the call's machine, where the memory cannot. It is asked only if a rule applies. */
  look?(requests: ProbeRequest[]): Promise<ProbeResult[]>
  /** Gives the call's reminders now, as a note, for a caller that does not wait for `record`. */
  remind?: boolean
}

/** Answers `check` and `preview` for one memory. */
export class Checker {
  constructor(
    private readonly context: MemoryContext,
    private readonly config: LearnerConfig,
  ) {}

  async preview(accepted: AcceptedCall, written: WrittenHold | undefined, options?: CheckOptions): Promise<Advice> {
    return (await this.decide(accepted, written, options)).hold ?? PASS
  }

  async check(accepted: AcceptedCall, written: WrittenHold | undefined, options?: CheckOptions): Promise<Advice> {
    return this.store(accepted, await this.decide(accepted, written, options))
  }

  /** As `check`, but a hold is only logged. */
  async shadow(accepted: AcceptedCall, written: WrittenHold | undefined, options?: CheckOptions): Promise<Advice> {
    await this.store(accepted, { ...(await this.decide(accepted, written, options)), isShadow: true })
    return PASS
  }

  private async store(accepted: AcceptedCall, decision: HoldDecision): Promise<Advice> {
    const { hold, outdated } = decision
    if (!hold && outdated.length === 0) return PASS
    const { backlog } = this.context
    const answer = await backlog
      .tryWrite(accepted.scope, async (tx) => this.write(await tx.scope(accepted.scope), accepted, decision))
      .catch((error: unknown) => (error instanceof StoreError ? backlog.reportOnce(error) : Promise.reject(error)))
    // What a probe found needs no spool: the next check finds it again.
    return answer ?? (hold ? this.spoolHold(accepted, hold, decision) : PASS)
  }

  /** A written rule comes before any failure rule. */
  private async decide(accepted: AcceptedCall, written?: WrittenHold, options?: CheckOptions): Promise<HoldDecision> {
    if (!written) return this.predictWithProbes(accepted, options)
    const { id, message, fix } = written
    const { holdKey } = await this.context.store.readScope(accepted.scope, (data) =>
      loadCallContext(data, accepted, this.config),
    )
    return { hold: { action: 'hold', id, message, ...(fix && { fix }) }, written, holdKey, resources: [], outdated: [] }
  }

  /** The caller's look-ups may be slow, so they run outside any read, and the rules are loaded again after each. */
  private async predictWithProbes(accepted: AcceptedCall, { inspect, look }: CheckOptions = {}): Promise<HoldDecision> {
    const { store, probes: mayProbe } = this.context
    const load = (): Promise<CheckInput> => store.readScope(accepted.scope, (data) => this.load(data, accepted))
    let input = await load()

    const requests = probeRequests(input)
    let probes: ProbeResult[] = []
    if (requests.length > 0 && look) {
      probes = await look(requests)
      input = await load()
    } else if (requests.length > 0 && mayProbe && isThisMachine(accepted.call.machine ?? store.home)) {
      probes = probeHere(requests)
    }

    const decision = predict(input, { probes })
    if (!inspect || decision.resources.length === 0) return decision
    const versions = acceptVersions(await inspect(decision.resources))
    return predict(await load(), { probes, versions })
  }

  private async load(data: ScopeStore, accepted: AcceptedCall): Promise<CheckInput> {
    const call = await loadCallContext(data, accepted, this.config)
    // A proxy's server, or a gateway's database, may have other files and tables than the repository that it is used in.
    const isApart = isProxyScope(accepted.scope) || isDatabaseScope(accepted.scope)
    const above = isApart ? [] : await scopesAbove(this.context, data.tx, placeOf(accepted))
    const mayBorrow = above.some(isUserScope) ? (scope: string): boolean => mayUseScope(this.context, scope) : undefined
    return { call, candidates: await loadCandidates(data, { above: await data.tx.existing(above), mayBorrow }, call) }
  }

  private async write(data: ScopeStore, accepted: AcceptedCall, decision: HoldDecision): Promise<Advice> {
    const { ledger } = this.context
    const { at, source, call } = accepted
    const { hold, outdated, written } = decision
    for (const finding of outdated) await ledger.append(data, { type: 'probe', at, source, ...finding })
    if (!hold) return PASS
    // Read under the lock: two hooks for one call must give one answer.
    const earlier = await findEarlierAnswer(data, accepted, decision)
    if (stillApplies(earlier, written)) return concealErased(ledger, data, earlier)
    await ledger.append(data, { ...holdEvent(hold, decision), at, source, call })
    return hold
  }

  /** As `write`, for a store that cannot be written. A new hold goes to the spool, where its repeat will find it. */
  private async spoolHold(accepted: AcceptedCall, hold: ActionableAdvice, decision: HoldDecision): Promise<Advice> {
    const { holdKey, written, isShadow } = decision
    const { store, backlog } = this.context
    // The spool is read first, since a report leaves it only once it is in the store.
    const spooled = backlog
      .pendingInSession(accepted)
      .filter((deferred) => deferred.type !== 'turn')
      // No call is the repeat of one that was never held, but the same attempt is logged once.
      .filter((each) => each.type !== 'hold' || !each.shadow || (isShadow && isSameAttempt(accepted, each.call.id)))
    const earlier = await store.readScope(accepted.scope, async (data) => {
      const last = await this.findLastSpooled(data, spooled, holdKey)
      if (!last) return findEarlierAnswer(data, accepted, decision)
      if (last.type === 'hold' && last.written?.state !== written?.written.state) return undefined
      if (last.type === 'hold') return isSameAttempt(accepted, last.call.id) ? hold : PASS
      // A success will retire a failure rule when it arrives. After any other outcome the call is judged afresh.
      return classifyWithoutStore(last) === 'ok' && !written ? PASS : undefined
    })
    if (stillApplies(earlier, written)) return earlier
    try {
      backlog.add({ ...holdEvent(hold, decision), ...accepted })
    } catch (error) {
      // With no trace of the hold, every repeat would be held too. That is right only for a strict hold.
      if (!written?.strict) throw error
    }
    return hold
  }

  /** The newest spooled hold or outcome of the same call by the same agent. A call that was declined did not run. */
  private async findLastSpooled(
    data: ScopeStore,
    spooled: DeferredCall[],
    holdKey: string,
  ): Promise<DeferredCall | undefined> {
    for (const deferred of spooled.toReversed()) {
      if ((await loadCallContext(data, deferred, this.config)).holdKey !== holdKey) continue
      if (deferred.type === 'hold' || classifyWithoutStore(deferred) !== 'declined') return deferred
    }
    return undefined
  }
}

/** Words that are kept elsewhere are not copied here, where forgetting them would not reach. */
function holdEvent(
  { action, ...advice }: ActionableAdvice,
  { written, inherited, isConfirmed, isShadow }: HoldDecision,
): Omit<HoldEvent, 'call'> {
  return {
    type: 'hold',
    advice: written || inherited ? { id: advice.id, message: wordlessHold(advice.id) } : advice,
    ...(written && { written: written.written }),
    ...(inherited && { inherited }),
    ...(isConfirmed && { confirmed: true }),
    ...(isShadow && { shadow: true }),
  }
}

/** For a call that was held and has not run since: the same attempt gets the same hold, and a new one is let through. */
async function findEarlierAnswer(
  data: ScopeStore,
  accepted: AcceptedCall,
  { holdKey, hold, written, isShadow }: HoldDecision,
): Promise<Advice | undefined> {
  const { holds, shadowed } = await loadSession(data, accepted.source, accepted.call.session)
  if (isShadow && shadowed?.some(({ key, callId }) => key === holdKey && isSameAttempt(accepted, callId))) return hold
  const held = holds.findLast(({ key }) => key === holdKey)
  if (!held) return undefined
  const event = (await data.events.get(held.event)) as HoldEvent
  if (event.written?.state !== written?.written.state) return undefined
  if (!isSameAttempt(accepted, held.callId)) return PASS
  return event.advice.message === wordlessHold(event.advice.id)
    ? hold
    : ({ action: 'hold', ...event.advice } as ActionableAdvice)
}

function isSameAttempt({ call }: AcceptedCall, heldId: string | undefined): boolean {
  return call.id !== undefined && call.id === heldId
}

/** Repeating a call does not get it past a strict hold. */
function stillApplies(earlier: Advice | undefined, written: WrittenHold | undefined): earlier is Advice {
  return earlier !== undefined && (earlier.action === 'hold' || !written?.strict)
}
