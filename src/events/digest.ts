import { hash } from 'node:crypto'
import { setField } from './json.js'

/** 96 bits: no collision to be expected among billions of calls. */
const DIGEST_CHARS = 24

/** A stable hash of JSON data, whatever the order of its keys. */
export function digest(...values: unknown[]): string {
  return hash('sha256', JSON.stringify(withSortedKeys(values)), 'hex').slice(0, DIGEST_CHARS)
}

function withSortedKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(withSortedKeys)
  const fields = value as Record<string, unknown>
  if (typeof fields.toJSON === 'function') return withSortedKeys(fields.toJSON())
  const sorted = {}
  for (const key of Object.keys(fields).sort()) setField(sorted, key, withSortedKeys(fields[key]))
  return sorted
}
