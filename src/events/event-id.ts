import { digest } from './digest.js'
import type { EventHeader } from './events.js'

/** An id for one event, for `why`. It holds a hash of the scope, so that it can be looked up from anywhere. */
export function eventId({ scope, seq }: Pick<EventHeader, 'scope' | 'seq'>): string {
  return `e${digest(scope).slice(0, 6)}-${seq}`
}

/** The event's place, if the id is one of this scope's. */
export function seqOf(id: string, scope: string): number | undefined {
  const seq = Number(id.split('-')[1])
  return eventId({ scope, seq }) === id ? seq : undefined
}
