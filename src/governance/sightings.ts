import { fingerprint } from '../calls/parse.js'
import { type Call, isUniqueId, type Result } from '../ledger/call.js'
import { digest } from '../ledger/digest.js'
import type { CallEvent, LedgerEvent } from '../ledger/events.js'
import type { AcceptedCall } from '../ledger/intake.js'
import type { ScopeData } from '../store/scope-data.js'
import type { Journal } from './journal.js'

/** One report of a call. A hook and a transcript may each make one. */
export interface Sighting extends AcceptedCall {
  result: Result
  /** For a call from a log: how many earlier calls of that log had the same id and input. */
  occurrence?: number
}

export interface Filed {
  event: LedgerEvent<CallEvent>
  /** The same for every sighting of the call. */
  key: string
  novelty: 'new' | 'amended' | 'known'
}

/** A hook fires as its call ends, and a log dates the call by its start. */
const SAME_CALL_WITHIN_MS = 60 * 60_000

/** Puts a call in the ledger unless it is there already; a richer copy amends the poorer. */
export async function fileSighting(journal: Journal, data: ScopeData, sighting: Sighting): Promise<Filed> {
  const { call, result, at, source } = sighting
  const request = fingerprint(call)
  // Keys include the source, so that one source cannot amend or pre-empt another's report.
  const anonymousKey = digest(source, call.session, request)
  const key = call.id ? callKey(source, call, request, sighting.occurrence) : anonymousKey
  const append = (amends?: LedgerEvent): Promise<LedgerEvent<CallEvent>> =>
    journal.append(data, { type: 'call', at: amends?.at ?? at, source, call, result, amends: amends?.seq }, key)

  const copy = call.id ? await findCopy(data, sighting, key, anonymousKey) : undefined
  if (!copy) return { event: await append(), key, novelty: 'new' }
  if (richness(result) <= richness(copy.result)) {
    if (!copy.call.id) await data.events.setKey(copy.seq, key)
    return { event: copy, key, novelty: 'known' }
  }
  await data.events.setKey(copy.seq, null)
  return { event: await append(copy), key, novelty: 'amended' }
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

async function findCopy(
  data: ScopeData,
  sighting: Sighting,
  key: string,
  anonymousKey: string,
): Promise<LedgerEvent<CallEvent> | undefined> {
  const copies = (await data.events.withKey(key)) as LedgerEvent<CallEvent>[]
  const fromLog = sighting.occurrence !== undefined
  // A live caller that reuses an id shows it by reporting another outcome just as surely.
  if (!fromLog)
    return copies.findLast(
      ({ result }) => result.ok === sighting.result.ok || richness(result) !== richness(sighting.result),
    )
  if (copies.length > 0) return copies[0]
  // Some hosts give their hooks no ids: the log's call is the oldest such report that no other has claimed.
  const unclaimed = (await data.events.withKey(anonymousKey)) as LedgerEvent<CallEvent>[]
  return unclaimed.find(({ at }) => Math.abs(Date.parse(at) - Date.parse(sighting.at)) < SAME_CALL_WITHIN_MS)
}

function richness({ inferred, declined, output, exitCode, code }: Result): number {
  return (inferred ? 0 : 8) + (declined ? 4 : 0) + (output ? 2 : 0) + (exitCode !== undefined || code ? 1 : 0)
}
