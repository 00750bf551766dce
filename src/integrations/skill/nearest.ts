// Finds the passage that a wrong quote was probably copied from, so that its writer can copy it again.

export interface Passage {
  file: string
  line: number
  text: string
}

/** Less than this share of a quote's letter triples is no likeness. */
const MIN_LIKENESS = 0.4
/** Of a longer line, only the opening is compared and shown. */
const MAX_LINE_CHARS = 1000

/** Returns a function that gives the line most like a quote. Triples of letters also work where words have no spaces. */
export function nearestFinder(
  files: readonly { file: string; text: string }[],
): (quote: string) => Passage | undefined {
  const passages = files.flatMap(({ file, text }) =>
    text.split(/\r?\n/).map((words, at) => ({ file, line: at + 1, text: words.slice(0, MAX_LINE_CHARS).trim() })),
  )
  let index: Map<string, number[]> | undefined
  return (quote) => {
    index ??= indexByTriple(passages)
    const wanted = triplesOf(quote)
    // A long line has many triples by chance, so the shorter of two like lines wins.
    const scores = Float64Array.from(passages, ({ text }) => -text.length / 50)
    for (const triple of wanted) for (const at of index.get(triple) ?? []) scores[at] = (scores[at] ?? 0) + 1
    const best = scores.reduce((most, score) => Math.max(most, score), 0)
    return best > MIN_LIKENESS * wanted.size ? passages[scores.indexOf(best)] : undefined
  }
}

function indexByTriple(passages: readonly Passage[]): Map<string, number[]> {
  const index = new Map<string, number[]>()
  for (const [at, { text }] of passages.entries())
    for (const triple of triplesOf(text)) index.get(triple)?.push(at) ?? index.set(triple, [at])
  return index
}

function triplesOf(text: string): Set<string> {
  const words = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ')
  return new Set(Array.from({ length: Math.max(0, words.length - 2) }, (_, at) => words.slice(at, at + 3)))
}
