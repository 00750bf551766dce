// Before a call runs: loads the rules that match it, lets `predict` decide, and writes the hold.

import type { ResourceVersions } from '../../events/call.js'
import { StoreError } from '../../events/errors.js'
import type { HoldEvent } from '../../events/events.js'
import { type AcceptedCall, acceptVersions, latestPlausibleTime } from '../../events/intake.js'
import { isThisMachine } from '../../events/machine.js'
import type { DeferredCall } from '../../ledger/backlog.js'
import type { MemoryContext, Policy } from '../../ledger/context.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type ActionableAdvice, type Advice, PASS } from './advice.js'
import { loadCallContext } from './analyse.js'
import { classifyWithoutStore } from './classify/classify.js'
import type { LearnerConfig } from './features.js'
import { type Candidate, type CheckInput, type HoldDecision, predict, probeRequests } from './predict.js'
import { type ProbeRequest, type ProbeResult, probeHere } from './probe.js'
import { concealErased } from './record.js'
import { KIND_RECORDS, predictsFailure } from './rules/confidence.js'
import { loadUntestedHolds } from './rules/retest.js'
import { lookupKeys, matchRule } from './rules/rule.js'
import { findUsableFix, storedRules } from './rules/storage.js'
import { loadSession } from './state/session.js'

export interface CheckOptions {
  /** Looks up the present state of things that a rule depends on. It is asked only before a hold. */
  inspect?(names: string[]): Promise<ResourceVersions>
  /** Looks for programs and paths on the call's machine, where the memory cannot. It is asked only if a rule applies. */
  look?(requests: ProbeRequest[]): Promise<ProbeResult[]>
}

/** Answers `check` and `preview` for one memory. */
export class Checker {
  constructor(
    private readonly context: MemoryContext,
    private readonly config: LearnerConfig,
    private readonly policy: Policy,
  ) {}

  async preview(accepted: AcceptedCall, options?: CheckOptions): Promise<Advice> {
    return (await this.predictWithProbes(accepted, options)).hold ?? PASS
  }

  async check(accepted: AcceptedCall, options?: CheckOptions): Promise<Advice> {
    const decision = await this.predictWithProbes(accepted, options)
    const { hold, outdated } = decision
    if (!hold && outdated.length === 0) return PASS
    const { backlog } = this.context
    const answer = await backlog
      .tryWrite(accepted.scope, async (tx) => this.write(await tx.scope(accepted.scope), accepted, decision))
      .catch((error: unknown) => (error instanceof StoreError ? backlog.reportOnce(error) : Promise.reject(error)))
    // What a probe found needs no spool: the next check finds it again.
    return answer ?? (hold ? this.spoolHold(accepted, hold, decision) : PASS)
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
    const violation = await this.policy(data, call.parsed, accepted)
    const candidates: Candidate[] = []
    for (const rule of violation ? [] : await storedRules(data).about(lookupKeys(call.parsed))) {
      const match = matchRule(rule, call).find((each) => predictsFailure(each, call))
      // No success can retire a rule that is dated in the future, so it holds nothing until its events are redated.
      if (!match || rule.muted || rule.last.at > latestPlausibleTime()) continue
      // The fix for a missing folder is no fix for a file inside it.
      const fix = match.part.implied ? undefined : await findUsableFix(data, rule, match.step)
      candidates.push({ ...match, fix, untested: await loadUntestedHolds(data, rule, call.source) })
    }
    return { call, violation, candidates, kinds: candidates.length > 0 ? await data.documents.get(KIND_RECORDS) : {} }
  }

  private async write(data: ScopeStore, accepted: AcceptedCall, decision: HoldDecision): Promise<Advice> {
    const { ledger } = this.context
    const { at, source, call } = accepted
    const { hold, outdated, strict, holdKey } = decision
    for (const finding of outdated) await ledger.append(data, { type: 'probe', at, source, ...finding })
    if (!hold) return PASS
    // Read under the lock: two hooks for one call must give one answer.
    const earlier = await findEarlierAnswer(data, accepted, holdKey)
    if (stillApplies(earlier, strict)) return concealErased(ledger, data, earlier)
    const { action, ...advice } = hold
    await ledger.append(data, { type: 'hold', at, source, call, advice })
    return hold
  }

  /** As `write`, for a store that cannot be written. A new hold goes to the spool, where its repeat will find it. */
  private async spoolHold(
    accepted: AcceptedCall,
    hold: ActionableAdvice,
    { holdKey, strict }: HoldDecision,
  ): Promise<Advice> {
    const { store, backlog } = this.context
    // The spool is read first, since a report leaves it only once it is in the store.
    const spooled = backlog.pendingInSession(accepted)
    const earlier = await store.readScope(accepted.scope, async (data) => {
      const last = await this.findLastSpooled(data, spooled, holdKey)
      if (!last) return findEarlierAnswer(data, accepted, holdKey)
      if (last.type === 'hold') return isSameAttempt(accepted, last.call.id) ? hold : PASS
      // A success will retire the rule when it arrives. After any other outcome the call is judged afresh.
      return classifyWithoutStore(last) === 'ok' && (await storedRules(data).get(hold.id)) ? PASS : undefined
    })
    if (stillApplies(earlier, strict)) return earlier
    const { action, ...advice } = hold
    try {
      backlog.add({ type: 'hold', ...accepted, advice })
    } catch (error) {
      // With no trace of the hold, every repeat would be held too. That is right only for a strict hold.
      if (!strict) throw error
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

/** For a call that was held and has not run since: the same attempt gets the same hold, and a new one is let through. */
async function findEarlierAnswer(
  data: ScopeStore,
  accepted: AcceptedCall,
  holdKey: string,
): Promise<Advice | undefined> {
  const { holds } = await loadSession(data, accepted.source, accepted.call.session)
  const held = holds.findLast(({ key }) => key === holdKey)
  if (!held) return undefined
  if (!isSameAttempt(accepted, held.callId)) return PASS
  const { advice } = (await data.events.get(held.event)) as HoldEvent
  return { action: 'hold', ...advice } as ActionableAdvice
}

function isSameAttempt({ call }: AcceptedCall, heldId: string | undefined): boolean {
  return call.id !== undefined && call.id === heldId
}

/** Repeating a call does not get it past a strict hold. */
function stillApplies(earlier: Advice | undefined, strict: boolean | undefined): earlier is Advice {
  return earlier !== undefined && (earlier.action === 'hold' || !strict)
}
