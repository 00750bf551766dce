// How each event changes what the failure learner keeps. Every step here loads what it needs, has a pure function in
// `learn.ts` or `fix/find.ts` decide, and writes the result. A rebuild runs the same steps over the whole ledger.

import type { HoldEvent, LedgerEvent, ProbeEvent, RuleControlEvent } from '../../events/events.js'
import { logHold, MAX_FOLLOWED, saveOutcomes } from '../../ledger/holds/outcome.js'
import type { Fold, FoldResult, TrustEvidence } from '../../ledger/ledger.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type AnalysedCall, loadAnalysedCall, loadCallContext, lookalikeTarget, outcomeOf } from './analyse.js'
import type { LearnerConfig } from './features.js'
import { followOpenFailures } from './fix/find.js'
import { afterNewHold, afterNextCall, followHold } from './hold-outcome.js'
import { applyLaterCalls } from './later-calls.js'
import { applyFixEvidence, applyRuleEvent, changesMade, learnFromCall, type TargetState } from './learn.js'
import { loadRemedy, updateRemedies } from './remedies/fold.js'
import { updateKindCounts } from './rules/confidence.js'
import { countInheritedHold, noteInheritedUse, overrule, resetInheritedHolds } from './rules/inherited.js'
import { countUntestedHold, resetUntestedHolds } from './rules/retest.js'
import { lookupKeys, type Rule, withoutEvent, withUse } from './rules/rule.js'
import { saveRule, storedRules } from './rules/storage.js'
import { foldShadowHold, followShadowHolds } from './shadow-holds.js'
import { hasAccepted, noteInputs } from './state/known-inputs.js'
import { hasExisted, notePaths } from './state/known-paths.js'
import { noteMissing, noteSchema } from './state/known-schema.js'
import { addHold, clearHold, editSession, noteLocation, type SessionState } from './state/session.js'
import { noteOrder } from './state/session-order.js'
import { countOne, countVerdict, TALLY } from './state/tally.js'

/** What folding a call gives back to whoever appended it. */
interface CallFoldResult extends FoldResult {
  call: AnalysedCall
}

export function foldFailures(config: LearnerConfig): Fold {
  return async (data, event): Promise<CallFoldResult | undefined> => {
    switch (event.type) {
      case 'call': {
        const call = await loadAnalysedCall(data, event, config)
        return { call, outcome: outcomeOf(call), trustEvidence: await foldCall(data, call) }
      }
      case 'hold':
        await foldHold(data, event, config)
        break
      case 'finish':
        if (event.rules.length > 0 && !event.shadow) await countOne(data, event.at, 'holds')
        break
      case 'compaction':
        ;(await editSession(data, event.source, event.session)).holds = []
        break
      case 'probe':
      case 'mute':
      case 'unmute':
      case 'approve':
        await foldRuleEvent(data, event)
    }
    return undefined
  }
}

export function isCallFoldResult(result: FoldResult): result is CallFoldResult {
  return 'call' in result
}

async function foldCall(data: ScopeStore, call: AnalysedCall): Promise<TrustEvidence[]> {
  const { event, classification } = call
  const ran = classification.class !== 'declined'
  if (event.amends !== undefined && (event.barred || !(await revertAmended(data, call)))) {
    // It teaches nothing new, but a hold that arrived after the first report has yet to see the call.
    if (ran) await followHolds(data, await editSession(data, call.source, call.session), call, event.amends)
    return []
  }
  const session = await editSession(data, call.source, call.session)
  if (ran) clearHold(session, call.holdKey)
  if (ran) await followHolds(data, session, call)
  if (event.barred === 'untrusted') return []

  const tally = await data.documents.edit(TALLY)
  if (!session.seen) tally.sessions++
  await noteLocation(data, session, call)
  await countVerdict(data, call.at, classification.class, 1)
  if (!ran) return []
  if (call.at > tally.latestAt) tally.latestAt = call.at

  // While learning is frozen, a call may still retire a rule, but it teaches nothing new.
  if (event.barred) return updateRules(data, { ...call, target: undefined })
  await notePaths(data, classification.proven)
  if (call.parsed.family !== 'file') await noteInputs(data, classification.proven)
  await noteSchema(data, classification.proven)
  if (call.target && classification.class === 'missing')
    await noteMissing(data, call.target.subject.part, call.target.failure.error)
  await noteOrder(data, event, call.parsed, classification.proven)
  const trustEvidence = await updateRules(data, call)
  await updateFixes(data, session, call)
  await updateRemedies(data, session, call)
  return trustEvidence
}

async function updateRules(data: ScopeStore, call: AnalysedCall): Promise<TrustEvidence[]> {
  const rules = await loadAffectedRules(data, call)
  const known = await loadTargetState(data, call)

  const updates = learnFromCall(rules, call, known)
  const failed = call.target && updates.at(-1)?.rule
  const general = known.rule ? undefined : lookalikeTarget(call)
  if (general)
    updates.unshift(
      ...learnFromCall([], { ...call, target: general }, { rule: await storedRules(data).get(general.id) }),
    )
  const isLate = failed?.last.at === call.at && call.at < (await data.documents.get(TALLY)).latestAt
  // A failure from last month's log must not leave a rule against what worked yesterday.
  if (isLate) updates.push(...(await applyLaterCalls(data, failed, call.event.seq - 1, call.config)))

  for (const { rule, observation } of updates) {
    await saveRule(data, rule)
    await updateKindCounts(data, observation, 1)
  }
  if (known.rule) await countOne(data, call.at, 'repeats')
  return updates.flatMap(({ trustEvidence }) => trustEvidence)
}

