import type { Address } from './address.js'
import { omitStatistics } from './catalog.js'
import type { PostgresConnection } from './connection.js'
import { SCHEMA } from './statement.js'

// Rewrites a table while it is in use: a trigger repeats every write in a copy, the older rows are copied in
// batches, and the copy takes the table's place.

const COPY_NAME = 'scrub_copy'
const COPY = `${SCHEMA}.${COPY_NAME}`
const MIRROR = `${SCHEMA}.scrub_mirror`
const BLOCKS_AT_ONCE = 8
/** Whoever wants a table queues behind a request for its lock, so the request is soon given up. */
const LOCK_WAIT_MS = 50

const COLUMNS = `select quote_ident(attname) as name, attidentity <> '' as "isIdentity",
    attnum = any(select unnest(indkey) from pg_index where indrelid = attrelid and indisprimary) as "isKey"
  from pg_attribute where attrelid = $1::regclass and attnum > 0 and not attisdropped and attgenerated = '' order by attnum`
const GRANTS = `select format('alter table %s owner to %s', $2::text, relowner::regrole) as sql from pg_class where oid = $1::regclass
  union all select format('grant %s on %s to %s', privilege_type, $2::text, case grantee when 0 then 'public' else grantee::regrole::text end)
  from pg_class, aclexplode(relacl) where oid = $1::regclass and grantee <> relowner`
const FILE = `select pg_relation_filenode($1::regclass)::text as file,
  pg_relation_size($1::regclass) / current_setting('block_size')::integer as blocks`
const INDEX_RENAMES = `select distinct on (copy.indexrelid)
    format('alter index %s rename to %I', copy.indexrelid::regclass, relname) as sql
  from pg_index as copy, pg_index as original join pg_class on oid = original.indexrelid
  where original.indrelid = $1::regclass and copy.indrelid = $2::regclass
    and split_part(pg_get_indexdef(original.indexrelid), ' USING ', 2) = split_part(pg_get_indexdef(copy.indexrelid), ' USING ', 2)`

/** Whatever a user has added to a table that its copy would not have, or that would keep it from being dropped. */
const ADDITIONS = `select from pg_class as tables
  where relnamespace = quote_ident($1)::regnamespace and relname = any($2) and (
    relrowsecurity or reloptions is not null or reltablespace <> 0 or relreplident <> 'd' or relispartition
    or exists (select from pg_attribute where attrelid = tables.oid and attacl is not null)
    or exists (select from pg_trigger where tgrelid = tables.oid and tgname <> 'scrub_mirror')
    or exists (select from pg_inherits where inhparent = tables.oid)
    or exists (select from pg_depend where refclassid = 'pg_type'::regclass and refobjid = reltype and deptype = 'n')
    or exists (select from pg_depend where refclassid = 'pg_class'::regclass and refobjid = tables.oid
      and classid <> all('{pg_class,pg_type,pg_attrdef,pg_constraint,pg_trigger}'::regclass[])))
  union all select from pg_publication_tables where schemaname = $1`

type Column = { name: string; isIdentity: boolean; isKey: boolean }

/** Whether replacing one of these tables would lose or break a user's view, trigger, publication, policy or setting. */
export async function isCustomised(
  connection: PostgresConnection,
  { schema }: Address,
  tables: string[],
): Promise<boolean> {
  return (await connection.query(ADDITIONS, [schema, tables])).length > 0
}

/** Drops the copy that is being made, if any, with its trigger. */
export async function dropCopy(connection: PostgresConnection): Promise<void> {
  await connection.enqueue(`drop function if exists ${MIRROR} cascade`)
  await connection.enqueue(`drop table if exists ${COPY}`)
}

/** Each method is one part of a scrub, and runs in a transaction. */
export class TableCopy {
  private readonly original: string
  /** The two tables' names, as parameters. */
  private readonly names: [string, string]

