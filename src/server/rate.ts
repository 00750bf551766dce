import { Problem } from './errors.js'
import { SERVER_LIMITS } from './limits.js'

/** A bucket for each token, which fills at `rate` requests a second. Each replica keeps its own. */
export function rateLimiter(rate: number): (tokenId: string) => void {
  const capacity = rate * SERVER_LIMITS.burstSeconds
  const buckets = new Map<string, { left: number; at: number }>()
  return (tokenId) => {
    const now = performance.now()
    const bucket = buckets.get(tokenId) ?? { left: capacity, at: now }
    buckets.set(tokenId, bucket)
    bucket.left = Math.min(capacity, bucket.left + ((now - bucket.at) / 1000) * rate)
    bucket.at = now
    if (bucket.left < 1)
      throw new Problem('rate_limited', `A token may make ${rate} requests a second.`, { 'retry-after': '1' })
    bucket.left--
  }
}
