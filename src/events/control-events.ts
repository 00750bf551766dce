/** The scope of store-wide events: trust, tokens and settings. No caller can name it, since a scope is never empty. */
export const CONTROL_SCOPE = ''

/** How evidence moves trust, and how much of it admits a source. */
export interface TrustPolicy {
  /** How far good evidence moves the vector towards (1, 0, 0). */
  alpha: number
  /** How far bad evidence moves it towards (0, 1, 0). */
  beta: number
  /** The score from which a source's events are learned from. */
  threshold: number
}

/** Evidence about a source. The event's own source is who gave it. */
export interface TrustEvent {
  type: 'trust'
  subject: string
  good: boolean
  /** The claim that it is about. The owner's report has none. */
  claim?: string
}

/** Each may do all that the one before it may. */
export const ROLES = ['agent', 'reviewer', 'owner'] as const

export type Role = (typeof ROLES)[number]

/** A token has been issued. Only its hash is kept. */
export interface TokenEvent {
  type: 'token'
  id: string
  hash: string
  /** The source of its bearer's events. */
  subject: string
  role: Role
  scopes?: string[]
  /** Without it, a scope that ends in `/*` is a plain name, as it was before there were families. */
  families?: true
  expiresAt?: string
}

/** Calls, sessions or a scope have been erased. The hashes keep them out if a log or a spool brings them again. */
export interface ErasureEvent {
  type: 'erasure'
  hashes: string[]
}

/** The events of the control scope. */
type StoreControlEvent =
  | TrustEvent
  | { type: 'undo-trust'; subject: string; undoes: number }
  | TokenEvent
  | ErasureEvent
  | { type: 'merge'; from: string; into: string }
  | { type: 'revoke'; id: string }
  | { type: 'freeze' | 'resume' }
  | { type: 'policy'; policy: TrustPolicy }
  | { type: 'retention'; days: number | null }

/** The events after one `seq`, up to and including another. */
export interface SeqRange {
  after: number
  until: number
}

/**
 * Events that decide which of a scope's earlier events count. An action on several scopes has the same `id` in each.
 * One that a merge has moved is only about the events of its own former ledger, which come `after` a `seq`.
 */
export type MaskEvent =
  | { type: 'checkpoint'; id: string; name: string; wholeStore: boolean; after?: number }
  | { type: 'rollback'; id: string; checkpoint: string; to: number; keeps?: SeqRange[] }
  | { type: 'undo-rollback'; rollback: number }
  | { type: 'withdraw' | 'admit'; subject: string; after?: number }

/** The state of these idle sessions is dropped. A session that continues later starts afresh. */
export interface ExpireEvent {
  type: 'expire'
  sessions: [source: string, session: string][]
}

/** What is left of an event that was forgotten, or lost to damage. Its key stays, so that a log cannot bring it back. */
interface ErasedEvent {
  type: 'erased'
}

export type ControlEvent = StoreControlEvent | MaskEvent | ExpireEvent | ErasedEvent
