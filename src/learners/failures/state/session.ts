import type { AcceptedCall } from '../../../events/intake.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { OpenFailure } from '../fix/open-failure.js'

/** A held call that has not run since. A repeat of it is let through. */
export interface Hold {
  /** The agent and the exact call. */
  key: string
  callId?: string
  /** The `seq` of the hold, which has the advice. */
  event: number
}

/** What is followed within one session. */
export interface Session {
  seen: boolean
  /** Where its last command ran. Hosts report no folder for some tools. */
  cwd?: string
  holds: Hold[]
  open: OpenFailure[]
}

export const SESSIONS: Collection<Session> = { name: 'session', empty: () => ({ seen: false, holds: [], open: [] }) }

/** The tops of a scope's known checkouts. */
export const CHECKOUTS: Collection<{ tops: readonly string[] }> = { name: 'checkouts', empty: () => ({ tops: [] }) }

/** An agent that obeys never repeats a held call, so the oldest holds are let go. */
export const MAX_HOLDS = 100
export const MAX_OPEN_FAILURES = 8

/** Each source has sessions of its own, so that none can spend or plant another's pass. */
export function sessionId({ source, call }: Pick<AcceptedCall, 'source' | 'call'>): string {
  return JSON.stringify([source, call.session])
}

export function sessionOf(data: ScopeStore, made: Pick<AcceptedCall, 'source' | 'call'>): Promise<Session> {
  return data.documents.edit(SESSIONS, sessionId(made))
}
