// After a call has run: appends it to the ledger, which runs `fold.ts`, and answers from what the fold worked out.

import { digest } from '../../events/digest.js'
import type { EventHeader, HoldEvent } from '../../events/events.js'
import type { AcceptedCall } from '../../events/intake.js'
import type { MemoryContext } from '../../ledger/context.js'
import { appendDeduplicated, type CallReport } from '../../ledger/deduplicate.js'
import { wasCallErased } from '../../ledger/erasures.js'
import type { FoldResult, Ledger } from '../../ledger/ledger.js'
import { createConcealer } from '../../ledger/rebuild/request.js'
import { FORGOTTEN_RULES } from '../../store/kept-collections.js'
import { scopeNames } from '../../store/merges.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type Advice, PASS } from './advice.js'
import { type AnalysedCall, loadAnalysedCall } from './analyse.js'
import type { VerdictClass } from './classify/causes.js'
import { classifyWithoutStore } from './classify/classify.js'
import type { LearnerConfig } from './features.js'
import { isCallFoldResult } from './fold.js'
import { findNote } from './note.js'
import { ruleId } from './rules/rule.js'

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

export interface RecordOptions {
  /** Names this report, so that sending it again counts once. */
  delivery?: string
}

/** Also gives what the folds made of the call, which is nothing if it was known or has been spooled. */
export async function record(
  { ledger, backlog }: MemoryContext,
  report: CallReport,
  config: LearnerConfig,
): Promise<{ recorded: Recorded; results: FoldResult[] }> {
  const written = await backlog.writeOrSpool(report, async (tx) => {
    const data = await tx.scope(report.scope)
    const { call, results } = await appendOutcome(ledger, data, report, config)
    const { barred } = call.event
    const recorded: Recorded = {
      verdict: { class: call.classification.class },
      advice: await concealErased(ledger, data, await findNote(data, call)),
      admitted: !barred,
      ...(barred && { reason: barred }),
    }
    return { recorded, results }
  })
  return written ?? { recorded: { verdict: { class: classifyWithoutStore(report) }, advice: PASS }, results: [] }
}

/** Appends an outcome, unless it waited in a spool and would bring back a rule that was forgotten meanwhile. */
export async function appendOutcome(
  ledger: Ledger,
  data: ScopeStore,
  report: CallReport,
  config: LearnerConfig,
): Promise<{ call: AnalysedCall; results: FoldResult[] }> {
  const forgotten = report.delivery === undefined ? [] : await findForgottenSince(data, report.madeAt ?? report.at)
  if (forgotten.length > 0) {
    const call = await loadAnalysedCall(data, { ...report, type: 'call', seq: 0 }, config)
    const { target, machine } = call
    // The id of a rule holds the name that its scope had when it was forgotten.
    const names = scopeNames(await data.tx.merges(), data.scope)
    if (target && names.some((name) => forgotten.includes(digest(ruleId(name, target.subject, machine, target.role)))))
      return { call, results: [] }
  }
  const { event, results } = await appendDeduplicated(ledger, data, report)
  // A call that the ledger has already is not folded again.
  return { call: results.find(isCallFoldResult)?.call ?? (await loadAnalysedCall(data, event, config)), results }
}

/** Appends a hold from the spool, once, unless its call or its rule was forgotten meanwhile. */
export async function appendSpooledHold(
  ledger: Ledger,
  data: ScopeStore,
  hold: AcceptedCall & HoldEvent & { delivery: string; madeAt: string },
): Promise<void> {
  const { at, source, call, advice, written, inherited, confirmed, shadow, delivery, madeAt } = hold
  const key = digest('hold', delivery)
  if ((await data.events.withKey(key)).length > 0 || (await wasCallErased(data.tx.control, hold, at))) return
  if ((await findForgottenSince(data, madeAt)).includes(digest(advice.id))) return
  const body = { call, advice, written, inherited, confirmed, shadow }
  await ledger.append<HoldEvent>(data, { type: 'hold', at, source, ...body }, key)
}

/** Blanks words that are being erased. The store does that for a read, but not inside a write. */
export async function concealErased(ledger: Ledger, data: ScopeStore, advice: Advice): Promise<Advice> {
  if (advice.action === 'pass') return advice
  return createConcealer(ledger.erasers)(advice, (await data.state()).pending?.erasures ?? []) as Advice
}

/** The digests of the ids of rules that were forgotten after a time. */
async function findForgottenSince(data: ScopeStore, time: string): Promise<string[]> {
  return Object.entries(await data.documents.get(FORGOTTEN_RULES)).flatMap(([hash, at]) => (at > time ? hash : []))
}
