import { phraseCue } from './cues.js'
import type { Reading } from './language/read.js'
import { confidenceOf, countOf, type Tally } from './tally.js'

/** A tally that is a reflex now. */
export type Compiled = Tally & Required<Pick<Tally, 'id' | 'intent' | 'pattern'>>

/** The share of a request's words that the intent's examples must know. */
const MIN_FAMILIAR = 0.6

/** The reflex that answers a request, given the tallies of its cues. */
export function decide(reading: Reading, tallies: Map<string, Tally>): Compiled | undefined {
  const phrase = tallies.get(phraseCue(reading).key)
  if (phrase?.intent) return phrase as Compiled
  const fired = [...tallies.values()].filter((tally): tally is Compiled => tally.intent !== undefined)
  const [best] = fired.sort((a, b) => confidenceOf(b, b.intent) - confidenceOf(a, a.intent))
  if (!best || fired.some(({ intent }) => intent !== best.intent)) return undefined
  if (phrase?.denied?.includes(best.intent) || phrase?.counts.some(([intent]) => intent !== best.intent))
    return undefined
  const words = reading.words.filter(({ role }) => role !== 'filler')
  const known = words.filter(({ term }) => countOf(tallies.get(term), best.intent) > 0)
  return known.length >= MIN_FAMILIAR * words.length ? best : undefined
}
