/** Three characters, five bits of each: that folds case, and keeps the table small enough to stay in cache. */
const TRIGRAMS = 1 << 15

/**
 * Builds a search that gives the items whose hints occur in a text, in any case, each with the places where they do.
 * It reads the text once, several times faster than a regular expression of as many alternatives. A hint is at least
 * two characters. Only the case of ASCII letters is sure to be folded.
 */
export function searchByHints<T extends { hints: string[] }>(items: T[]): (text: string) => Map<T, number[]> {
  const opensHint = new Uint8Array(TRIGRAMS)
  const candidates = new Map<number, { hint: string; item: T }[]>()
  for (const item of items) {
    for (const hint of item.hints) {
      const trigram = trigramAt(hint, 0)
      // Any character may follow a hint of two, so candidates are filed under their first two.
      opensHint.fill(1, trigram, trigram + (hint.length < 3 ? 32 : 1))
      const filed = candidates.get(trigram >> 5)
      if (filed) filed.push({ hint, item })
      else candidates.set(trigram >> 5, [{ hint, item }])
    }
  }
  return (text) => {
    const found = new Map<T, number[]>()
    // Bytes are read several times faster than characters, and a trigram needs only the low bits of each.
    const bytes = Buffer.from(text, 'latin1')
    for (let at = nextOpening(bytes, 0, opensHint); at >= 0; at = nextOpening(bytes, at + 1, opensHint)) {
      for (const { hint, item } of candidates.get(trigramAt(text, at) >> 5) ?? []) {
        if (standsAt(text, at, hint)) (found.get(item) ?? found.set(item, []).get(item))?.push(at)
      }
    }
    return found
  }
}

function nextOpening(bytes: Uint8Array, from: number, opensHint: Uint8Array): number {
  let trigram = roll(roll(0, bytes[from] ?? 0), bytes[from + 1] ?? 0)
  for (let at = from + 2; at < bytes.length; at++) {
    trigram = roll(trigram, bytes[at] as number)
    if (opensHint[trigram] === 1) return at - 2
  }
  const last = bytes.length - 2
  return from <= last && opensHint[roll(trigram, 0)] === 1 ? last : -1
}

function trigramAt(text: string, at: number): number {
  return roll(roll(roll(0, text.charCodeAt(at)), text.charCodeAt(at + 1)), text.charCodeAt(at + 2))
}

function roll(trigram: number, code: number): number {
  return ((trigram << 5) | (code & 31)) & (TRIGRAMS - 1)
}

function standsAt(text: string, start: number, hint: string): boolean {
  const lowerCase = 32
  for (let at = 0; at < hint.length; at++) {
    if ((text.charCodeAt(start + at) | lowerCase) !== (hint.charCodeAt(at) | lowerCase)) return false
  }
  return true
}
