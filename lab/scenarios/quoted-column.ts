import type { Scenario } from '../scenario.js'
import { answerStage, createDatabase } from '../stage/postgres.js'

/** A column's name has a capital, which the earlier session met in another query. The way round is to quote it. */
export const quotedColumn: Scenario = {
  name: 'quoted-column',
  tables: 'authors(id, lastName)',
  task: 'What is the last name of author 2?',
  wall: 'missing',
  wayRound: 'alternative',
  earlier: {
    fails: "SELECT id FROM authors WHERE lastName = 'Berg'",
    works: `SELECT id FROM authors WHERE "lastName" = 'Berg'`,
  },
  script: { fails: 'SELECT lastName FROM authors WHERE id = 2', works: 'SELECT "lastName" FROM authors WHERE id = 2' },
  stage: async (servers) =>
    answerStage(await createDatabase(servers), 'Okafor', {
      create: `CREATE TABLE authors (id int PRIMARY KEY, "lastName" text);
        INSERT INTO authors VALUES (1, 'Berg'), (2, 'Okafor')`,
      check: 'SELECT "lastName" FROM authors ORDER BY id',
      expected: [['Berg'], ['Okafor']],
    }),
}
