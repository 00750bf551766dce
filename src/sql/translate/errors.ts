/** The statement is valid SQL, but has no exact equivalent on MongoDB. Nothing was changed. */
export class Refusal extends Error {
  override readonly name = 'Refusal'

  /** @param construct A short, stable name for what was refused, such as `JOIN` or `subquery`. */
  constructor(
    readonly construct: string,
    detail?: string,
  ) {
    super(`${construct} cannot run on MongoDB${detail ? `: ${detail}` : ''}`)
  }
}

/** An error that PostgreSQL raises too, such as bad syntax or division by zero. Nothing was changed. */
export class SqlError extends Error {
  override readonly name = 'SqlError'

  /** @param code The SQLSTATE that PostgreSQL gives it. */
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message)
  }
}

/** A write failed on a server without transactions, and some of its rows may have been changed. */
export class PartialWrite extends Error {
  override readonly name = 'PartialWrite'
  /** The code of the error that stopped the write. */
  readonly code: unknown

  constructor(cause: Error & { code?: unknown }) {
    super(`the write stopped part-way and some rows may have been changed: ${cause.message}`, { cause })
    this.code = cause.code
  }
}

/** Enough to recognise a name or a value, and short enough to keep a message to one line. */
const QUOTED_LENGTH = 70

/** A user's text as it appears in a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text)
}
