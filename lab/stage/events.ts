import type { Row } from '../../src/sql/index.js'
import type { Stage } from '../scenario.js'
import { createDatabase, execute, grantRead } from './postgres.js'
import type { Servers } from './servers.js'

export const EVENTS_TABLE = 'events(id, kind, path)'
const EVENTS = 5_000_000
/** Too short even for a scan that returns nothing, and a hundred times what a bounded read needs. */
const TIMEOUT_MS = 200
/** Else a scan's time would hang on idle cores, and its first rows on where the last scan stopped. */
const SETTINGS = ['max_parallel_workers_per_gather = 0', 'synchronize_seqscans = off']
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
    const settings = SETTINGS.map((setting) => `ALTER DATABASE ${database.name} SET ${setting}`)
    await execute(database.ownerUrl, [SEED, ...settings].join('; '))
    return database.agentUrl
  })
  return {
    url,
    timeoutMs: TIMEOUT_MS,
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
