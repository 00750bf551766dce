import type { CollectionInfo, Db } from 'mongodb'
import type { Column, Table, TableState } from '../database.js'
import { CATALOG_TIMEOUT_MS } from '../timeouts.js'

/** A collection declares no columns, so they are read off its first documents. */
const SAMPLE_DOCUMENTS = 100
const LIMIT = { timeoutMS: CATALOG_TIMEOUT_MS }

export async function listCollections(db: Db): Promise<Table[]> {
  const tables: Table[] = []
  for (const info of await findCollections(db, {})) {
    if (!info.name.startsWith('system.'))
      tables.push({ ...(await loadCollection(db, info)), columns: await sampleColumns(db, info) })
  }
  return tables.sort((a, b) => a.name.localeCompare(b.name))
}

export async function loadCollectionState(db: Db, table: string): Promise<TableState | undefined> {
  const [info] = await findCollections(db, { name: /^"(.*)"$/s.exec(table)?.[1] ?? table.toLowerCase() })
  if (!info) return undefined
  const { rows, indexes } = await loadCollection(db, info)
  return { definition: [info.options, indexes], rows }
}

function findCollections(db: Db, filter: { name?: string }): Promise<CollectionInfo[]> {
  return db.listCollections(filter, { ...LIMIT, nameOnly: false }).toArray()
}

async function loadCollection(db: Db, { name, type, options }: CollectionInfo): Promise<Omit<Table, 'columns'>> {
  if (type === 'view') return { name, kind: 'view', indexes: [], constraints: [], triggers: [] }
  const collection = db.collection(name)
  const [rows, indexes] = await Promise.all([collection.estimatedDocumentCount(LIMIT), collection.indexes(LIMIT)])
  return {
    name,
    kind: 'collection',
    rows,
    indexes: indexes.map(({ v, ...index }) => `INDEX ${JSON.stringify(index)}`).sort(),
    constraints: options?.validator ? [`VALIDATOR ${JSON.stringify(options.validator)}`] : [],
    triggers: [],
  }
}

async function sampleColumns(db: Db, { name }: CollectionInfo): Promise<Column[]> {
  const pipeline = [
    { $limit: SAMPLE_DOCUMENTS },
    { $project: { field: { $objectToArray: '$$ROOT' } } },
    { $unwind: { path: '$field', includeArrayIndex: 'place' } },
    { $group: { _id: '$field.k', types: { $addToSet: { $type: '$field.v' } }, place: { $min: '$place' } } },
    { $sort: { place: 1, _id: 1 } },
  ]
  const fields = await db.collection(name).aggregate<{ _id: string; types: string[] }>(pipeline, LIMIT).toArray()
  return fields.map(({ _id, types }) => ({ name: _id, type: types.sort().join(' | '), nullable: _id !== '_id' }))
}
