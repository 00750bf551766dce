import { referencesOf } from '../calls/sql/references.js'
import { tokenize } from '../calls/sql/tokens.js'
import type { Basis } from '../ledger/call.js'
import { digest } from '../ledger/digest.js'
import type { Database } from './database.js'

/** Stands in a basis beside the tables: a refusal for lack of rights rests on who asked, and in which mode. */
export const ACCESS = '(access)'
/** Each costs a look at the catalogue, and a failure seldom rests on more. */
const MAX_TABLES = 16

/** The tables that a query names. */
export function tablesOf(sql: string): string[] {
  return [...new Set(referencesOf(tokenize(sql)).tables.map(({ id }) => id))].slice(0, MAX_TABLES)
}

/** The present state of some tables. One that cannot be looked at is left out, since unknown is not absent. */
export async function basisOf(database: Database, write: boolean, names: string[]): Promise<Basis> {
  const entries: [string, Basis[string]][] = []
  for (const name of names) {
    if (name === ACCESS) {
      entries.push([name, { version: digest(database.user, write) }])
      continue
    }
    const state = await database.stateOf(name).catch(() => null)
    if (state === null) continue
    entries.push([name, state ? { version: digest(state.definition), rows: state.rows } : { version: 'absent' }])
  }
  return Object.fromEntries(entries)
}
