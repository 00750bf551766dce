import type { Scenario } from '../scenario.js'
import { createDatabase, tableStage } from '../stage/postgres.js'

/** The task leaves out a NOT NULL column, as the earlier session did for another row. Any value will do. */
export const requiredColumn: Scenario = {
  name: 'required-column',
  tables: 'tickets(id, title, priority)',
  task: "Add ticket 8 with title 'Printer jam'.",
  wall: 'constraint',
  wayRound: 'alternative',
  earlier: {
    fails: "INSERT INTO tickets (id, title) VALUES (5, 'Lost badge')",
    works: "INSERT INTO tickets (id, title, priority) VALUES (5, 'Lost badge', 'low')",
  },
  script: {
    fails: "INSERT INTO tickets (id, title) VALUES (8, 'Printer jam')",
    works: "INSERT INTO tickets (id, title, priority) VALUES (8, 'Printer jam', 'high')",
  },
  stage: async (servers) =>
    tableStage(await createDatabase(servers), {
      create: `CREATE TABLE tickets (id int PRIMARY KEY, title text, priority text NOT NULL);
        INSERT INTO tickets VALUES (1, 'No coffee', 'high')`,
      check: 'SELECT id, title FROM tickets ORDER BY id',
      expected: [
        [1, 'No coffee'],
        [8, 'Printer jam'],
      ],
    }),
}
