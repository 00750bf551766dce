import { fingerprint } from '../calls/parse.js'
import { type Call, isUniqueId, type Result } from '../events/call.js'
import { digest } from '../events/digest.js'
import type { CallEvent, LedgerEvent } from '../events/events.js'
import type { AcceptedCall } from '../events/intake.js'
import type { ScopeStore, Transaction } from '../store/transaction.js'
import { findDelivered } from './deliveries.js'
import { wasCallErased } from './erasures.js'
import type { Appended, Ledger } from './ledger.js'
import { loadMask } from './rebuild/mask.js'
import { wasFrozenAt } from './trust/gate.js'

/** One report of a call. A hook and a transcript may each make one. */
export interface CallReport extends AcceptedCall {
  result: Result
  /** For a call from a log: how many earlier calls of that log had the same id and input. */
  occurrence?: number
  /** Names this report, so that it counts once however often it is delivered. */
  delivery?: string
  /** When a delivered report was made, if that is not its call's time. It may have waited in a spool since. */
  madeAt?: string
}

/** A call that is `known` is not folded again, and so has no `results`. */
interface AppendedCall extends Appended<CallEvent> {
  /** The same for every report of the call. */
  key: string
  novelty: 'new' | 'amended' | 'known'
}

/** A hook fires as its call ends, and a log dates the call by its start. */
export const SAME_CALL_WITHIN_MS = 60 * 60_000

/** Puts a call in the ledger unless it is there already; a more complete report amends the earlier one. */
export async function appendDeduplicated(ledger: Ledger, data: ScopeStore, report: CallReport): Promise<AppendedCall> {
  const { call, result, at, source, delivery } = report
  const request = fingerprint(call)
  // Keys include the source, so that one source cannot amend or pre-empt another's report.
  const keyWithoutId = digest(source, call.session, request)
  const key = call.id ? callKey(source, call, request, report.occurrence) : keyWithoutId
  // What was reported during a freeze stays out, however late it arrives.
  const isFrozen = delivery !== undefined && (await wasFrozenAt(data.tx.control, report.madeAt ?? at))
  const bar = isFrozen ? ({ barred: 'frozen', whileFrozen: true } as const) : undefined
  const append = async (amends?: LedgerEvent): Promise<Appended<CallEvent>> => {
    const kept = delivery === undefined ? { call, result } : await withoutForgottenSince(ledger, data, report)
    const event = { at: amends?.at ?? at, source, ...kept, amends: amends?.seq, delivery, ...bar }
    return ledger.append(data, { type: 'call', ...event }, key)
  }
  const known = (event: LedgerEvent<CallEvent>): AppendedCall => ({ event, results: [], key, novelty: 'known' })

  const delivered = delivery && (await findDelivered(data, source, delivery))
  if (delivered) return known({ ...delivered, type: 'call', call, result })
  // A report may have waited in a spool while its session was erased.
  if (delivery && (await wasCallErased(data.tx.control, report, at)))
    return known({ scope: data.scope, seq: 0, at, source, type: 'call', call, result })
  const copy = call.id ? await findCopy(data, report, key, keyWithoutId) : undefined
  if (!copy) return { ...(await append()), key, novelty: 'new' }
  // What was forgotten, barred or rolled back stays out, whoever brings a better copy.
  if (copy.type !== 'call') return known({ ...copy, type: 'call', call, result })
  if (!(await isBetterCopy(data, result, copy))) {
    if (!copy.call.id) await data.events.setKey(copy.seq, key)
    return known(copy)
  }
  await data.events.setKey(copy.seq, null)
  return { ...(await append(copy)), key, novelty: 'amended' }
}

/** A report may have waited in a spool, here or on a client, while words in it were forgotten. */
async function withoutForgottenSince(
  ledger: Ledger,
  data: ScopeStore,
  { call, result, at, madeAt = at }: CallReport,
): Promise<Pick<CallReport, 'call' | 'result'>> {
  return {
    call: { ...call, input: await ledger.eraseForgotten(data, call.input, madeAt) },
    result: { ...result, output: await ledger.eraseForgotten(data, result.output, madeAt) },
  }
}

/** The same for every copy of a call that has an id. Ids alone are not keys: some logs reuse them. */
export function callKey(
  owner: string,
  { id = '', session }: Pick<Call, 'id' | 'session'>,
  request: string,
  occurrence = 0,
): string {
  return digest(owner, isUniqueId(id) ? '' : session, id, request, occurrence)
}

/** For a log that names no folder: the scope that has this call from another log. Only a unique id can show that. */
export async function scopeWithCopy(
  tx: Transaction,
  { call, source, occurrence }: CallReport,
  scopes: string[],
): Promise<string | undefined> {
  if (!isUniqueId(call.id ?? '')) return undefined
  const key = callKey(source, call, fingerprint(call), occurrence)
  for (const scope of scopes) if ((await (await tx.scope(scope)).events.withKey(key)).length > 0) return scope
  return undefined
}

async function findCopy(
  data: ScopeStore,
  report: CallReport,
  key: string,
  keyWithoutId: string,
): Promise<LedgerEvent | undefined> {
  if (report.occurrence === undefined) {
    const latest = (await data.events.withKey(key)).at(-1)
    return latest && !isAnotherCall(latest, report.result) ? latest : undefined
  }
  const [copies, unclaimed] = await data.events.withKeys(key, keyWithoutId)
  if (copies.length > 0) return copies[0]
  // Some hosts give their hooks no ids: the log's call is the oldest such report that no other has claimed.
  return unclaimed.find(({ at }) => Math.abs(Date.parse(at) - Date.parse(report.at)) < SAME_CALL_WITHIN_MS)
}

/** Two certain reports with opposite outcomes are two calls, for which a live caller has reused an id. */
export function isAnotherCall(copy: LedgerEvent, result: Result): boolean {
  if (copy.type !== 'call' || copy.result.ok === result.ok) return false
  const isCertain = ({ inferred, declined }: Result): boolean => !inferred && !declined
  const addsExitCode = copy.result.ok && copy.result.exitCode === undefined && result.exitCode !== undefined
  return isCertain(copy.result) && isCertain(result) && !addsExitCode
}

/** Whether a result is to amend a stored call: it is more complete, and the call counts. */
export async function isBetterCopy(data: ScopeStore, result: Result, copy: LedgerEvent<CallEvent>): Promise<boolean> {
  if (completeness(result) <= completeness(copy.result)) return false
  const seen = (await loadMask(data))(copy)
  return seen !== undefined && !seen.barred
}

/** Ranks the reports of one call. A certain report beats an inferred one, and then output and codes count. */
function completeness({ inferred, declined, output, exitCode, code }: Result): number {
  const certainty = inferred ? (declined ? 0 : 4) : declined ? 12 : 8
  return certainty + (output ? 2 : 0) + (exitCode !== undefined || code ? 1 : 0)
}
