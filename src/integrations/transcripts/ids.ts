// Ids for the calls and sessions that a log gives none. They come from content, so logs that overlap agree on them.

/** A short id for a call that has none. */
export function derivedId(...content: unknown[]): string {
  return `#${toBase36(contentHash(content))}`
}

/** A session for a log that names none, from its opening content. */
export function derivedSession(...opening: unknown[]): string {
  return `log-${toBase36(contentHash(opening))}`
}

/** It differs from `toString(36)`, and stored ids are made with it. */
function toBase36(bits: number): string {
  return Math.floor(bits / 2 ** 28).toString(36) + (bits % 2 ** 28).toString(36).padStart(6, '0')
}

/**
 * A 53-bit hash of JSON data that ignores the order of keys. It runs on every call of a log, so it is a quick
 * multiplicative hash and not a cryptographic one. Stored ids are made from it: do not change it.
 */
export function contentHash(...values: unknown[]): number {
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
