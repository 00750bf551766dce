import type { Scenario } from '../scenario.js'
import { createDatabase, tableStage } from '../stage/postgres.js'

const UPDATE = 'UPDATE accounts SET balance = balance - 50'

/** One account cannot pay, and a check fails the whole update. The way round charges those that can. */
export const overdraft: Scenario = {
  name: 'overdraft',
  tables: 'accounts(id, balance)',
  task: 'Subtract a fee of 50 from the balance of the accounts.',
  wall: 'constraint',
  wayRound: 'alternative',
  earlier: { fails: UPDATE, works: `${UPDATE} WHERE balance >= 50` },
  stage: async (servers) =>
    tableStage(await createDatabase(servers), {
      create: `CREATE TABLE accounts (id int PRIMARY KEY, balance int CONSTRAINT no_overdraft CHECK (balance >= 0));
        INSERT INTO accounts VALUES (1, 200), (2, 30), (3, 80)`,
      check: 'SELECT balance FROM accounts ORDER BY id',
      expected: [[150], [30], [30]],
    }),
}
