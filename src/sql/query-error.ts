/** Codes for what the gateway finds out itself. They are SQLSTATEs, whatever the database. */
export const CODES = {
  unsupported: '0A000',
  readOnly: '25006',
  wrongPassword: '28P01',
  lock: '55P03',
  timeout: '57014',
  noConnection: '08001',
  connectionLost: '08006',
  cancelled: 'declined',
  untranslatable: 'translation_refusal',
} as const

/** A database refused a statement, or could not be asked. The message holds no credentials. */
export class QueryError extends Error {
  override readonly name = 'QueryError'

  constructor(
    readonly code: string,
    message: string,
    /** False when the statement never got to the database, so that the failure says nothing about it. */
    readonly reached = true,
  ) {
    super(message)
  }
}

/** For a write that is refused before the database has to. */
export function readOnlyError(code: string = CODES.readOnly): QueryError {
  return new QueryError(code, 'cannot write in a read-only transaction: the gateway was opened without --write')
}

/** A write whose answer never came may have been committed all the same. */
export function withDoubt(message: string, mayHaveWritten: boolean): string {
  return mayHaveWritten
    ? `${message}\nWhether the statement took effect is unknown: look before repeating it.`
    : message
}
