import { Refusal } from './errors.js'

/** Characters of SQL. Parsing blocks the event loop, and long values belong in parameters. */
export const MAX_SQL_LENGTH = 200_000
/** Signs such as `+` and `/*` in a row. The parser reads such a run again from each sign in it. */
export const MAX_SIGNS = 256
/** Values and operations in a statement. With their checks, they still fit MongoDB's 16 MB command. */
export const MAX_TERMS = 10_000
/** Characters in all constants and parameters, counted at each use, for the same reason. */
export const MAX_TEXT_LENGTH = 1_000_000
/** Levels of expression, which bounds our own recursion. */
export const MAX_DEPTH = 40
/** Levels of the translated command. MongoDB accepts 200, and its own wrapping takes some. */
export const MAX_COMMAND_DEPTH = 170
/** Characters in a LIKE pattern. A compiled regular expression has a fixed size. */
export const MAX_PATTERN_LENGTH = 500
/** MongoDB sorts by at most 32 keys, and each of ours takes a second key for its nulls. */
export const MAX_SORT_KEYS = 16
/** The parser silently cuts a name at the last whole character within 63 bytes, so a longer one may be a stump. */
export const MAX_NAME_BYTES = 59

/** The refusal of a statement that is past one of these limits. */
export function tooLarge(limit: number, unit: string): Refusal {
  return new Refusal('oversized statement', `the limit is ${limit} ${unit}`)
}
