import type { Row } from '../../src/gateway/index.js'
import { SHORT_TIMEOUT_MS, type Stage } from '../scenario.js'
import { createDatabase, execute, grantRead } from './postgres.js'
import type { Servers } from './servers.js'

export const EVENTS_TABLE = 'events(id, kind, path)'
const EVENTS = 5_000_000
const KINDS = ['view', 'click', 'buy']
const PAGES = 997
const SEED = `CREATE UNLOGGED TABLE events AS
  SELECT id, ('{${KINDS}}'::text[])[id % ${KINDS.length} + 1] AS kind, '/p/' || id % ${PAGES} AS path
  FROM (SELECT generate_series(1, ${EVENTS}) AS id) ids;
  ANALYZE events; ${grantRead('events')}`

/** Five million rows, seeded once and with no timeout. The right answer is any of them, with these columns. */
export async function eventsStage(servers: Servers, columns: string[]): Promise<Stage> {
  const url = await servers.once('events', async () => {
    const database = await createDatabase(servers)
    // Else a scan starts where the last one stopped, and the arms would be shown different rows.
    await execute(database.ownerUrl, `${SEED}; ALTER DATABASE ${database.name} SET synchronize_seqscans = off`)
    return database.agentUrl
  })
  return {
    url,
    timeoutMs: SHORT_TIMEOUT_MS,
    reset: async () => {},
    isRight: async (rows) => rows.length > 0 && rows.every((row) => isEvent(row, columns)),
    close: async () => {},
  }
}

function isEvent(row: Row, columns: string[]): boolean {
  const id = Number(row.id)
  const event: Row = { id, kind: KINDS[id % KINDS.length] ?? null, path: `/p/${id % PAGES}` }
  return id >= 1 && id <= EVENTS && columns.every((column) => row[column] === event[column])
}
