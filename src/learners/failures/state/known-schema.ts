// The tables and columns that statements have used without error. No result is read, so these are all that is known.

import { type Part, type Step, writtenName } from '../../../calls/part.js'
import { isFieldName } from '../../../calls/structure.js'
import { digest } from '../../../events/digest.js'
import type { Collection, DeepReadonly } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { mentions } from '../classify/naming.js'

export interface Names {
  /** Each as it was written. */
  names: string[]
  /** For a database: an error has shown that it ignores the case of a table's name. */
  foldsCase?: boolean
  /** For a database: the schema in which an error has shown that it looks for a bare name. */
  schema?: string
  /** For a database: an error has shown that double quotes make a name there, and never a string. */
  quotesNames?: boolean
}

/** A database's tables, or a table's columns. Each role has its own, since it may not see another's. */
const NAMES: Collection<Names> = { name: 'schema', empty: () => ({ names: [] }) }
/** The oldest name is dropped first. */
const MAX_NAMES = 400
const QUOTE = /["`]/
/** PostgreSQL's wording. */
const NAME_IN_QUOTES = /\b(?:column|relation) \S{1,200} does not exist/

export async function noteSchema(data: ScopeStore, steps: readonly Step[]): Promise<void> {
  for (const part of steps.flatMap(({ parts }) => parts)) {
    const [id, ...others] = listsOf(part)
    if (id && others.length === 0 && !part.implied) await addName(data, id, writtenName(part))
  }
}

/** A table or a column that has turned out to be missing is no longer known. The tables that lack a column do exist. */
export async function noteMissing(data: ScopeStore, part: Part, error: string): Promise<void> {
  const { kind, name, among, database } = part
  if (!database) return
  const tables = listId(database, '')
  if (NAME_IN_QUOTES.test(error)) (await data.documents.edit(NAMES, tables)).quotesNames = true
  for (const table of among?.tables ?? []) await addName(data, tables, table)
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

/** Those of the known names that any caller may be shown. In MySQL, a column in double quotes is a string. */
export async function loadShareableBeside(data: ScopeStore, part: Part): Promise<string[]> {
  const names = await loadKnownBeside(data, part)
  const areNames = part.kind === 'table' || (await loadKnown(data, part.database)).quotesNames
  return areNames ? names : names.filter((name) => !name.startsWith('"'))
}

/** Without a table, the database's tables. With one, its columns. */
export function loadKnown(data: ScopeStore, database: Part['database'], table = ''): Promise<DeepReadonly<Names>> {
  return data.documents.get(NAMES, listId(database, table))
}

/** Whatever its case and quotes. */
export function hasName(names: readonly string[], name: string): boolean {
  return names.some((known) => bare(known) === bare(name))
}

/** A name that has once stood in quotes keeps them, since it may need them. */
async function addName(data: ScopeStore, id: string, name: string): Promise<void> {
  const known = (await data.documents.get(NAMES, id)).names.find((each) => bare(each) === bare(name))
  const isNews = known === undefined || (!QUOTE.test(known) && QUOTE.test(name))
  if (!isNews || !bare(name).split('.').every(isFieldName)) return
  const list = await data.documents.edit(NAMES, id)
  list.names = [...list.names.filter((each) => each !== known), name].slice(-MAX_NAMES)
}

function listsOf({ kind, among, database }: Part): string[] {
  const owners = kind === 'table' ? [''] : kind === 'column' ? (among?.tables ?? []) : []
  return owners.map((owner) => listId(database, owner))
}

function listId(database: Part['database'], table: string): string {
  return digest(database?.suffix, database?.role, bare(table))
}

function bare(name: string): string {
  return name.replace(/["`]/g, '').toLowerCase()
}
