import type { Link } from '../backend.js'
import type { Prepared } from '../prepare.js'
import { cacheOf } from './cache.js'

/** A hook asks a few times and exits, so it never reads all keys. */
const FIRST_READING = 16
/** One look-up costs about as much as reading this many keys. */
const KEYS_PER_LOOKUP = 32

interface Knowledge {
  lookups: number
  /** Every key of the scope, and perhaps some that have gone. */
  keys?: Set<string>
}

/**
 * Spares the look-up of keys that a table lacks, which is nearly all of them. The keys are read once the look-ups made
 * without them have cost as much, so a cache that other processes keep emptying never makes things much slower.
 */
export class KeyFilter {
  constructor(
    private readonly table: string,
    private readonly allKeys: Prepared<{ scope: string; limit: number }, { key: string }>,
  ) {}

  /** Those of the keys that the table may have. */
  async sift(link: Link, scope: string, keys: readonly string[]): Promise<readonly string[]> {
    const known = this.knowledge(link, scope)
    if (!known) return keys
    if (!known.keys && ++known.lookups >= FIRST_READING && Number.isInteger(Math.log2(known.lookups))) {
      const limit = known.lookups * KEYS_PER_LOOKUP
      const rows = await this.allKeys(link, { scope, limit })
      if (rows.length < limit) known.keys = new Set(rows.map(({ key }) => key))
    }
    const present = known.keys
    return present ? keys.filter((key) => present.has(key)) : keys
  }

  /** To be told of every key that is written through `amend`. */
  add(link: Link, scope: string, key: string): void {
    this.knowledge(link, scope)?.keys?.add(key)
  }

  /** May be told of keys that a look-up did not find. */
  remove(link: Link, scope: string, keys: readonly string[]): void {
    for (const key of keys) this.knowledge(link, scope)?.keys?.delete(key)
  }

  private knowledge(link: Link, scope: string): Knowledge | undefined {
    const scopes = cacheOf(link)?.of<Knowledge>(this.table)
    return scopes && (scopes.get(scope) ?? scopes.set(scope, { lookups: 0 }).get(scope))
  }
}
