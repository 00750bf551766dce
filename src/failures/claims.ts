import type { Testimony } from '../governance/journal.js'
import { isPinned } from '../governance/trust.js'
import { digest } from '../ledger/digest.js'
import type { Shelf } from '../store/documents.js'
import type { Assessment } from './assessment.js'
import type { Bench } from './evidence.js'
import type { Observation, Rule } from './rule.js'
import type { Situation } from './situation.js'

// A report of an outcome is a claim by its source, which another source's outcome confirms or contradicts.

/** By rule id: the sources below the gate that reported a failure before any rule knew of it. */
const FORETOLD: Shelf<{ sources: string[] }> = { name: 'foretold', empty: () => ({ sources: [] }) }
/** A crowd that echoes the first report has foretold nothing. */
const MAX_FORETELLERS = 1
/** Later than this, the world may simply have changed. */
const CONTRADICTS_WITHIN_MS = 60 * 60_000
const PLACE_CHARS = 8

/** Keeps a stranger's report of a new failure, so that it earns trust if a trusted source meets the same. */
export async function noteForetelling({ data }: Bench, { event, lesson }: Assessment): Promise<void> {
  if (!lesson || (await data.rules.get(lesson.rule))) return
  const { sources } = await data.documents.get(FORETOLD, lesson.rule)
  if (sources.length < MAX_FORETELLERS) sources.push(event.source)
}

export async function confirmForetelling({ data, testimonies }: Bench, rule: string, by: string): Promise<void> {
  const { sources } = await data.documents.get(FORETOLD, rule)
  for (const source of sources.splice(0)) testimonies.push({ source, by, good: true, claim: `${rule} failed` })
}

/** A database or an API is the same for all who call it, and so has no place. */
export function placeOf({ parsed: { family }, machine, checkout }: Situation): string | undefined {
  return family === 'shell' || family === 'file' ? digest(machine, checkout).slice(0, PLACE_CHARS) : undefined
}

/** What a new outcome says of the sources behind the rule's latest ones. Call it before the outcome is added. */
export function testify(rule: Rule, { what, at, source: by, place, predicted }: Observation): Testimony[] {
  const latest = rule.history.at(-1)?.what
  // A success contradicts only a failure that was expected to last.
  if ((latest !== 'failed' && latest !== 'worked') || (what === 'worked' && !predicted)) return []
  const run = rule.history.slice(rule.history.findLastIndex((each) => each.what !== latest) + 1)
  // Files come and go, and given time so does anything else.
  if (latest === 'worked' && what === 'failed' && rule.cause === 'no-path') return []
  // Teammates are on other branches, with other things installed. The owner's word counts from anywhere.
  const isContradicted = (each: Observation): boolean =>
    Date.parse(at) - Date.parse(each.at) < CONTRADICTS_WITHIN_MS && (by === undefined || each.place === place)
  const standing = run.filter((each) => what === latest || isContradicted(each))
  const sources = new Set(standing.flatMap(({ source }) => (source && !isPinned(source) ? [source] : [])))
  return [...sources].map((source) => ({ source, by, good: what === latest, claim: `${rule.id} ${latest}` }))
}
