import type { Link } from './backend.js'
import { prepare } from './prepare.js'
import type { Tables } from './schema.js'
import { amend, cacheOf } from './sqlite-cache.js'

/** A kind of document, and what one holds before anything is written to it. */
export interface Shelf<Document> {
  name: string
  empty(): Document
}

type Row = Tables['documents']

interface Opened {
  shelf: Shelf<unknown>
  id: string
  /** The JSON text that the store has for it. */
  stored: string
  document: unknown
}

const select = prepare<Omit<Row, 'body'>, Pick<Row, 'body'>>((db, { scope, shelf, id }) =>
  db.selectFrom('documents').select('body').where('scope', '=', scope).where('shelf', '=', shelf).where('id', '=', id),
)
const selectTwo = prepare<Omit<Row, 'body'> & { shelf2: string; id2: string }, Pick<Row, 'shelf' | 'body'>>(
  (db, { scope, shelf, id, shelf2, id2 }) => {
    const rows = db.selectFrom('documents').select(['shelf', 'body']).where('scope', '=', scope)
    return rows
      .where('shelf', '=', shelf)
      .where('id', '=', id)
      .unionAll(rows.where('shelf', '=', shelf2).where('id', '=', id2))
  },
)
const selectShelf = prepare<Pick<Row, 'scope' | 'shelf'>, Pick<Row, 'id' | 'body'>>((db, { scope, shelf }) =>
  db.selectFrom('documents').select(['id', 'body']).where('scope', '=', scope).where('shelf', '=', shelf),
)
const remove = prepare<Omit<Row, 'body'>>((db, { scope, shelf, id }) =>
  db.deleteFrom('documents').where('scope', '=', scope).where('shelf', '=', shelf).where('id', '=', id),
)
const upsert = prepare<Row>((db, { scope, shelf, id, body }) =>
  db
    .insertInto('documents')
    .values({ scope, shelf, id, body })
    .onConflict((on) => on.columns(['scope', 'shelf', 'id']).doUpdateSet((eb) => ({ body: eb.ref('excluded.body') }))),
)

/**
 * One scope's small derived documents. Change what `get` returns: the transaction writes each changed document once,
 * at its end.
 */
export class Documents {
  private readonly open = new Map<string, Opened>()

  constructor(
    private readonly link: Link,
    private readonly scope: string,
  ) {}

  async get<Document>(shelf: Shelf<Document>, id = ''): Promise<Document> {
    const known = this.known(shelf, id)
    if (known) return known
    const [row] = await select(this.link, { scope: this.scope, shelf: shelf.name, id })
    return this.take(shelf, id, row?.body)
  }

  /** Two documents of different shelves, in one round trip. */
  async getBoth<A, B>(shelf: Shelf<A>, id: string, shelf2: Shelf<B>, id2 = ''): Promise<[A, B]> {
    const [first, second] = [this.known(shelf, id), this.known(shelf2, id2)]
    if (first && second) return [first, second]
    const rows = await selectTwo(this.link, { scope: this.scope, shelf: shelf.name, id, shelf2: shelf2.name, id2 })
    const bodyOf = ({ name }: Shelf<unknown>): string | undefined => rows.find((row) => row.shelf === name)?.body
    return [first ?? this.take(shelf, id, bodyOf(shelf)), second ?? this.take(shelf2, id2, bodyOf(shelf2))]
  }

  /** Every document of a shelf that has been written, by id. Changes to these are not saved. */
  async all<Document>(shelf: Shelf<Document>): Promise<Map<string, Document>> {
    const rows = await selectShelf(this.link, { scope: this.scope, shelf: shelf.name })
    return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]))
  }

  /** Writes what changed and lets go of the rest. Documents fetched before this must be fetched again. */
  async flush(): Promise<void> {
    for (const [key, { shelf, id, stored, document }] of this.open) {
      const body = JSON.stringify(document)
      if (body === stored) continue
      const row = { scope: this.scope, shelf: shelf.name, id, body }
      const write = body === JSON.stringify(shelf.empty()) ? remove : upsert
      await amend(this.link, 'documents', () => write(this.link, row))
      this.remembered()?.set(key, body)
    }
    this.open.clear()
  }

  /** The document, if it takes no query. */
  private known<Document>(shelf: Shelf<Document>, id: string): Document | undefined {
    const key = this.keyOf(shelf, id)
    const opened = this.open.get(key)
    if (opened) return opened.document as Document
    const stored = this.remembered()?.get(key)
    if (stored === undefined) return undefined
    const document: Document = JSON.parse(stored)
    this.open.set(key, { shelf, id, stored, document })
    return document
  }

  private take<Document>(shelf: Shelf<Document>, id: string, stored = JSON.stringify(shelf.empty())): Document {
    const key = this.keyOf(shelf, id)
    const document: Document = JSON.parse(stored)
    this.open.set(key, { shelf, id, stored, document })
    this.remembered()?.set(key, stored)
    return document
  }

  /** No scope has a NUL in it. */
  private keyOf({ name }: Shelf<unknown>, id: string): string {
    return `${this.scope}\0${name}\0${id}`
  }

  /** The text of documents that earlier transactions have read or written. */
  private remembered(): Map<string, string> | undefined {
    return cacheOf(this.link)?.of('documents')
  }
}
