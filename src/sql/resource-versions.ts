import { referencesOf } from '../calls/sql/references.js'
import { tokenize } from '../calls/sql/tokens.js'
import type { ResourceVersions } from '../events/call.js'
import { digest } from '../events/digest.js'
import type { VerdictClass } from '../learners/failures/causes.js'
import type { Database } from './database.js'

/** Stands in a basis beside the tables: a refusal for lack of rights rests on who asked, and in which mode. */
const ACCESS = '(access)'
/** Likewise, a timeout rests on how long the query was given. */
const TIME_LIMIT = '(time limit)'
/** Any failure may rest on a type, a function or a grant, which belong to no table. */
const OTHER_DEFINITIONS = '(types, functions and roles)'
/** Each costs a look at the catalogue, and a failure seldom rests on more. */
const MAX_TABLES = 16

/** What a failure of this class rests on: the query's tables, and perhaps the terms on which it ran. */
export function namesBehind(verdict: VerdictClass, sql: string): string[] {
  const tables = [...new Set(referencesOf(tokenize(sql)).tables.map(({ id }) => id))].slice(0, MAX_TABLES)
  const names = [...tables, OTHER_DEFINITIONS]
  if (verdict === 'permission') return [...names, ACCESS]
  return verdict === 'timeout' ? [...names, TIME_LIMIT] : names
}

/** The present state of some tables. One that cannot be looked at is left out, since unknown is not absent. */
export async function basisOf(
  database: Database,
  terms: { write: boolean; timeoutMs: number; sql: string },
  names: string[],
): Promise<ResourceVersions> {
  const entries: [string, ResourceVersions[string]][] = []
  for (const name of names) {
    if (name === ACCESS || name === TIME_LIMIT) {
      entries.push([name, { version: name === ACCESS ? digest(database.user, terms.write) : String(terms.timeoutMs) }])
      continue
    }
    if (name === OTHER_DEFINITIONS) {
      const definitions = await database.otherDefinitions?.().catch(() => undefined)
      if (definitions !== undefined) entries.push([name, { version: digest(definitions) }])
      continue
    }
    const state = await database.stateOf(name, terms.sql).catch(() => null)
    if (state === null) continue
    entries.push([name, state ? { version: digest(state.definition), rows: state.rows } : { version: 'absent' }])
  }
  return Object.fromEntries(entries)
}
