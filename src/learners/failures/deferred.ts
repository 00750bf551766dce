import { parseCall } from '../../calls/parse.js'
import type { Result } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import type { CallEvent, HoldEvent, LedgerEvent, StoredCall } from '../../events/events.js'
import type { AcceptedCall } from '../../events/intake.js'
import type { DeferredCall } from '../../ledger/backlog.js'
import { appendDeduplicated, type CallReport } from '../../ledger/deduplicate.js'
import { wasCallErased } from '../../ledger/erasures.js'
import type { Ledger } from '../../ledger/ledger.js'
import { FORGOTTEN_RULES } from '../../store/upkeep-shelves.js'
import { assess } from './analyse.js'
import type { VerdictClass } from './causes.js'
import { classify } from './classify/classify.js'
import type { Bench } from './learn.js'
import { situationOf } from './situation.js'

// Holds and outcomes that may reach the store late, by way of a spool.

/** Files an outcome, unless it is a late one that would bring back a rule that has been forgotten since. */
export async function fileOutcome(ledger: Ledger, bench: Bench, report: CallReport): Promise<LedgerEvent<CallEvent>> {
  const { delivery, at, madeAt = at } = report
  const forgotten = delivery === undefined ? [] : await forgottenSince(bench, madeAt)
  if (forgotten.length > 0) {
    const unfiled = { ...report, type: 'call', seq: 0 } as const
    if (forgotten.includes(digest((await assess(bench, unfiled)).lesson?.rule))) return unfiled
  }
  return (await appendDeduplicated(ledger, bench.data, report)).event
}

/** Files a hold from the spool, once. */
export async function fileHold(
  ledger: Ledger,
  bench: Bench,
  hold: AcceptedCall & HoldEvent & { delivery: string; madeAt: string },
): Promise<void> {
  const { data } = bench
  const { at, source, call, advice, delivery, madeAt } = hold
  const key = digest('hold', delivery)
  if ((await data.events.withKey(key)).length > 0 || (await wasCallErased(data.tx.control, hold, at))) return
  if ((await forgottenSince(bench, madeAt)).includes(digest(advice.id))) return
  await ledger.append<HoldEvent>(data, { type: 'hold', at, source, call, advice }, key)
}

async function forgottenSince({ data }: Bench, time: string): Promise<string[]> {
  return Object.entries(await data.documents.get(FORGOTTEN_RULES)).flatMap(([hash, at]) => (at > time ? hash : []))
}

/** The newest deferred hold or outcome of the same call by the same agent. A call that was declined did not run. */
export async function lastDeferred(
  bench: Bench,
  pending: DeferredCall[],
  holdKey: string,
): Promise<DeferredCall | undefined> {
  for (const deferred of pending.toReversed()) {
    if ((await situationOf(bench, deferred)).holdKey !== holdKey) continue
    if (deferred.type === 'hold' || verdictWithoutStore(deferred) !== 'declined') return deferred
  }
  return undefined
}

export function verdictWithoutStore({ call, result }: { call: StoredCall; result: Result }): VerdictClass {
  return classify(parseCall(call, { cwd: call.cwd, checkouts: call.checkout ? [call.checkout] : [] }), result).class
}
