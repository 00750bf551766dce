/** Three characters, five bits of each: that folds case, and keeps the table small enough to stay in cache. */
const TRIGRAMS = 1 << 15

/**
 * Builds a search that gives the items whose hints occur in a text, in any case. It reads the text once, several
 * times faster than a regular expression of as many alternatives. A hint is at least three ASCII characters.
 */
export function searchByHints<T extends { hints: string[] }>(items: T[]): (text: string) => Set<T> {
  const opensHint = new Uint8Array(TRIGRAMS)
  const candidates = new Map<number, { hint: string; item: T }[]>()
  for (const item of items) {
    for (const hint of item.hints) {
      const trigram = [0, 1, 2].reduce((sum, at) => roll(sum, hint.charCodeAt(at)), 0)
      opensHint[trigram] = 1
      candidates.set(trigram, [...(candidates.get(trigram) ?? []), { hint, item }])
    }
  }
  return (text) => {
    const found = new Set<T>()
    for (let at = 0, trigram = 0; at < text.length; at++) {
      trigram = roll(trigram, text.charCodeAt(at))
      if (opensHint[trigram] === 0) continue
      for (const { hint, item } of candidates.get(trigram) ?? []) if (standsAt(text, at - 2, hint)) found.add(item)
    }
    return found
  }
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
