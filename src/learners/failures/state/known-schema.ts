// The tables and columns that statements have used without error. No result is read, so these are all that is known.

import { type Part, type Step, writtenName } from '../../../calls/part.js'
import { isFieldName } from '../../../calls/structure.js'
import { digest } from '../../../events/digest.js'
import type { Collection, DeepReadonly } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { mentions } from '../classify/naming.js'

export interface Names {
  /** Each as it was first written. */
  names: string[]
  /** For a database: an error has shown that it ignores the case of a table's name. */
  foldsCase?: boolean
  /** For a database: the schema in which an error has shown that it looks for a bare name. */
  schema?: string
}

/** A database's tables, or a table's columns. */
const NAMES: Collection<Names> = { name: 'schema', empty: () => ({ names: [] }) }
/** The oldest name is dropped first. */
const MAX_NAMES = 400

export async function noteSchema(data: ScopeStore, steps: readonly Step[]): Promise<void> {
  for (const part of steps.flatMap(({ parts }) => parts)) {
    const [id, ...others] = listsOf(part)
    // In MySQL, what stands in double quotes may be a customer's name.
    if (!id || others.length > 0 || part.implied || !part.name.split('.').every(isFieldName)) continue
    const name = writtenName(part)
    if (hasName((await data.documents.get(NAMES, id)).names, name)) continue
    const { names } = await data.documents.edit(NAMES, id)
    if (names.push(name) > MAX_NAMES) names.shift()
  }
}

/** A table or a column that has turned out to be missing is no longer known. */
export async function noteMissing(data: ScopeStore, part: Part, error: string): Promise<void> {
  const { kind, name } = part
  for (const id of listsOf(part)) {
    const list = await data.documents.edit(NAMES, id)
    list.names = list.names.filter((known) => known !== writtenName(part))
    if (kind !== 'table' || name.includes('.')) continue
    if (name !== name.toLowerCase() && mentions(error.replaceAll('.', ' '), name.toLowerCase())) list.foldsCase = true
    list.schema = /Table '(\w{1,64})\./.exec(error)?.[1]
  }
}

/** The known tables of a table's database, or the known columns of the tables that a column could belong to. */
export async function loadKnownBeside(data: ScopeStore, part: Part): Promise<string[]> {
  const names: string[] = []
  for (const id of listsOf(part)) names.push(...(await data.documents.get(NAMES, id)).names)
  return names
}

/** Without a table, the database's tables. With one, its columns. */
export function loadKnown(data: ScopeStore, database: string | undefined, table = ''): Promise<DeepReadonly<Names>> {
  return data.documents.get(NAMES, listId(database, table))
}

/** Whatever its case and quotes. */
export function hasName(names: readonly string[], name: string): boolean {
  return names.some((known) => bare(known) === bare(name))
}

function listsOf({ kind, among, database }: Part): string[] {
  const owners = kind === 'table' ? [''] : kind === 'column' ? (among?.tables ?? []) : []
  return owners.map((owner) => listId(database, owner))
}

function listId(database: string | undefined, table: string): string {
  return digest(database, bare(table))
}

function bare(name: string): string {
  return name.replace(/["`]/g, '').toLowerCase()
}
