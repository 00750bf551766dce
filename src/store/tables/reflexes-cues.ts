import { type Link, run } from '../backend.js'
import { prepare, prepareList } from '../prepare.js'
import type { Tables } from '../schema.js'

/** What a cue is found by. The store does not look at the rest. */
export interface CueIndex {
  cue: string
  id?: string
  intent?: string
}

type Row = Tables['cues']
type Found = Omit<Row, 'scope'>

const COLUMNS = ['cue', 'id', 'intent', 'body'] as const

const byCue = prepareList<Found>((db, scope, cues) =>
  db.selectFrom('cues').select(COLUMNS).where('scope', '=', scope).where('cue', 'in', cues),
)
const upsert = prepare<Row>((db, { scope, cue, id, intent, body }) =>
  db
    .insertInto('cues')
    .values({ scope, cue, id, intent, body })
    .onConflict((on) => on.columns(['scope', 'cue']).doUpdateSet({ id, intent, body })),
)

/** One scope's cues. A transaction writes each changed cue once, however many examples touched it. */
export class Cues {
  private readonly changed = new Map<string, CueIndex>()

  constructor(
    private readonly link: Link,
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
    for (const row of await byCue(this.link, this.scope, unseen)) found.set(row.cue, parse(row))
    return found
  }

  put(cue: CueIndex): void {
    this.changed.set(cue.cue, cue)
  }

  async withId<Cue extends CueIndex>(id: string): Promise<Cue | undefined> {
    await this.flush()
    const [row] = await run(this.link, (db) =>
      db.selectFrom('cues').select(COLUMNS).where('scope', '=', this.scope).where('id', '=', id),
    )
    return row && parse(row)
  }

  /** The cues that are reflexes now. */
  async compiled<Cue extends CueIndex>(): Promise<Cue[]> {
    await this.flush()
    const rows = await run(this.link, (db) =>
      db
        .selectFrom('cues')
        .select(COLUMNS)
        .where('scope', '=', this.scope)
        .where('intent', 'is not', null)
        .orderBy('cue'),
    )
    return rows.map(parse<Cue>)
  }

  async countCompiled(): Promise<number> {
    await this.flush()
    const [row] = await run(this.link, (db) =>
      db
        .selectFrom('cues')
        .select((eb) => eb.fn.count('intent').as('compiled'))
        .where('scope', '=', this.scope),
    )
    return Number(row?.compiled ?? 0)
  }

  async flush(): Promise<void> {
    for (const { cue, id = null, intent = null, ...body } of this.changed.values()) {
      await upsert(this.link, { scope: this.scope, cue, id, intent, body: JSON.stringify(body) })
    }
    this.changed.clear()
  }
}

function parse<Cue>({ cue, id, intent, body }: Found): Cue {
  return Object.assign(JSON.parse(body), { cue, id: id ?? undefined, intent: intent ?? undefined })
}
