/** With fewer runs, the intervals of "always" and "never" all but meet. */
const MIN_RUNS = 5
/** For 95%. */
const Z = 1.959964

export interface Estimate {
  share: number
  low: number
  high: number
}

export interface Rate {
  count: number
  of: number
  /** Missing when it is not established. */
  estimate?: Estimate
}

/** A count with its Wilson score interval, if there are runs enough. */
export function rateOf(count: number, of: number): Rate {
  if (of < MIN_RUNS) return { count, of }
  const centre = (count + Z ** 2 / 2) / (of + Z ** 2)
  const reach = (Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4)) / (of + Z ** 2)
  const [low, high] = [count === 0 ? 0 : centre - reach, count === of ? 1 : centre + reach]
  return { count, of, estimate: { share: count / of, low, high } }
}
