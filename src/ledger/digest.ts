import { createHash } from 'node:crypto'

/** 96 bits: no collision to be expected among billions of calls. */
const DIGEST_CHARS = 24

/** A stable hash of JSON data, whatever the order of its keys. */
export function digest(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values, sortKeys)).digest('hex').slice(0, DIGEST_CHARS)
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
}
