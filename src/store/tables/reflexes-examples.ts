import { type Link, run } from '../backend.js'
import { type Body, parseBodies } from '../bodies.js'
import { prepare } from '../prepare.js'
import type { Tables } from '../schema.js'

type Row = Tables['examples']

const byPhrase = prepare<Pick<Row, 'scope' | 'phrase'>, Body>((db, { scope, phrase }) =>
  db.selectFrom('examples').select('body').where('scope', '=', scope).where('phrase', '=', phrase).orderBy('id'),
)
const nextReply = prepare<{ scope: string; intent: string; after: string }, Pick<Row, 'reply' | 'body'>>((db, values) =>
  db
    .selectFrom('examples')
    .select(['reply', 'body'])
    .where('scope', '=', values.scope)
    .where('intent', '=', values.intent)
    .where('reply', '>', values.after)
    .orderBy('reply')
    .limit(1),
)
const upsert = prepare<Row>((db, { scope, phrase, id, intent, reply, body }) =>
  db
    .insertInto('examples')
    .values({ scope, phrase, id, intent, reply, body })
    .onConflict((on) => on.columns(['scope', 'phrase', 'id']).doUpdateSet({ reply, body })),
)

/** One scope's admitted examples. */
export class Examples {
  constructor(
    private readonly link: Link,
    private readonly scope: string,
  ) {}

  async ofPhrase<Example>(phrase: string): Promise<Example[]> {
    return parseBodies(await byPhrase(this.link, { scope: this.scope, phrase }))
  }

  /** The examples of one intent, or of all. */
  async all<Example>(intent?: string): Promise<Example[]> {
    const rows = await run(this.link, (db) => {
      const query = db.selectFrom('examples').select('body').where('scope', '=', this.scope)
      return intent === undefined ? query : query.where('intent', '=', intent)
    })
    return parseBodies(rows)
  }

  /** An example of the intent that has a reply, provided that no other has a different one. */
  async withOnlyReply<Example>(intent: string): Promise<Example | undefined> {
    const [first] = await nextReply(this.link, { scope: this.scope, intent, after: '' })
    if (!first?.reply) return undefined
    const [second] = await nextReply(this.link, { scope: this.scope, intent, after: first.reply })
    return second ? undefined : JSON.parse(first.body)
  }

  async put(index: Omit<Row, 'scope' | 'body'>, example: object): Promise<void> {
    await upsert(this.link, { ...index, scope: this.scope, body: JSON.stringify(example) })
  }
}