  constructor(
    private readonly connection: PostgresConnection,
    private readonly address: Address,
    private readonly table: string,
  ) {
    this.original = `${SCHEMA}."${table}"`
    this.names = [`"${address.schema}"."${table}"`, `"${address.schema}".${COPY_NAME}`]
  }

  /** Also drops what an abandoned scrub has left. */
  async create(): Promise<boolean> {
    const { connection, original } = this
    const columns = await this.columns()
    const list = (row: string, wanted = columns): string => wanted.map(({ name }) => row + name).join()
    const key = columns.filter(({ isKey }) => isKey)
    await this.lock('share row exclusive')
    await dropCopy(connection)
    await connection.enqueue(`create table ${COPY} (like ${original} including all)`)
    await omitStatistics(connection, this.address, COPY_NAME)
    for (const { sql } of await connection.query<{ sql: string }>(GRANTS, this.names)) await connection.enqueue(sql)
    await connection.enqueue(`create function ${MIRROR}() returns trigger language plpgsql as $mirror$ begin
      if tg_op <> 'INSERT' then delete from ${COPY} where (${list('', key)}) = (${list('old.', key)}); end if;
      if tg_op <> 'DELETE' then insert into ${COPY} (${list('')}) overriding system value values (${list('new.')}); end if;
      return null; end $mirror$`)
    await connection.enqueue(
      `create trigger scrub_mirror after insert or update or delete on ${original} for each row execute function ${MIRROR}()`,
    )
    return true
  }

  /** A row that has not changed since the trigger was made has stayed in its block, unless the table has a new file. */
  async fill(progress: { place: string }): Promise<boolean> {
    const { connection } = this
    await this.lock('share')
    const [{ file, blocks } = { file: '', blocks: 0 }] = await connection.query<{ file: string; blocks: number }>(
      FILE,
      [this.names[0]],
    )
    const [lastFile, lastBlock] = progress.place.split(' ')
    const from = lastFile === file ? Number(lastBlock) : 0
    const to = from + BLOCKS_AT_ONCE
    const columns = (await this.columns()).map(({ name }) => name)
    await connection.query(
      `insert into ${COPY} (${columns}) overriding system value
        select ${columns} from ${this.original} where ctid >= $1::tid and ctid < $2::tid on conflict do nothing`,
      [`(${from},0)`, `(${to},0)`],
    )
    progress.place = `${file} ${to}`
    return to >= blocks
  }

  async analyse(): Promise<boolean> {
    await this.connection.enqueue(`analyze ${COPY}`)
    return true
  }

  async swap(): Promise<boolean> {
    const { connection, original, names } = this
    const renames = await connection.query<{ sql: string }>(INDEX_RENAMES, names)
    await connection.enqueue(`lock table ${COPY} in share update exclusive mode`)
    await this.lock('access exclusive')
    for (const { name } of (await this.columns()).filter(({ isIdentity }) => isIdentity))
      await connection.enqueue(
        'select setval(pg_get_serial_sequence($2, $3), nextval(pg_get_serial_sequence($1, $3)))',
        [...names, name],
      )
    await connection.enqueue(`drop table ${original}`)
    await connection.enqueue(`drop function ${MIRROR}`)
    await connection.enqueue(`alter table ${COPY} rename to "${this.table}"`)
    for (const { sql } of renames) await connection.enqueue(sql)
    return true
  }

  private async lock(mode: string): Promise<void> {
    // The first lock keeps out no reader or writer, so it can wait until an autovacuum has given way.
    await this.connection.enqueue(`lock table ${this.original} in share update exclusive mode`)
    await this.connection.enqueue(`set local lock_timeout = ${LOCK_WAIT_MS}`)
    await this.connection.enqueue(`lock table ${this.original} in ${mode} mode`)
  }

  private columns(): Promise<Column[]> {
    return this.connection.query<Column>(COLUMNS, [this.names[0]])
  }
}
