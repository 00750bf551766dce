/** A run of words that one call has where the other has another. */
export interface Hunk {
  removed: string[]
  added: string[]
}

export interface Diff {
  hunks: Hunk[]
  /** The words that both have, in order. */
  kept: string[]
  /** Their share of the shorter call. */
  overlap: number
}

/** The comparison is quadratic, and what tells two calls apart shows well within this. */
export const MAX_DIFF_WORDS = 160

/** How one call's words became another's. */
export function diffWords(from: readonly string[], to: readonly string[]): Diff {
  const [a, b] = [from.slice(0, MAX_DIFF_WORDS), to.slice(0, MAX_DIFF_WORDS)]
  const common = commonLengths(a, b)
  const hunks: Hunk[] = [{ removed: [], added: [] }]
  const kept: string[] = []
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const hunk = hunks.at(-1) as Hunk
    if (a[i] === b[j]) {
      kept.push(a[i++] as string)
      j++
      hunks.push({ removed: [], added: [] })
    } else if (j === b.length || (i < a.length && common(i + 1, j) >= common(i, j + 1)))
      hunk.removed.push(a[i++] as string)
    else hunk.added.push(b[j++] as string)
  }
  return {
    hunks: hunks.filter(({ removed, added }) => removed.length + added.length > 0),
    kept,
    overlap: kept.length / Math.max(1, Math.min(a.length, b.length)),
  }
}

/** The length of the longest common subsequence of `a` from `i` and `b` from `j`. */
function commonLengths(a: string[], b: string[]): (i: number, j: number) => number {
  const width = b.length + 1
  const table = new Uint8Array((a.length + 1) * width)
  const at = (i: number, j: number): number => table[i * width + j] ?? 0
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i * width + j] = a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1))
    }
  }
  return at
}
