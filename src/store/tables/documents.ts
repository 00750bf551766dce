import type { Link } from '../backend.js'
import { prepare } from '../prepare.js'
import type { Tables } from '../schema.js'
import { amend, cacheOf } from '../sqlite/cache.js'
import { KEPT_SHELVES } from '../upkeep-shelves.js'

/** A kind of document, and what one holds before anything is written to it. */
export interface Collection<Document> {
  name: string
  empty(): Document
}

type Row = Tables['documents']

/** A document as the store has it. */
interface Stored {
  text: string
  /** Parsed once, for all who only look. */
  shared?: unknown
}

interface Opened {
  shelf: Collection<unknown>
  id: string
  stored: Stored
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
  /** What the connection does not remember. */
  private fetched: Map<string, Stored> | undefined

  constructor(
    private readonly link: Link,
    private readonly scope: string,
    private readonly generationKey: string,
  ) {}

  async get<Document>(shelf: Collection<Document>, id = ''): Promise<Document> {
    const key = this.keyOf(shelf, id)
    const opened = this.open.get(key)
    if (opened) return opened.document as Document
    const stored = this.remembered(shelf).get(key) ?? (await this.fetch(shelf, id))
    const document: Document = JSON.parse(stored.text)
    this.open.set(key, { shelf, id, stored, document })
    return document
  }

  /** A cheaper `get` for a document that is only looked at. It may be shared, so no part of it may be changed. */
  async peek<Document>(shelf: Collection<Document>, id = ''): Promise<Readonly<Document>> {
    return this.glimpse(shelf, id) ?? sharedOf(await this.fetch(shelf, id))
  }

  /** Peeks at documents of two derived shelves in one round trip. */
  async peekBoth<A, B>(
    shelf: Collection<A>,
    id: string,
    shelf2: Collection<B>,
    id2 = '',
  ): Promise<[Readonly<A>, Readonly<B>]> {
    const first = this.glimpse(shelf, id)
    const second = this.glimpse(shelf2, id2)
    if (first && second) return [first, second]
    const rows = await selectTwo(this.link, {
      scope: this.generationKey,
      shelf: shelf.name,
      id,
      shelf2: shelf2.name,
      id2,
    })
    const textOf = ({ name }: Collection<unknown>): string | undefined => rows.find((row) => row.shelf === name)?.body
    return [
      first ?? sharedOf(this.remember(shelf, id, textOf(shelf))),
      second ?? sharedOf(this.remember(shelf2, id2, textOf(shelf2))),
    ]
  }

  /** Every document of a shelf that has been written, by id. Changes to these are not saved. */
  async all<Document>(shelf: Collection<Document>): Promise<Map<string, Document>> {
    const rows = await selectShelf(this.link, { scope: this.ownerOf(shelf), shelf: shelf.name })
    return new Map(rows.map(({ id, body }) => [id, JSON.parse(body)]))
  }

  /** Writes what changed and lets go of the rest. Documents fetched before this must be fetched again. */
  async flush(): Promise<void> {
    for (const { shelf, id, stored, document } of this.open.values()) {
      const body = JSON.stringify(document)
      if (body === stored.text) continue
      const write = body === emptyText(shelf) ? remove : upsert
      await amend(this.link, 'documents', () =>
        write(this.link, { scope: this.ownerOf(shelf), shelf: shelf.name, id, body }),
      )
      this.remember(shelf, id, body)
    }
    this.open.clear()
    this.fetched = undefined
  }

  private glimpse<Document>(shelf: Collection<Document>, id: string): Document | undefined {
    const key = this.keyOf(shelf, id)
    const opened = this.open.get(key)
    if (opened) return opened.document as Document
    const stored = this.remembered(shelf).get(key)
    return stored && sharedOf(stored)
  }

  private async fetch(shelf: Collection<unknown>, id: string): Promise<Stored> {
    const [row] = await select(this.link, { scope: this.ownerOf(shelf), shelf: shelf.name, id })
    return this.remember(shelf, id, row?.body)
  }

  private remember(shelf: Collection<unknown>, id: string, text = emptyText(shelf)): Stored {
    const stored = { text, shared: undefined }
    this.remembered(shelf).set(this.keyOf(shelf, id), stored)
    return stored
  }

  private remembered({ name }: Collection<unknown>): Map<string, Stored> {
    // A rebuild's cache holds only for its own generation.
    const cache = KEPT_SHELVES.includes(name) ? undefined : cacheOf(this.link)
    if (cache) return cache.of('documents')
    this.fetched ??= new Map()
    return this.fetched
  }

  /** Notes on the ledger's upkeep belong to no generation. */
  private ownerOf({ name }: Collection<unknown>): string {
    return KEPT_SHELVES.includes(name) ? this.scope : this.generationKey
  }

  /** No scope has a NUL in it, and no shelf is named like a generation. */
  private keyOf(shelf: Collection<unknown>, id: string): string {
    return `${this.ownerOf(shelf)}\0${shelf.name}\0${id}`
  }
}

function sharedOf<Document>(stored: Stored): Document {
  stored.shared ??= JSON.parse(stored.text)
  return stored.shared as Document
}

const EMPTY_TEXTS = new WeakMap<Collection<unknown>, string>()

function emptyText(shelf: Collection<unknown>): string {
  const text = EMPTY_TEXTS.get(shelf) ?? JSON.stringify(shelf.empty())
  EMPTY_TEXTS.set(shelf, text)
  return text
}
