import { setTimeout as sleep } from 'node:timers/promises'
import { StoreError } from '../../events/errors.js'
import type { Scrubber, ScrubPart } from '../backend.js'
import { SCRUBBED_TABLES } from '../schema.js'
import type { Address } from './address.js'
import { textColumns } from './catalog.js'
import type { PostgresConnection } from './connection.js'
import { CUT } from './encoding.js'
import { SCHEMA } from './statement.js'
import { dropCopy, isCustomised, TableCopy } from './table-copy.js'

const PAUSE_MS = 20
const COPIED_TABLES = ['long_keys', ...SCRUBBED_TABLES]

/** Whatever may still see what was deleted before a transaction: this database's sessions but for vacuums, and replicas. */
const OLDER_SNAPSHOTS = `select from pg_stat_activity where (datname = current_database() or datname is null)
    and pid not in (select pid from pg_stat_progress_vacuum)
    and greatest(age(backend_xmin), age(backend_xid)) > age($1::xid)
  union all select from pg_replication_slots where age(xmin) > age($1::xid)`
const PRIMARY_KEYS = `select tables.relname as "table", keys.relname as key from pg_index
  join pg_class as tables on tables.oid = indrelid join pg_class as keys on keys.oid = indexrelid
  where indisprimary and tables.relkind = 'r' and tables.relnamespace = $1::regnamespace order by 1`

/**
 * A plain vacuum only marks space as free, so each table is rewritten, with its indexes. That keeps the rows that
 * an open transaction may still see, so it waits for those first. It cannot reach the write-ahead log, or a backup.
 */
export async function rewritePostgres(connection: PostgresConnection, address: Address): Promise<void> {
  const exclusively = async (work: () => Promise<void>): Promise<void> => {
    await connection.begin({ exclusive: true })
    connection.disableTimeout()
    await work()
    await connection.commit()
  }
  await exclusively(async () => dropKeys(connection, await unusedKeys(connection, address)))
  const [now] = await connection.query<{ xid: string }>('select pg_current_xact_id()::xid::text as xid')
  for (
    const giveUpAt = Date.now() + connection.backend.timeoutMs;
    (await connection.query(OLDER_SNAPSHOTS, [now?.xid])).length > 0;
  ) {
    if (Date.now() >= giveUpAt)
      throw new StoreError(
        `It is forgotten, but its bytes stay in ${address.location} while an older transaction is open. They go when Hardwon next opens or tidies the store after that.`,
      )
    await sleep(PAUSE_MS)
  }
  // Unlike VACUUM FULL, CLUSTER runs in a transaction, where waits are limited, and fails for want of a privilege.
  for (const { table, key } of await connection.query(PRIMARY_KEYS, [`"${address.schema}"`]))
    await exclusively(() => connection.enqueue(`cluster ${SCHEMA}."${table}" using "${key}"`))
}

export function postgresScrubber(connection: PostgresConnection, address: Address): Scrubber {
  const dropUnusedKeys: ScrubPart = async () => {
    if ((await unusedKeys(connection, address)).length === 0) return true
    // Only now are writers kept out, since one may be about to use such a key again.
    await connection.lockAll()
    await dropKeys(connection, await unusedKeys(connection, address))
    return true
  }
  const copying = (table: string): ScrubPart[] => {
    const copy = new TableCopy(connection, address, table)
    return [() => copy.create(), (progress) => copy.fill(progress), () => copy.analyse(), () => copy.swap()]
  }
  return {
    parts: [dropUnusedKeys, ...COPIED_TABLES.flatMap(copying)],
    isUnfit: () => isCustomised(connection, address, COPIED_TABLES),
    abandon: () => dropCopy(connection),
  }
}

async function unusedKeys(connection: PostgresConnection, address: Address): Promise<string[]> {
  if ((await connection.query(`select from ${SCHEMA}.long_keys limit 1`)).length === 0) return []
  const tables = await textColumns(connection, address)
  tables.delete('long_keys')
  const used = [...tables].map(
    ([table, columns]) =>
      `select unnest(array[${columns.map((column) => `"${column}"::text`)}]) from ${SCHEMA}."${table}"`,
  )
  const unused = await connection.query<{ short: string }>(
    `select short from ${SCHEMA}.long_keys where short not in
      (select key from (${used.join(' union all ')}) as used (key) where strpos(key, $1) > 0)`,
    [CUT],
  )
  return unused.map(({ short }) => short)
}

function dropKeys(connection: PostgresConnection, shorts: string[]): Promise<void> {
  return connection.enqueue(`delete from ${SCHEMA}.long_keys where short = any($1)`, [shorts])
}
