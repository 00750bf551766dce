import type { Remedy } from './enforcement-events.js'
import type { LedgerEvent } from './events.js'

/** A remedy names its rule's commands and paths, so it goes when the rule is forgotten. Returns the same event if none does. */
export function withoutRemedies(event: LedgerEvent, forgotten: readonly string[]): LedgerEvent {
  const given = remediesIn(event)
  const isForgotten = ({ rule }: Remedy): boolean => forgotten.includes(rule)
  if (!given.some(isForgotten)) return event
  const remedies = given.filter((remedy) => !isForgotten(remedy))
  if (event.type === 'hold' && event.written) return { ...event, written: { ...event.written, remedies } }
  return event.type === 'finish' ? { ...event, remedies } : event
}

export function remediesIn(event: LedgerEvent): Remedy[] {
  if (event.type === 'hold') return event.written?.remedies ?? []
  return (event.type === 'finish' && event.remedies) || []
}
