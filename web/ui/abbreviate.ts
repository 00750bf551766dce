const GAP = '…'

/** A name in about `limit` characters. It keeps the words that set it apart from the others, and then its last ones. */
export function abbreviate(name: string, others: readonly string[], limit: number): string {
  if (name.length <= limit) return name
  const words = wordsOf(name)
  const firstDifference = (other: string[]): number => words.findIndex((word, at) => word !== other[at])
  const kept = new Set(others.map(wordsOf).map(firstDifference))
  const show = (from: number): string =>
    words
      .map((word, at) => (at >= from || kept.has(at) ? word : GAP))
      .join('')
      .replace(/…+/g, GAP)
  const fitting = words.findIndex((_, from) => show(from).length <= limit)
  return show(fitting < 0 ? words.length : fitting)
}

/** Each with the mark that ends it. A long run of letters counts as several, so that a part of it can be left out. */
function wordsOf(name: string): string[] {
  return name.match(/[\p{L}\p{N}]{1,12}[^\p{L}\p{N}]?|./gsu) ?? []
}
