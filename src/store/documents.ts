import type { Link } from './backend.js'
import { prepare } from './prepare.js'
import type { Tables } from './schema.js'

/** A kind of document, and what one holds before anything is written to it. */
export interface Shelf<Document> {
  name: string
  empty(): Document
}

type Row = Tables['documents']

const select = prepare<Omit<Row, 'body'>, Pick<Row, 'body'>>((db, { scope, shelf, id }) =>
  db.selectFrom('documents').select('body').where('scope', '=', scope).where('shelf', '=', shelf).where('id', '=', id),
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
  private readonly open = new Map<string, { shelf: Shelf<unknown>; id: string; stored: string; document: unknown }>()

  constructor(
    private readonly link: Link,
    private readonly scope: string,
  ) {}

  async get<Document>(shelf: Shelf<Document>, id = ''): Promise<Document> {
    const key = `${shelf.name} ${id}`
    const known = this.open.get(key)
    if (known) return known.document as Document
    const [row] = await select(this.link, { scope: this.scope, shelf: shelf.name, id })
    const stored = row?.body ?? JSON.stringify(shelf.empty())
    const document: Document = JSON.parse(stored)
    this.open.set(key, { shelf, id, stored, document })
    return document
  }

  /** Every document of a shelf that has been written, by id. Changes to these are not saved. */
  async all<Document>(shelf: Shelf<Document>): Promise<Map<string, Document>> {
    const rows = await selectShelf(this.link, { scope: this.scope, shelf: shelf.name })
    return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]))
  }

  /** Writes what changed and lets go of the rest. Documents fetched before this must be fetched again. */
  async flush(): Promise<void> {
    for (const { shelf, id, stored, document } of this.open.values()) {
      const body = JSON.stringify(document)
      if (body === stored) continue
      const key = { scope: this.scope, shelf: shelf.name, id }
      if (body === JSON.stringify(shelf.empty())) await remove(this.link, key)
      else await upsert(this.link, { ...key, body })
    }
    this.open.clear()
  }
}
