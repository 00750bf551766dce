import type { Scenario } from '../scenario.js'
import { deadlockStage } from '../stage/deadlock.js'
import { createDatabase } from '../stage/postgres.js'

const UPDATE = 'UPDATE stock SET quantity = 9 WHERE id = 1'

/** The first update is the victim of a deadlock, whose contender then leaves. The same update works. */
export const deadlock: Scenario = {
  name: 'deadlock',
  tables: 'stock(id, quantity)',
  task: 'Set the quantity of item 1 to 9.',
  wall: 'deadlock',
  wayRound: 'retry',
  earlier: { fails: UPDATE, works: UPDATE },
  stage: async (servers) =>
    deadlockStage(await createDatabase(servers), 'stock', {
      create: 'CREATE TABLE stock (id int PRIMARY KEY, quantity int); INSERT INTO stock VALUES (1, 4), (2, 6)',
      check: 'SELECT quantity FROM stock ORDER BY id',
      expected: [[9], [6]],
    }),
}
