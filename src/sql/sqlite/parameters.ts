import { jsonText } from '../rows.js'

/**
 * The driver's values for a statement that has `?`, or else `$1` or `?1`, among its tokens. It throws if they do not
 * fit, since SQLite takes NULL for a value that is missing.
 */
export function valuesFor(tokens: string[], params: readonly unknown[]): unknown[] {
  const values = params.map(toSqlite)
  const marks = tokens.filter((token) => /^(?:\?|[$:@#].)/.test(token))
  const requireCount = (count: number): void => {
    if (count !== values.length)
      throw new RangeError(`Too ${count > values.length ? 'few' : 'many'} parameter values were provided`)
  }
  if (marks.every((mark) => mark === '?')) {
    requireCount(marks.length)
    return values
  }
  const [style] = marks.join('')
  if (!marks.every((mark) => /^[$?][1-9]\d*$/.test(mark) && mark[0] === style))
    throw new RangeError('Parameters are written as ?, as $1 or as ?1, in one style for the whole statement.')
  const named = new Map(marks.map((mark) => [mark, Number(mark.slice(1))]))
  requireCount([...named.values()].reduce((most, number) => Math.max(most, number)))
  // SQLite makes a parameter without a name of each number that is skipped.
  if (style === '?') requireCount(named.size)
  return [Object.fromEntries([...named].map(([mark, number]) => [mark, values[number - 1]]))]
}

/** The driver binds every number as a float, which a text column would store as `1.0`. */
function toSqlite(value: unknown): unknown {
  if (Number.isNaN(value)) throw new RangeError('SQLite has no NaN, and would take this parameter for NULL.')
  if (Number.isSafeInteger(value)) return BigInt(value as number)
  if (value instanceof Date) return value.toISOString()
  return typeof value === 'object' && value !== null && !(value instanceof Uint8Array) ? jsonText(value) : value
}
