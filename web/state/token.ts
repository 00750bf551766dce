import { cell, storedCell } from './cell.js'

/** The bearer token, kept for this origin so that a link works in a new tab. */
export const token = storedCell('token')

/** Why the server refused the last token. */
export const refusal = cell<string | undefined>(undefined)

export function signOut(reason?: string): void {
  refusal.set(reason)
  token.set(undefined)
}
