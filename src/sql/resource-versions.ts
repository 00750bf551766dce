import { referencesOf } from '../calls/sql/references.js'
import { tokenize } from '../calls/sql/tokens.js'
import type { ResourceVersions } from '../events/call.js'
import { digest } from '../events/digest.js'
import { setField } from '../events/json.js'
import type { VerdictClass } from '../learners/failures/classify/causes.js'
import type { Database, SqlStatement } from './database.js'

// A failure is stored with the versions of what it depended on: its tables, and the three resources named here.

/** A permission error depends on the user, and on whether the gateway may write. */
const ACCESS = '(access)'
/** A timeout depends on how long the query was given. */
const TIME_LIMIT = '(time limit)'
/** Any failure may depend on a type, a function or a grant, which belong to no table. */
const OTHER_DEFINITIONS = '(types, functions and roles)'
/** Each costs a read of the catalog, and a failure seldom depends on more. */
const MAX_TABLES = 16

/** The names of the resources that a failure of this class depends on. */
export function resourcesBehind(verdict: VerdictClass, sql: string): string[] {
  const tables = [...new Set(referencesOf(tokenize(sql)).tables.map(({ id }) => id))].slice(0, MAX_TABLES)
  const names = [...tables, OTHER_DEFINITIONS]
  if (verdict === 'permission') return [...names, ACCESS]
  return verdict === 'timeout' ? [...names, TIME_LIMIT] : names
}

/** The current versions of some resources. One that cannot be read is left out, so that it does not count as absent. */
export async function loadResourceVersions(
  database: Database,
  query: SqlStatement & { write: boolean },
  names: string[],
): Promise<ResourceVersions> {
  const load = async (name: string): Promise<ResourceVersions[string] | undefined> => {
    if (name === ACCESS) return { version: digest(database.user, query.write) }
    if (name === TIME_LIMIT) return { version: String(query.timeoutMs) }
    if (name === OTHER_DEFINITIONS)
      return database.loadOtherDefinitions?.().then((definitions) => ({ version: digest(definitions) }))
    const state = await database.loadTableState(name, query)
    return state ? { version: digest(state.definition), rows: state.rows } : { version: 'absent' }
  }
  const versions: ResourceVersions = {}
  for (const name of names) {
    const version = await load(name).catch(() => undefined)
    if (version) setField(versions, name, version)
  }
  return versions
}
