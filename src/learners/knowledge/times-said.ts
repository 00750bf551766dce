import type { Knowledge } from '../../events/knowledge-items.js'

/** In how many turns an item was said, and in how many sessions. Quotes from instruction files do not count. */
export function timesSaid({ evidence }: Knowledge): { times: number; sessions: number } {
  const said = evidence.filter(({ event }) => event !== undefined)
  return {
    times: new Set(said.map(({ event }) => event)).size,
    sessions: new Set(said.map(({ session }) => session)).size,
  }
}
