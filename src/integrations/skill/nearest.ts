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
  let comparable: string[] | undefined
  return (quote) => {
    comparable ??= passages.map(({ text }) => plainWords(text))
    const wanted = new Set(triplesOf(plainWords(quote)))
    let best: { passage?: Passage; score: number } = { score: MIN_LIKENESS * wanted.size }
    for (const [at, words] of comparable.entries()) {
      const shared = new Set(triplesOf(words).filter((triple) => wanted.has(triple))).size
      // A long line has many triples by chance, so the shorter of two like lines wins.
      const score = shared - words.length / 50
      if (score > best.score) best = { passage: passages[at], score }
    }
    return best.passage
  }
}

function plainWords(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ')
}

function triplesOf(words: string): string[] {
  return Array.from({ length: Math.max(0, words.length - 2) }, (_, at) => words.slice(at, at + 3))
}
