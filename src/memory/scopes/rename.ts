// What an event must say in another scope's ledger, where the events and rules that it refers to have other names.

import { type EventBody, eventId, type LedgerEvent, seqOf } from '../../events/events.js'
import type { DiskOrigin, Knowledge } from '../../events/knowledge-items.js'

export interface Renaming {
  from: string
  into: string
  /** What is added to each `seq`. */
  offset: number
  /** For an event that is dropped, the `seq` of the copy that stands for it. */
  copies: ReadonlyMap<number, number>
  /** The new id of each failure rule so far. The ids of items do not depend on their scope. */
  rules: Map<string, string>
  /** The items that a person has decided about. */
  reviewed: ReadonlySet<string>
}

/** Its header stays. It does not compile if a type of event is missing. */
export function renamed(event: LedgerEvent, renaming: Renaming): LedgerEvent {
  const { from, into, offset, copies, rules, reviewed } = renaming
  const seq = (old: number): number => copies.get(old) ?? old + offset
  const rule = (old: string): string => rules.get(old) ?? old
  switch (event.type) {
    case 'call':
      return { ...event, amends: event.amends && seq(event.amends) }
    case 'hold': {
      const { id, message } = event.advice
      return { ...event, advice: { ...event.advice, id: rule(id), message: message.replaceAll(id, rule(id)) } }
    }
    case 'probe':
    case 'mute':
    case 'unmute':
    case 'approve':
    case 'keep':
      return { ...event, rule: rule(event.rule) }
    case 'candidate': {
      // Taken for a restatement of an item that is there, it would lose its id, and with that its reviews.
      const verbatim = reviewed.has(event.item.id) || event.verbatim
      return { ...event, item: renamedItem(event.item, seq, into), verbatim }
    }
    case 'reading':
      return { ...event, disk: originIn(into, event.disk) }
    case 'review':
      return { ...event, undoes: event.undoes && seq(event.undoes) }
    case 'extraction':
      return { ...event, turn: seq(event.turn) }
    case 'run': {
      const start = seqOf(event.run, from)
      return start ? { ...event, run: eventId({ scope: into, seq: seq(start) }) } : event
    }
    case 'checkpoint':
    case 'withdraw':
    case 'admit':
      return { ...event, after: (event.after ?? 0) + offset }
    case 'rollback': {
      const keeps = event.keeps?.map(({ after, until }) => ({ after: after + offset, until: until + offset }))
      return { ...event, to: event.to + offset, keeps }
    }
    case 'undo-rollback':
      return { ...event, rollback: seq(event.rollback) }
    default:
      event.type satisfies SelfContained
      return event
  }
}

/** The events that name no other event, no failure rule and no scope, and those of the control scope. */
type SelfContained = Extract<
  EventBody['type'],
  | ('turn' | 'forget' | 'example' | 'feedback' | 'forget-example' | 'expire' | 'erased')
  | ('breach' | 'reminder' | 'finish' | 'compaction')
  | ('trust' | 'undo-trust' | 'token' | 'revoke' | 'erasure' | 'freeze' | 'resume' | 'policy' | 'retention' | 'merge')
>

function renamedItem(item: Knowledge, seq: (old: number) => number, into: string): Knowledge {
  const evidence = item.evidence.map((each) => ({
    ...each,
    event: each.event && seq(each.event),
    disk: originIn(into, each.disk),
  }))
  return { ...item, evidence }
}

/** A scope does not store the name of its own repository. */
function originIn(scope: string, disk: DiskOrigin | undefined): DiskOrigin | undefined {
  return disk?.repository === scope ? { how: disk.how } : disk
}
