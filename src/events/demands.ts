import type { Demand } from './enforcement-events.js'
import type { LedgerEvent } from './events.js'

/** A demand names its rule's commands and paths, so it goes when the rule is forgotten. Returns the same event if none does. */
export function withoutDemands(event: LedgerEvent, forgotten: readonly string[]): LedgerEvent {
  const given = demandsIn(event)
  const isForgotten = ({ rule }: Demand): boolean => forgotten.includes(rule)
  if (!given.some(isForgotten)) return event
  const demands = given.filter((demand) => !isForgotten(demand))
  if (event.type === 'hold' && event.written) return { ...event, written: { ...event.written, demands } }
  return event.type === 'finish' ? { ...event, demands } : event
}

export function demandsIn(event: LedgerEvent): Demand[] {
  if (event.type === 'hold') return event.written?.demands ?? []
  return (event.type === 'finish' && event.demands) || []
}
