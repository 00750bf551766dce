import type { Call, Result } from './call.js'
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
  /** Why nothing new may be compiled from it. Settled as it arrives. */
  barred?: 'untrusted' | 'frozen'
}

/** A call as the ledger keeps it: bounded and redacted. */
export interface StoredCall extends Omit<Call, 'scope' | 'source' | 'at'> {
  /** The top of the checkout that held `cwd`, when the disk was asked. */
  checkout?: string
}

export interface CallEvent {
  type: 'call'
  call: StoredCall
  result: Result
  /** The `seq` of a poorer copy of the same call, which this one replaces. */
  amends?: number
}

export interface HoldEvent {
  type: 'hold'
  call: StoredCall
  /** The rule or lesson that spoke, and what it said. */
  advice: { id: string; message: string; fix?: object }
}

/** A look at the machine found that a rule's premise is gone. */
export interface ProbeEvent {
  type: 'probe'
  rule: string
  saw: string
}

/** The owner's word on a rule. */
export interface RuleControlEvent {
  type: 'mute' | 'unmute' | 'approve'
  rule: string
}

export type EventBody = CallEvent | HoldEvent | ProbeEvent | RuleControlEvent | KnowledgeEvent | ReflexEvent

export type LedgerEvent<Body extends EventBody = EventBody> = EventHeader & Body

/** An event before it has its place in the ledger. */
export type NewEvent<Body extends EventBody = EventBody> = Pick<EventHeader, 'at' | 'source'> & Body
