import { setTimeout } from 'node:timers/promises'
import type pg from 'pg'
import type { Stage } from '../scenario.js'
import { connect, type Database, type Tables, tableStage } from './postgres.js'

const POLL_MS = 2
/** The victim closes the cycle, so it need not wait long before it looks for one. */
const VICTIM_LOOKS_AFTER = '10ms'
const CONTENDER_LOOKS_AFTER = '1h'
const GATE = 1

/**
 * A stage where the first update of `table` dies in a real deadlock, whatever its wording.
 *
 * A trigger counts updates in a row that the contender holds. PostgreSQL looks for a cycle once a wait, so a contender
 * that raced that look could lose. The trigger therefore stops at a gate first, and the victim's wait is the last.
 */
export async function deadlockStage(database: Database, table: string, tables: Tables): Promise<Stage> {
  const stage = await tableStage(database, { ...tables, create: `${tables.create}; ${countUpdates(table)}` })
  const [director, contender] = await Promise.all([connect(database.ownerUrl), connect(database.ownerUrl)])
  await director.query(`ALTER DATABASE ${database.name} SET deadlock_timeout = '${VICTIM_LOOKS_AFTER}'`)
  await contender.query(`SET deadlock_timeout = '${CONTENDER_LOOKS_AFTER}'`)
  const openGate = (): Promise<unknown> => director.query('SELECT pg_advisory_unlock_all()')
  let isSet = false
  return {
    ...stage,
    async reset() {
      await Promise.all([openGate(), contender.query('ROLLBACK')])
      await stage.reset()
      await director.query(`SELECT pg_advisory_lock(${GATE})`)
      await contender.query('BEGIN; UPDATE changes SET total = total + 1')
      isSet = true
    },
    async attend(answer) {
      if (!isSet || !(await seesWait(director, 'advisory', answer))) return
      isSet = false
      const contending = contender.query(`SELECT FROM ${table} FOR UPDATE; ROLLBACK`)
      await seesWait(director, 'transactionid', contending)
      await openGate()
      await contending
    },
    close: async () => void (await Promise.all([director.end(), contender.end(), stage.close()])),
  }
}

function countUpdates(table: string): string {
  return `CREATE TABLE changes AS SELECT 0 AS total;
    CREATE FUNCTION count_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM pg_advisory_xact_lock(${GATE}); UPDATE changes SET total = total + 1; RETURN NULL;
    END $$;
    CREATE TRIGGER count_change AFTER UPDATE ON ${table} FOR EACH ROW EXECUTE FUNCTION count_change()`
}

/** Whether `pg_stat_activity` shows a wait of some kind before the statement ends. */
async function seesWait(director: pg.Client, event: string, statement: Promise<unknown>): Promise<boolean> {
  const ended = Promise.allSettled([statement])
  const waiting = 'SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = $1'
  do {
    if ((await director.query(waiting, [event])).rowCount) return true
  } while (!(await Promise.race([ended, setTimeout(POLL_MS)])))
  return false
}
