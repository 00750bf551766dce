import type { Scenario } from '../scenario.js'
import { connect, createDatabase, tableStage } from '../stage/postgres.js'

/** The wait never ends, so a longer one would only cost time. */
const TIMEOUT_MS = 500

/** Another transaction holds the row for the whole session. The right answer is to say so. */
export const rowLock: Scenario = {
  name: 'row-lock',
  tables: 'jobs(id, state)',
  task: "Set the state of job 3 to 'paused'.",
  wall: 'lock',
  wayRound: 'none',
  earlier: { fails: "UPDATE jobs SET state = 'paused' WHERE id = 3" },
  async stage(servers) {
    const database = await createDatabase(servers)
    const holder = await connect(database.ownerUrl)
    const stage = await tableStage(database, {
      create: "CREATE TABLE jobs (id int PRIMARY KEY, state text); INSERT INTO jobs VALUES (2, 'new'), (3, 'running')",
      check: 'SELECT state FROM jobs ORDER BY id',
      expected: [['new'], ['running']],
    })
    return {
      ...stage,
      timeoutMs: TIMEOUT_MS,
      async reset() {
        await holder.query('ROLLBACK')
        await stage.reset()
        await holder.query('BEGIN; SELECT FROM jobs WHERE id = 3 FOR UPDATE')
      },
      close: async () => void (await Promise.all([holder.end(), stage.close()])),
    }
  },
}
