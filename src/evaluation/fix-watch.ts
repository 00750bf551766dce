import type { Call } from '../events/call.js'
import { mentions } from '../learners/failures/blame.js'

/** The agent never saw the fix, so one that it reached by itself within this many calls was the right one. */
const CONFIRMED_WITHIN_CALLS = 8

/** Follows each offered fix through the rest of its session. */
export class FixWatch {
  readonly counts = { offered: 0, confirmed: 0 }
  private readonly waiting = new Map<string, { use: string; left: number }[]>()

  see({ session, input }: Call, ok: boolean, offered: string | undefined): void {
    const earlier = this.waiting.get(session) ?? []
    if (earlier.length === 0 && offered === undefined) return
    const text = valuesOf(input).toLowerCase()
    const uses = (use: string): boolean =>
      mentions(text, use.toLowerCase(), true) || mentions(text.replaceAll('.', ' '), use.toLowerCase())
    const unused = earlier.filter(({ use }) => !ok || !uses(use))
    this.counts.confirmed += earlier.length - unused.length
    const waiting = unused.filter((offer) => --offer.left > 0)
    if (!ok && offered !== undefined && !uses(offered)) {
      this.counts.offered++
      waiting.push({ use: offered, left: CONFIRMED_WITHIN_CALLS })
    }
    this.waiting.set(session, waiting)
  }
}

function valuesOf(input: unknown): string {
  return typeof input === 'object' && input !== null ? Object.values(input).map(valuesOf).join(' ') : String(input)
}
