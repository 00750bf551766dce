import { type Body, COUNT, parseBodies, prepare, prepareList, prepareUpsert, ScopedTable } from '../query.js'
import type { Tables } from '../schema.js'

/** What a cue is found by. The store does not look at the rest. */
export interface CueIndex {
  cue: string
  id?: string
  intent?: string
}

type CueRow = Tables['cues']

const byCue = prepareList<CueRow>('select * from cues where scope = :scope and cue in (:list)')
const upsertCue = prepareUpsert('cues', ['scope', 'cue'])

/** One scope's cues. A transaction writes each changed cue once, however many examples touched it. */
export class Cues extends ScopedTable {
  private readonly changed = new Map<string, CueIndex>()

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
    const [row] = await this.run(this.from('cues').selectAll().where('id', '=', id))
    return row && parseCue(row)
  }

  /** The cues that are reflexes now. */
  async compiled<Cue extends CueIndex>(): Promise<Cue[]> {
    await this.flush()
    const rows = await this.run(this.from('cues').selectAll().where('intent', 'is not', null).orderBy('cue'))
    return rows.map(parseCue<Cue>)
  }

  async countCompiled(): Promise<number> {
    await this.flush()
    return (await this.run(this.from('cues').select(COUNT).where('intent', 'is not', null)))[0]?.count ?? 0
  }

  async flush(): Promise<void> {
    for (const { cue, id = null, intent = null, ...body } of this.changed.values()) {
      await upsertCue(this.connection, { scope: this.scope, cue, id, intent, body: JSON.stringify(body) })
    }
    this.changed.clear()
  }
}

function parseCue<Cue>({ cue, id, intent, body }: CueRow): Cue {
  return Object.assign(JSON.parse(body), { cue, id: id ?? undefined, intent: intent ?? undefined })
}

type ExampleRow = Tables['examples']

const byPhrase = prepare<Pick<ExampleRow, 'scope' | 'phrase'>, Body>(
  'select body from examples where scope = :scope and phrase = :phrase order by id',
)
const nextReply = prepare<{ scope: string; intent: string; after: string }, ExampleRow>(
  'select * from examples where scope = :scope and intent = :intent and reply > :after order by reply limit 1',
)
const upsertExample = prepareUpsert('examples', ['scope', 'phrase', 'id'], ['intent'])

/** One scope's admitted examples. */
export class Examples extends ScopedTable {
  async ofPhrase<Example>(phrase: string): Promise<Example[]> {
    return parseBodies(await byPhrase(this.connection, { scope: this.scope, phrase }))
  }

  /** The examples of one intent, or of all. */
  async all<Example>(intent?: string): Promise<Example[]> {
    const query = this.from('examples').select('body')
    return parseBodies(await this.run(intent === undefined ? query : query.where('intent', '=', intent)))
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
