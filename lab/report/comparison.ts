/** Two arms' successes in the same rounds. */
export interface Comparison {
  pairs: number
  /** Pairs in which only the first arm succeeded. */
  gained: number
  /** Pairs in which only the second did. */
  lost: number
  /** The first arm's rate less the second's. */
  difference: number
  /** From McNemar's exact test, two-sided. */
  p: number
}

export function compare(pairs: readonly [boolean, boolean][]): Comparison {
  const gained = pairs.filter(([first, second]) => first && !second).length
  const lost = pairs.filter(([first, second]) => second && !first).length
  const p = Math.min(1, 2 * binomialTail(Math.min(gained, lost), gained + lost))
  return { pairs: pairs.length, gained, lost, difference: (gained - lost) / pairs.length, p }
}

/** The difference in percentage points, with its sign. */
export function differenceText({ difference }: Comparison): string {
  return `${difference > 0 ? '+' : ''}${(100 * difference).toFixed(1)} points`
}

export function pText({ p }: Comparison): string {
  return p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`
}

/** The chance of at most `most` heads from a fair coin. It uses logarithms, since 2 ** -tosses can underflow. */
function binomialTail(most: number, tosses: number): number {
  let logChance = -tosses * Math.LN2
  let sum = 0
  for (let heads = 0; heads <= most; heads++) {
    sum += Math.exp(logChance)
    logChance += Math.log((tosses - heads) / (heads + 1))
  }
  return sum
}
