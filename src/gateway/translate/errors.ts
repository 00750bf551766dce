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
