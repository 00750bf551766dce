import { CHECKOUTS } from '../../../ledger/checkouts.js'
import type { FollowedHold } from '../../../ledger/holds/outcome.js'
import type { Collection, DeepReadonly } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { OpenFailure } from '../fix/open-failure.js'
import type { OfferedFix } from '../fix/recognise.js'
import type { UncuredError } from '../remedies/uncured.js'

/** What is followed within one session. */
export interface SessionState {
  seen: boolean
  /** Where its last command ran. Hosts report no folder for some tools. */
  cwd?: string
  holds: PendingHold[]
  open: OpenFailure[]
  /** Its failures that steps might yet cure. */
  uncured?: UncuredError[]
  /** Its latest holds by failure rules, for the log. */
  followed?: LearnedHold[]
  /** Its latest calls that shadow mode would have held, for the log. */
  shadowed?: ShadowHold[]
}

/** One rule's part in a hold that was only logged. */
export interface ShadowHold extends FollowedHold, Pick<LearnedHold, 'key' | 'culprit'> {
  callId?: string
}

/** A failure rule's hold, with what it takes to tell what came of it. */
export interface LearnedHold extends FollowedHold {
  /** The agent and the exact call. */
  key: string
  /** For a rule of a scope above, whose failure here would have another id: a hash of its part. */
  culprit?: string
  fix?: OfferedFix
  /** The changes that would remove the cause of the failure, and whether the agent has made one. */
  restsOn: string[]
  hasChanged?: boolean
  /** How many calls have followed, up to `FIX_WITHIN_CALLS`. */
  calls: number
  isConfirmed?: boolean
}

/** A held call that has not run since. A repeat of it is let through. */
interface PendingHold {
  /** The agent and the exact call. */
  key: string
  callId?: string
  /** The `seq` of the hold, which has the advice. */
  event: number
}

export const SESSIONS: Collection<SessionState> = {
  name: 'session',
  empty: () => ({ seen: false, holds: [], open: [] }),
}

/** An agent that obeys never repeats a held call, so the oldest holds are dropped. */
const MAX_HOLDS = 100

export function loadSession(data: ScopeStore, source: string, session: string): Promise<DeepReadonly<SessionState>> {
  return data.documents.get(SESSIONS, sessionId(source, session))
}

export function editSession(data: ScopeStore, source: string, session: string): Promise<SessionState> {
  return data.documents.edit(SESSIONS, sessionId(source, session))
}

export function addHold(session: SessionState, hold: PendingHold): void {
  session.holds = [...session.holds, hold].slice(-MAX_HOLDS)
}

/** An outcome ends the hold on its call, so that the next attempt is judged afresh. */
export function clearHold(session: SessionState, holdKey: string): void {
  session.holds = session.holds.filter(({ key }) => key !== holdKey)
}

/** Keeps where a call ran, for the paths of later calls. */
export async function noteLocation(
  data: ScopeStore,
  session: SessionState,
  { cwd, checkouts }: { cwd?: string; checkouts: readonly string[] },
): Promise<void> {
  if (checkouts !== (await data.documents.get(CHECKOUTS)).tops) (await data.documents.edit(CHECKOUTS)).tops = checkouts
  session.seen = true
  session.cwd = cwd
}

/** Each source has sessions of its own, so that none can add or clear another's holds. */
export function sessionId(source: string, session: string): string {
  return JSON.stringify([source, session])
}
