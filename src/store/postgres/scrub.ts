import { setTimeout as sleep } from 'node:timers/promises'
import { StoreError } from '../../events/errors.js'
import type { Link } from '../backend.js'
import { SCRUBBED_TABLES } from '../schema.js'
import type { Scrubber, ScrubPart } from '../scrub.js'
import type { Address } from './address.js'
import { textColumns } from './catalog.js'
import type { PostgresDriver } from './driver.js'
import type { Session } from './session.js'
import { SCHEMA } from './statement.js'
import { dropCopy, isCustomised, TableCopy } from './table-copy.js'
import { CUT } from './text.js'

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
 * A plain vacuum only marks space as free, so each table is written anew, with its indexes. That keeps the rows that
 * an open transaction may still see, so it waits for those first. It cannot reach the write-ahead log, or a backup.
 */
export async function rewritePostgres(
  driver: PostgresDriver,
  session: Session,
  address: Address,
  timeoutMs: number,
): Promise<void> {
  const alone = async (work: () => Promise<void>): Promise<void> => {
    await driver.beginTransaction(session, { isolationLevel: 'serializable' })
    session.bePatient()
    await work()
    await driver.commitTransaction(session)
  }
  await alone(async () => dropKeys(session, await unusedKeys(session, address)))
  const [now] = await session.ask<{ xid: string }>('select pg_current_xact_id()::xid::text as xid')
  for (const giveUpAt = Date.now() + timeoutMs; (await session.ask(OLDER_SNAPSHOTS, [now?.xid])).length > 0; ) {
    if (Date.now() >= giveUpAt)
      throw new StoreError(
        `It is forgotten, but its bytes stay in ${address.location} while an older transaction is open. They go when Hardwon next opens or tidies the store after that.`,
      )
    await sleep(PAUSE_MS)
  }
  // Unlike VACUUM FULL, CLUSTER runs in a transaction, where waits are limited, and fails for want of a privilege.
  for (const { table, key } of await session.ask(PRIMARY_KEYS, [`"${address.schema}"`]))
    await alone(() => session.post(`cluster ${SCHEMA}."${table}" using "${key}"`))
}

export function postgresScrubber(address: Address): Scrubber {
  const sessionOf = (link: Link): Session => link.connection as Session
  const dropUnusedKeys: ScrubPart = async (link) => {
    const session = sessionOf(link)
    if ((await unusedKeys(session, address)).length === 0) return true
    // Only now are writers kept out, since one may be about to use such a key again.
    await link.backend.lockAll?.(link)
    await dropKeys(session, await unusedKeys(session, address))
    return true
  }
  const copying = (table: string): ScrubPart[] => {
    const copy = (link: Link): TableCopy => new TableCopy(sessionOf(link), address, table)
    return [
      (link) => copy(link).create(),
      (link, progress) => copy(link).fill(progress),
      (link) => copy(link).analyse(),
      (link) => copy(link).swap(),
    ]
  }
  return {
    parts: [dropUnusedKeys, ...COPIED_TABLES.flatMap(copying)],
    isUnfit: (link) => isCustomised(sessionOf(link), address, COPIED_TABLES),
    abandon: (link) => dropCopy(sessionOf(link)),
  }
}

async function unusedKeys(session: Session, address: Address): Promise<string[]> {
  if ((await session.ask(`select from ${SCHEMA}.long_keys limit 1`)).length === 0) return []
  const tables = await textColumns(session, address)
  tables.delete('long_keys')
  const used = [...tables].map(
    ([table, columns]) =>
      `select unnest(array[${columns.map((column) => `"${column}"::text`)}]) from ${SCHEMA}."${table}"`,
  )
  const unused = await session.ask<{ short: string }>(
    `select short from ${SCHEMA}.long_keys where short not in
      (select key from (${used.join(' union all ')}) as used (key) where strpos(key, $1) > 0)`,
    [CUT],
  )
  return unused.map(({ short }) => short)
}

function dropKeys(session: Session, shorts: string[]): Promise<void> {
  return session.post(`delete from ${SCHEMA}.long_keys where short = any($1)`, [shorts])
}
