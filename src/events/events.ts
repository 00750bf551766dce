import type { Call, Result } from './call.js'
import type { ControlEvent } from './control-events.js'
import { digest } from './digest.js'
import type { Demand, EnforcementEvent } from './enforcement-events.js'
import type { KnowledgeEvent } from './knowledge-events.js'
import type { ReflexEvent } from './reflex-events.js'

/** The store's owner. */
export const LOCAL_SOURCE = 'local'

/** What every event has. `seq` counts arrivals within a scope; `at` is when the thing happened. */
export interface EventHeader {
  scope: string
  seq: number
  at: string
  source: string
  /** Why nothing new may be learned from it. The gate decides this when the event arrives. */
  barred?: 'untrusted' | 'frozen'
  /** It arrived during a freeze, and stays out even if its source is admitted. */
  whileFrozen?: true
}

/** A call as the ledger keeps it: bounded and redacted. It names no machine if it ran on the store's own. */
export type StoredCall = Omit<Call, 'scope' | 'source' | 'at' | 'shadow'> & {
  /** It was dated in the future, so its event has the time of its arrival. */
  misdated?: true
}

export interface CallEvent {
  type: 'call'
  call: StoredCall
  result: Result
  /** The `seq` of a less complete report of the same call, which this one replaces. */
  amends?: number
  /** The reporter's id for this report, by which a repeated delivery is recognised. */
  delivery?: string
}

export interface HoldEvent {
  type: 'hold'
  call: StoredCall
  /** The rule or lesson that held the call, and its message. */
  advice: { id: string; message: string; fix?: object }
  /** For written rules: all that held it, and a hash of what was owed. A repeat passes only while that is the same. */
  written?: { rules: string[]; state: string; demands?: Demand[] }
  /** For a failure rule: a probe or `inspect` had just found that what the rule rests on is still so. */
  confirmed?: true
  /** For a failure rule of a scope above, whose words are not copied here: hashes of its part and of its fix. */
  inherited?: { culprit: string; fix?: FixMark }
  /** It was only logged: the call ran, and the agent was told nothing. */
  shadow?: true
}

/** A fix without its words: how many there are, and their hash. */
export interface FixMark {
  kind: string
  words: number
  hash: string
}

/** A check of PATH, a file or a table found that what a rule depends on has changed. */
export interface ProbeEvent {
  type: 'probe'
  rule: string
  saw: string
  /** What was missing is there, which retires the rule. Any other change suspends it. */
  found: boolean
}

/** A person's decision about a rule. */
export interface RuleControlEvent {
  type: 'mute' | 'unmute' | 'approve'
  rule: string
}

/** A person has decided that a rule of either kind stays as it is, though it is often overridden. */
export interface KeepEvent {
  type: 'keep'
  rule: string
}

export type EventBody =
  | CallEvent
  | HoldEvent
  | ProbeEvent
  | RuleControlEvent
  | KeepEvent
  | ControlEvent
  | KnowledgeEvent
  | EnforcementEvent
  | ReflexEvent

export type LedgerEvent<Body extends EventBody = EventBody> = EventHeader & Body

/** An event that has not been appended yet. */
export type NewEvent<Body extends EventBody = EventBody> = Pick<EventHeader, 'at' | 'source'> & Body

/** An id for one event, for `why`. It holds a hash of the scope, so that it can be looked up from anywhere. */
export function eventId({ scope, seq }: Pick<EventHeader, 'scope' | 'seq'>): string {
  return `e${digest(scope).slice(0, 6)}-${seq}`
}

/** The `seq` in an event's id, if the event is in this scope. */
export function seqOf(id: string, scope: string): number | undefined {
  const seq = Number(id.split('-')[1])
  return eventId({ scope, seq }) === id ? seq : undefined
}
