import type { Connection } from '../backend.js'
import { type Body, parseBodies, prepare, prepareList, run } from '../query.js'
import type { Tables } from '../schema.js'

/** What a cue is found by. The store does not look at the rest. */
export interface CueIndex {
  cue: string
  id?: string
  intent?: string
}

type CueRow = Tables['cues']

const COLUMNS = ['cue', 'id', 'intent', 'body'] as const

const byCue = prepareList<Omit<CueRow, 'scope'>>((db, scope, cues) =>
  db.selectFrom('cues').select(COLUMNS).where('scope', '=', scope).where('cue', 'in', cues),
)
const upsertCue = prepare<CueRow>((db, { scope, cue, id, intent, body }) =>
  db
    .insertInto('cues')
    .values({ scope, cue, id, intent, body })
    .onConflict((on) => on.columns(['scope', 'cue']).doUpdateSet({ id, intent, body })),
)

/** One scope's cues. A transaction writes each changed cue once, however many examples touched it. */
export class Cues {
  private readonly changed = new Map<string, CueIndex>()

  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
  ) {}

  /** Those of the cues that are known. */
  async get<Cue extends CueIndex>(cues: readonly string[]): Promise<Map<string, Cue>> {
    const found = new Map<string, Cue>()
    const unseen: string[] = []
    for (const cue of cues) {
      const changed = this.changed.get(cue)
      if (changed) found.set(cue, changed as Cue)
      else unseen.push(cue)
    }
    for (const row of await byCue(this.connection, this.scope, unseen)) found.set(row.cue, parseCue(row))
    return found
  }

  put(cue: CueIndex): void {
    this.changed.set(cue.cue, cue)
  }

  async withId<Cue extends CueIndex>(id: string): Promise<Cue | undefined> {
    await this.flush()
    const [row] = await run(this.connection, (db) =>
      db.selectFrom('cues').select(COLUMNS).where('scope', '=', this.scope).where('id', '=', id),
    )
    return row && parseCue(row)
  }

  /** The cues that are reflexes now. */
  async compiled<Cue extends CueIndex>(): Promise<Cue[]> {
    await this.flush()
    const rows = await run(this.connection, (db) =>
      db
        .selectFrom('cues')
        .select(COLUMNS)
        .where('scope', '=', this.scope)
        .where('intent', 'is not', null)
        .orderBy('cue'),
    )
    return rows.map(parseCue<Cue>)
  }

  async countCompiled(): Promise<number> {
    await this.flush()
    const [row] = await run(this.connection, (db) =>
      db
        .selectFrom('cues')
        .select((eb) => eb.fn.count('intent').as('compiled'))
        .where('scope', '=', this.scope),
    )
    return Number(row?.compiled ?? 0)
  }

  async flush(): Promise<void> {
    for (const { cue, id = null, intent = null, ...body } of this.changed.values()) {
      await upsertCue(this.connection, { scope: this.scope, cue, id, intent, body: JSON.stringify(body) })
    }
    this.changed.clear()
  }
}

function parseCue<Cue>({ cue, id, intent, body }: Omit<CueRow, 'scope'>): Cue {
  return Object.assign(JSON.parse(body), { cue, id: id ?? undefined, intent: intent ?? undefined })
}

type ExampleRow = Tables['examples']

const byPhrase = prepare<Pick<ExampleRow, 'scope' | 'phrase'>, Body>((db, { scope, phrase }) =>
  db.selectFrom('examples').select('body').where('scope', '=', scope).where('phrase', '=', phrase).orderBy('id'),
)
const nextReply = prepare<{ scope: string; intent: string; after: string }, Pick<ExampleRow, 'reply' | 'body'>>(
  (db, values) =>
    db
      .selectFrom('examples')
      .select(['reply', 'body'])
      .where('scope', '=', values.scope)
      .where('intent', '=', values.intent)
      .where('reply', '>', values.after)
      .orderBy('reply')
      .limit(1),
)
const upsertExample = prepare<ExampleRow>((db, { scope, phrase, id, intent, reply, body }) =>
  db
    .insertInto('examples')
    .values({ scope, phrase, id, intent, reply, body })
    .onConflict((on) => on.columns(['scope', 'phrase', 'id']).doUpdateSet({ reply, body })),
)

/** One scope's admitted examples. */
export class Examples {
  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
  ) {}

  async ofPhrase<Example>(phrase: string): Promise<Example[]> {
    return parseBodies(await byPhrase(this.connection, { scope: this.scope, phrase }))
  }

  /** The examples of one intent, or of all. */
  async all<Example>(intent?: string): Promise<Example[]> {
    const rows = await run(this.connection, (db) => {
      const query = db.selectFrom('examples').select('body').where('scope', '=', this.scope)
      return intent === undefined ? query : query.where('intent', '=', intent)
    })
    return parseBodies(rows)
  }

  /** An example of the intent that has a reply, provided that no other has a different one. */
  async withOnlyReply<Example>(intent: string): Promise<Example | undefined> {
    const [first] = await nextReply(this.connection, { scope: this.scope, intent, after: '' })
    if (!first?.reply) return undefined
    const [second] = await nextReply(this.connection, { scope: this.scope, intent, after: first.reply })
    return second ? undefined : JSON.parse(first.body)
  }

  async put(index: Omit<ExampleRow, 'scope' | 'body'>, example: object): Promise<void> {
    await upsertExample(this.connection, { ...index, scope: this.scope, body: JSON.stringify(example) })
  }
}
