/** A row whose content is JSON text. */
export type Body = { body: string }

export function parseBodies<Value>(rows: readonly Body[]): Value[] {
  return rows.map(({ body }) => JSON.parse(body))
}
