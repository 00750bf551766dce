import { CODES, QueryError } from '../../database.js'

// An error that PostgreSQL raises too, such as bad syntax or division by zero, is a `QueryError` with its SQLSTATE.

/** The statement is valid SQL, but has no exact equivalent on MongoDB. Nothing was changed. */
export class Refusal extends QueryError {
  /** @param construct A short, stable name for what was refused, such as `JOIN` or `subquery`. */
  constructor(
    readonly construct: string,
    detail?: string,
  ) {
    super(CODES.untranslatable, `${construct} cannot run on MongoDB${detail ? `: ${detail}` : ''}`)
  }
}

/** A write failed on a server without transactions. */
export class PartialWrite extends Error {
  override readonly name = 'PartialWrite'

  constructor(cause: Error) {
    super('The write stopped part-way, and some rows may have been changed.', { cause })
  }
}

/** Enough to recognise a name or a value, and short enough to keep a message to one line. */
const QUOTED_LENGTH = 70

/** A user's text as it appears in a message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text)
}

// The limits of a statement.

/** Characters of SQL. Parsing blocks the event loop, and long values belong in parameters. */
export const MAX_SQL_LENGTH = 200_000
/** Signs such as `+` and `/*` in a row. The parser reads such a run again from each sign in it. */
export const MAX_SIGNS = 256
/** Values and operations in a statement. With their checks, they still fit MongoDB's 16 MB command. */
export const MAX_TERMS = 10_000
/** Characters in all constants and parameters, counted at each use, for the same reason. */
export const MAX_TEXT_LENGTH = 1_000_000
/** Levels of expression, which bounds our own recursion. */
export const MAX_EXPRESSION_DEPTH = 40
/** Levels of the translated command. MongoDB accepts 200, and its own wrapping takes some. */
export const MAX_COMMAND_DEPTH = 170
/** Characters in a LIKE pattern. A compiled regular expression has a fixed size. */
export const MAX_PATTERN_LENGTH = 500
/** MongoDB sorts by at most 32 keys, and each of ours takes a second key for its nulls. */
export const MAX_SORT_KEYS = 16
/** The parser silently cuts a name at the last whole character within 63 bytes, so a longer one may have been cut. */
export const MAX_NAME_BYTES = 59

export function tooLarge(limit: number, unit: string): Refusal {
  return new Refusal('oversized statement', `the limit is ${limit} ${unit}`)
}
