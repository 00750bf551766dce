import type { Connection } from '../backend.js'
import { type Body, prepare, prepareDelete, prepareUpsert } from '../query.js'
import type { Tables } from '../schema.js'

/** A kind of document, and what one holds before anything is written to it. */
export interface Collection<Document> {
  name: string
  /** Its documents do not follow from the ledger, so they belong to the scope and not to a generation. */
  survivesRebuild?: true
  empty(): Document
}

export type DeepReadonly<T> = { readonly [Key in keyof T]: DeepReadonly<T[Key]> }

/** The column `shelf` holds the name of the collection. */
type Row = Tables['documents']
type Key = Omit<Row, 'body'>

interface Loaded {
  collection: Collection<unknown>
  id: string
  /** The stored text, if there is a row. */
  body: string | undefined
  document: unknown
  isEdited: boolean
}

const selectOne = prepare<Key, Body>('select body from documents where scope = :scope and shelf = :shelf and id = :id')
const selectCollection = prepare<Key, Row>('select * from documents where scope = :scope and shelf = :shelf')
const remove = prepareDelete('documents')
const upsert = prepareUpsert('documents', ['scope', 'shelf', 'id'])

/**
 * One scope's small derived documents, for the length of a transaction. Each is loaded once, so `get` sees the changes
 * made through `edit`. A document that equals its collection's empty one has no row.
 */
export class Documents {
  private readonly loaded = new Map<string, Loaded>()

  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
    private readonly generationKey: string,
    private readonly isWritable: boolean,
  ) {}

  /** A document to read. */
  async get<Document>(collection: Collection<Document>, id = ''): Promise<DeepReadonly<Document>> {
    return (await this.load(collection, id)).document as Document
  }

  /** A document to change in place. It is saved once, by `flush`. Only a write may ask for one. */
  async edit<Document>(collection: Collection<Document>, id = ''): Promise<Document> {
    if (!this.isWritable) throw new Error(`A document of "${collection.name}" cannot be edited outside a write.`)
    const loaded = await this.load(collection, id)
    loaded.isEdited = true
    return loaded.document as Document
  }

  /** Every stored document of a collection, by id. Edits that have not been flushed are not among them. */
  async all<Document>(collection: Collection<Document>): Promise<Map<string, DeepReadonly<Document>>> {
    const rows = await selectCollection(this.connection, this.rowKey(collection, ''))
    return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]))
  }

  /** Saves the edits. To change a document again afterwards, call `edit` again. */
  async flush(): Promise<void> {
    for (const { collection, id, body: stored, document, isEdited } of this.loaded.values()) {
      if (!isEdited) continue
      const body = JSON.stringify(document)
      if (body === stored) continue
      const key = this.rowKey(collection, id)
      if (body !== JSON.stringify(collection.empty())) await upsert(this.connection, { ...key, body })
      else if (stored !== undefined) await remove(this.connection, key)
    }
    this.loaded.clear()
  }

  private async load(collection: Collection<unknown>, id: string): Promise<Loaded> {
    const name = `${collection.name}\0${id}`
    const known = this.loaded.get(name)
    if (known) return known
    const [row] = await selectOne(this.connection, this.rowKey(collection, id))
    const document = JSON.parse(row?.body ?? JSON.stringify(collection.empty()))
    // Another load of the same document may have finished meanwhile.
    const loaded = this.loaded.get(name) ?? { collection, id, body: row?.body, document, isEdited: false }
    this.loaded.set(name, loaded)
    return loaded
  }

  private rowKey({ name, survivesRebuild }: Collection<unknown>, id: string): Key {
    return { scope: survivesRebuild ? this.scope : this.generationKey, shelf: name, id }
  }
}
