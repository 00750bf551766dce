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

/**
 * A 53-bit digest of JSON data that ignores the order of keys. It runs on every call of a log, so it is a quick
 * multiplicative hash and not a cryptographic one. Stored ids are made from it: do not change it.
 */
export function digest(...values: unknown[]): number {
  const lanes: Lanes = { low: 0x811c9dc5, high: 0x2545f491 }
  absorb(lanes, values)
  return (scramble(lanes.high) >>> 11) * 2 ** 32 + (scramble(lanes.low) >>> 0)
}

interface Lanes {
  low: number
  high: number
}

function absorb(lanes: Lanes, value: unknown): void {
  if (typeof value !== 'object' || value === null) {
    absorbText(lanes, String(value ?? ''))
    return
  }
  if (Array.isArray(value)) {
    for (const element of value) absorb(lanes, element)
  } else {
    for (const key of Object.keys(value).sort()) {
      absorbText(lanes, key)
      absorb(lanes, (value as Record<string, unknown>)[key])
    }
  }
  absorbText(lanes, ']')
}

function absorbText(lanes: Lanes, text: string): void {
  let { low, high } = lanes
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index)
    low = Math.imul(low ^ code, 0x01000193)
    high = Math.imul(high ^ code, 0x9e3779b1)
  }
  lanes.low = scramble(low ^ text.length)
  lanes.high = scramble(high + low)
}

function scramble(bits: number): number {
  const mixed = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b)
  return mixed ^ (mixed >>> 13)
}
