import { type Link, run } from './backend.js'
import { prepare } from './prepare.js'
import type { Tables } from './schema.js'

type Row = Tables['readings']

const newest = prepare<Pick<Row, 'log'>, Row>((db, { log }) =>
  db.selectFrom('readings').selectAll().where('log', '=', log).orderBy('batch', 'desc').limit(1),
)
const insert = prepare<Row>((db, { log, batch, body }) => db.insertInto('readings').values({ log, batch, body }))

/** What has been read of each log, a batch at a time. */
export class Readings {
  constructor(private readonly link: Link) {}

  async last<Reading>(log: string): Promise<Reading | undefined> {
    const [row] = await newest(this.link, { log })
    return row && JSON.parse(row.body)
  }

  async all<Reading>(log: string): Promise<Reading[]> {
    const rows = await run(this.link, (db) =>
      db.selectFrom('readings').select('body').where('log', '=', log).orderBy('batch'),
    )
    return rows.map(({ body }) => JSON.parse(body))
  }

  async add(log: string, reading: object): Promise<void> {
    await this.link.backend.lock(this.link, log)
    const [last] = await newest(this.link, { log })
    await insert(this.link, { log, batch: (last?.batch ?? 0) + 1, body: JSON.stringify(reading) })
  }

  async clear(log: string): Promise<void> {
    await run(this.link, (db) => db.deleteFrom('readings').where('log', '=', log))
  }
}
