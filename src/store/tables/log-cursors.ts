import type { DriverConnection } from '../backend.js'
import { parseBodies, prepare, prepareDelete, prepareUpsert, run } from '../query.js'
import type { Tables } from '../schema.js'

type Row = Tables['readings']

/** A row may list the calls of a whole batch. */
const PAGE = 50

const newest = prepare<Pick<Row, 'log'>, Row>('select * from readings where log = :log order by batch desc limit 1')
const all = prepare<Pick<Row, 'log'>, Row>('select * from readings where log = :log order by batch')
const upsert = prepareUpsert('readings', ['log', 'batch'])
const remove = prepareDelete('readings')

/** How far each log has been read: one row of the table `readings` for each batch. */
export class LogCursors {
  constructor(private readonly connection: DriverConnection) {}

  async last<Progress>(log: string): Promise<Progress | undefined> {
    const [row] = await newest(this.connection, { log })
    return row && JSON.parse(row.body)
  }

  async all<Progress>(log: string): Promise<Progress[]> {
    return parseBodies(await all(this.connection, { log }))
  }

  async add(log: string, progress: object): Promise<void> {
    await this.connection.lock(log)
    const [last] = await newest(this.connection, { log })
    await this.load({ log, batch: (last?.batch ?? 0) + 1, body: JSON.stringify(progress) })
  }

  /** The next rows of all logs, as they are stored. */
  page(after: Omit<Row, 'body'> = { log: '', batch: 0 }): Promise<Row[]> {
    return run(this.connection, (db) =>
      db
        .selectFrom('readings')
        .select(['log', 'batch', 'body'])
        .where((eb) => eb(eb.refTuple('log', 'batch'), '>', eb.tuple(after.log, after.batch)))
        .orderBy('log')
        .orderBy('batch')
        .limit(PAGE),
    )
  }

  /** Stores a row of `page`, over any that is in its place. */
  async load(row: Row): Promise<void> {
    await upsert(this.connection, row)
  }

  /** Replaces the progress that was stored for each batch of a log. */
  async change<Progress>(log: string, changed: (progress: Progress) => Progress): Promise<void> {
    await this.connection.lock(log)
    const rows = await all(this.connection, { log })
    for (const row of rows) await this.load({ ...row, body: JSON.stringify(changed(JSON.parse(row.body))) })
  }

  async clear(log: string): Promise<void> {
    await remove(this.connection, { log })
  }
}
