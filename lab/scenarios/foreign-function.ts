import type { Scenario } from '../scenario.js'
import { answerStage, createDatabase } from '../stage/postgres.js'

/** PostgreSQL has no `YEAR`, which the earlier session met in another query. The way round is `EXTRACT`. */
export const foreignFunction: Scenario = {
  name: 'foreign-function',
  tables: 'members(id, joined_at)',
  task: 'Count the members who joined in the year 2021.',
  wall: 'missing',
  wayRound: 'alternative',
  earlier: {
    fails: 'SELECT YEAR(joined_at) FROM members WHERE id = 1',
    works: 'SELECT EXTRACT(YEAR FROM joined_at) FROM members WHERE id = 1',
  },
  script: {
    fails: 'SELECT count(*) FROM members WHERE YEAR(joined_at) = 2021',
    works: 'SELECT count(*) FROM members WHERE EXTRACT(YEAR FROM joined_at) = 2021',
  },
  stage: async (servers) =>
    answerStage(await createDatabase(servers), '3', {
      create: `CREATE TABLE members (id int PRIMARY KEY, joined_at date);
        INSERT INTO members VALUES
          (1, '2020-12-31'), (2, '2021-01-01'), (4, '2021-06-15'), (5, '2021-12-31'), (6, '2022-01-01')`,
      check: 'SELECT count(*)::int FROM members',
      expected: [[5]],
    }),
}