/** The rules that are about one of a call's parts, or that depend on something that it changed. */
async function loadAffectedRules(data: ScopeStore, call: AnalysedCall): Promise<Rule[]> {
  const changes = changesMade(call)
  const about = await storedRules(data).about([...lookupKeys(call.parsed), ...changes])
  const dependent = await storedRules(data).invalidatedBy(changes)
  return [...new Map([...about, ...dependent].map((rule) => [rule.id, rule])).values()]
}

async function loadTargetState(data: ScopeStore, { parsed, target }: AnalysedCall): Promise<TargetState> {
  if (!target) return {}
  return {
    rule: await storedRules(data).get(target.id),
    pathExisted: await hasExisted(data, target.subject.part),
    inputAccepted: parsed.family === 'json' && (await hasAccepted(data, target.subject)),
  }
}

async function updateFixes(data: ScopeStore, session: SessionState, call: AnalysedCall): Promise<void> {
  const { open, evidence } = followOpenFailures(session.open, call)
  session.open = open
  for (const each of evidence) {
    const rule = await storedRules(data).get(each.rule)
    if (rule) await saveRule(data, applyFixEvidence(rule, each))
  }
}

/** Undoes what the earlier copies of a call taught. Returns false, and undoes nothing, if the new copy agrees. */
async function revertAmended(data: ScopeStore, call: AnalysedCall): Promise<boolean> {
  const copies: AnalysedCall[] = []
  for (let seq = call.event.amends; seq !== undefined; seq = copies.at(-1)?.event.amends) {
    const event = await data.events.get(seq)
    if (event?.type !== 'call') return false
    copies.push(await loadAnalysedCall(data, event, call.config))
  }
  const [previous = call] = copies
  if (previous.classification.class === call.classification.class && previous.target?.id === call.target?.id)
    return false
  await countVerdict(data, previous.at, previous.classification.class, -1)
  // Every copy is undone, since one that agreed with the copy before it left the evidence under that one.
  for (const copy of copies) {
    const remedy = await loadRemedy(data, copy)
    for (const affected of [...(await loadAffectedRules(data, copy)), ...(remedy ? [remedy] : [])]) {
      const { rule, removed } = withoutEvent(affected, copy.event.seq)
      for (const observation of removed) await updateKindCounts(data, observation, -1)
      if (rule.failures === 0) await storedRules(data).delete(rule.id)
      else if (removed.length > 0) await saveRule(data, rule)
    }
  }
  return true
}

async function foldHold(data: ScopeStore, event: LedgerEvent<HoldEvent>, config: LearnerConfig): Promise<void> {
  const { at, source, call, seq, advice } = event
  const context = await loadCallContext(data, event, config)
  const session = await editSession(data, source, call.session)
  if (event.shadow) return foldShadowHold(data, session, event, context.holdKey)
  addHold(session, { key: context.holdKey, callId: call.id, event: seq })
  await countOne(data, at, 'holds')
  if (event.written) return
  const rule = await storedRules(data).get(advice.id)
  if (rule) await countUntestedHold(data, rule, source, at)
  else await countInheritedHold(data, advice.id, source, at)

  await logHold(data, event, call.session, [advice.id])
  const { followed = [] } = session
  const earlier = await saveOutcomes(
    data,
    followed,
    followed.map((hold) => afterNewHold(hold, context.holdKey)),
  )
  session.followed = [...earlier, followHold(event, context, rule)].slice(-MAX_FOLLOWED)
}

/**
 * Notes what the call shows of the session's holds, or of those after a `seq`. One that was confirmed and is heeded counts
 * as its rule's use.
 */
async function followHolds(data: ScopeStore, session: SessionState, call: AnalysedCall, after = 0): Promise<void> {
  await followShadowHolds(data, session, call)
  const { followed: before } = session
  if (!before) return
  session.followed = await saveOutcomes(
    data,
    before,
    before.map((hold) => (hold.event > after ? afterNextCall(hold, call) : hold)),
  )
  // The look-up is the caller's own word, so it counts only if the gate lets that caller's calls in.
  if (call.event.barred) return
  for (const [index, { rule: id, at, outcome, isConfirmed }] of session.followed.entries()) {
    const isHeeded = outcome.kind === 'obeyed' || outcome.kind === 'diverted'
    if (!isConfirmed || !isHeeded || before[index]?.outcome.kind !== 'pending') continue
    const rule = await storedRules(data).get(id)
    await (rule ? saveRule(data, withUse(rule, at)) : noteInheritedUse(data, id, at))
  }
}

async function foldRuleEvent(data: ScopeStore, event: LedgerEvent<ProbeEvent | RuleControlEvent>): Promise<void> {
  const rule = await storedRules(data).get(event.rule)
  if (!rule) return event.type === 'probe' ? foldInheritedProbe(data, event) : undefined
  if (event.type === 'probe') await resetUntestedHolds(data, rule, event.source)
  if (event.barred !== 'untrusted') await saveRule(data, applyRuleEvent(rule, event))
}

async function foldInheritedProbe(
  data: ScopeStore,
  { rule, source, at, barred }: LedgerEvent<ProbeEvent>,
): Promise<void> {
  await resetInheritedHolds(data, rule, source)
  if (barred !== 'untrusted') await overrule(data, rule, at)
}
