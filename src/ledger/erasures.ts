import { fingerprint } from '../calls/parse.js'
import type { Call } from '../events/call.js'
import type { ErasureEvent } from '../events/control-events.js'
import { digest } from '../events/digest.js'
import type { LedgerEvent, NewEvent } from '../events/events.js'
import type { AcceptedCall } from '../events/intake.js'
import type { TurnEvent } from '../events/knowledge-events.js'
import { MERGES, scopeNames } from '../store/merges.js'
import type { Collection, Documents } from '../store/tables/documents.js'
import type { ScopeStore } from '../store/transaction.js'

// A log holds more of a session than was ever stored, so the keys of erased events cannot keep all of it out.
// The control scope keeps a hash of each erased call and session, which outlives the scope that they were in.

/** The time of each erasure, by hash. The document with the empty id has the time of the latest. */
export const ERASED: Collection<{ at?: string }> = { name: 'erased', empty: () => ({}) }

export function sessionHash(scope: string, source: string, session: string): string {
  return digest('session', scope, source, session)
}

/** Covers the attempts at a call that were held or refused, which a log has under other ids. */
export function requestHash(
  scope: string,
  source: string,
  call: Pick<Call, 'session' | 'tool' | 'input' | 'fingerprint'>,
): string {
  return digest('request', scope, source, call.session, fingerprint(call))
}

/** Leaves out the session, since a resumed session's log repeats earlier turns under its own name. */
export function turnHash(scope: string, { source, role, at, text }: NewEvent<TurnEvent>): string {
  return digest('turn', scope, source, role, at, text.trim())
}

export async function foldErasure({ documents }: ScopeStore, event: LedgerEvent<ErasureEvent>): Promise<void> {
  for (const hash of ['', ...event.hashes]) {
    const erased = await documents.edit(ERASED, hash)
    // A recovery appends lost erasures after later ones.
    if (event.at > (erased.at ?? '')) erased.at = event.at
  }
}

/** Whether something was erased after it happened. If its time is missing or in the future, any erasure counts. */
export async function wasErased(control: Documents, hash: string, at?: string): Promise<boolean> {
  const time = Date.parse(at ?? '')
  const covers = ({ at: erasedAt }: { at?: string }): boolean =>
    erasedAt !== undefined && !(Date.parse(erasedAt) < time && time <= Date.now())
  return covers(await control.get(ERASED)) && covers(await control.get(ERASED, hash))
}

/** Whether a call, or its session, was erased after it ran. */
export async function wasCallErased(
  control: Documents,
  { scope, source, call }: Pick<AcceptedCall, 'scope' | 'source' | 'call'>,
  at: string | undefined,
): Promise<boolean> {
  const hashesIn = (name: string): string[] => [
    sessionHash(name, source, call.session),
    requestHash(name, source, call),
  ]
  return wasErasedIn(control, scope, hashesIn, at)
}

/** Whether a turn, its session or the call that it refused was erased after it was said. */
export async function wasTurnErased(
  { scope, tx }: ScopeStore,
  turn: NewEvent<TurnEvent>,
  at: string | undefined,
): Promise<boolean> {
  const { source, session, refused } = turn
  const hashesIn = (name: string): string[] => [
    sessionHash(name, source, session),
    turnHash(name, turn),
    ...(refused ? [requestHash(name, source, { session, ...refused })] : []),
  ]
  return wasErasedIn(tx.control, scope, hashesIn, at)
}

/** A hash holds the name that the scope had when the thing was erased, so all its names are tried. */
async function wasErasedIn(
  control: Documents,
  scope: string,
  hashesIn: (name: string) => string[],
  at: string | undefined,
): Promise<boolean> {
  const { merges } = await control.get(MERGES)
  for (const hash of scopeNames(merges, scope).flatMap(hashesIn)) if (await wasErased(control, hash, at)) return true
  return false
}
