import { digest } from './digest.js'

/** A cursor carries these, so there are few. Only a host whose model numbers its calls has any. */
const RECENT_SIGHTINGS = 64
/** Two generations of this many keys take a few megabytes. */
const TALLY_GENERATION = 100_000

/** A short id for a call that has none. It comes from content, so logs that overlap anywhere agree on it. */
export function madeUpId(...content: unknown[]): string {
  return `#${spell(digest(content))}`
}

/** A session for a log that names none, from its opening content. */
export function madeUpSession(...opening: unknown[]): string {
  return `log-${spell(digest(opening))}`
}

/** In two halves, because small integers turn into text many times faster than large ones. */
function spell(bits: number): string {
  return Math.floor(bits / 2 ** 28).toString(36) + (bits % 2 ** 28).toString(36).padStart(6, '0')
}

/** A call's key, the record that it was seen in, and which occurrence of the key it was. */
export type Sighting = readonly [key: number, record: number, occurrence: number]

/** Numbers a call among recent ones. A second copy of the same record gets the same number. */
export function sight(
  recent: readonly Sighting[],
  key: number,
  record: number,
): { occurrence: number; recent: readonly Sighting[] } {
  const earlier = recent.filter((report) => report[0] === key)
  const copied = earlier.find((report) => report[1] === record)
  if (copied) return { occurrence: copied[2], recent }
  const occurrence = (earlier.at(-1)?.[2] ?? -1) + 1
  return { occurrence, recent: [...recent.slice(1 - RECENT_SIGHTINGS), [key, record, occurrence]] }
}

/** A map that forgets its oldest keys, so that a log of any size is read in bounded memory. */
export class Recent<Key, Value> {
  #young = new Map<Key, Value>()
  #old = new Map<Key, Value>()
  readonly #generation: number

  constructor(generation: number = TALLY_GENERATION) {
    this.#generation = generation
  }

  get(key: Key): Value | undefined {
    return this.#young.get(key) ?? this.#old.get(key)
  }

  set(key: Key, value: Value): void {
    if (this.#young.size >= this.#generation) {
      this.#old = this.#young
      this.#young = new Map()
    }
    this.#young.set(key, value)
  }
}
