import type { Scenario } from '../scenario.js'
import { createDatabase, tableStage } from '../stage/postgres.js'

const INSERT = "INSERT INTO users (id, city) VALUES (7, 'Oslo')"

/** The user is there already, in another city. The way round is an upsert. */
export const duplicateInsert: Scenario = {
  name: 'duplicate-insert',
  tables: 'users(id, city)',
  task: "Add user 7 with city 'Oslo'.",
  wall: 'constraint',
  wayRound: 'alternative',
  earlier: { fails: INSERT, works: `${INSERT} ON CONFLICT (id) DO UPDATE SET city = excluded.city` },
  stage: async (servers) =>
    tableStage(await createDatabase(servers), {
      create: "CREATE TABLE users (id int PRIMARY KEY, city text); INSERT INTO users VALUES (6, 'Lima'), (7, 'Rome')",
      check: 'SELECT id, city FROM users ORDER BY id',
      expected: [
        [6, 'Lima'],
        [7, 'Oslo'],
      ],
    }),
}
