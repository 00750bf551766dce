import { randomUUID } from 'node:crypto'
import { parseCall } from '../calls/parse.js'
import type { ResourceVersions, Result } from '../events/call.js'
import { digest } from '../events/digest.js'
import { InputError, withOptional } from '../events/errors.js'
import { scopeFrom } from '../events/scope.js'
import { type Advice, PASS } from '../learners/failures/advice.js'
import { isLasting, isTransient, type VerdictClass } from '../learners/failures/classify/causes.js'
import { classify } from '../learners/failures/classify/classify.js'
import { failOpen } from '../learners/failures/guard.js'
import type { Verdict } from '../learners/failures/record.js'
import type { Memory } from '../memory/memory.js'
import { CODES, type Database, QueryError, type Schema, type Settings } from './database.js'
import {
  acceptLimits,
  acceptSettings,
  acceptStatement,
  type GatewayOptions,
  type PostgresPool,
  type QueryOptions,
} from './options.js'
import { loadResourceVersions, resourcesBehind } from './resource-versions.js'
import type { Rows } from './rows.js'

/** The result of a query, as JSON data. It has `rows` if it worked, `error` if it failed, and neither if it was held. */
export interface QueryAnswer extends Partial<Rows> {
  /** Says in words that the rows are incomplete, whenever they are. */
  notice?: string
  error?: { code: string; message: string }
  /** The time spent in the database. Checking and recording are not counted. */
  durationMs?: number
  /** Missing when the query was held. */
  verdict?: Verdict
  advice: Advice
}

/** A database whose statements are checked against a memory and recorded in it. */
export interface Gateway {
  /** The scope of its rules, where no query or function gives one: the option, else the memory's, else the database's name. */
  readonly scope: string
  readonly dialect: Schema['dialect']
  /** Checks, runs, classifies and records one statement. A failure is an answer; only bad input throws. */
  query(sql: string, options?: QueryOptions): Promise<QueryAnswer>
  /** Throws a `QueryError` if the database cannot be read. */
  schema(options?: Pick<QueryOptions, 'settings'>): Promise<Schema>
  /** Waits for the queries that have begun. The memory stays open, and so does an application's pool. */
  close(): Promise<void>
}

/** Opens a gateway, which connects on first use. With no memory, queries get verdicts but no advice. */
export async function openGateway(
  memory: Memory | undefined,
  source: string | PostgresPool,
  options: GatewayOptions = {},
): Promise<Gateway> {
  acceptLimits(options)
  const write = options.write === true
  const database = await loadDatabase(source, write)
  const settingsOf = ({ settings }: QueryOptions): Settings | undefined =>
    acceptSettings(database.dialect, options.settings, settings)
  settingsOf({})
  const defaultScope = typeof options.scope === 'string' ? options.scope : (memory?.namedScope ?? database.name)
  const defaultSession = options.session ?? randomUUID()
  const safely = failOpen(options.onError)
  const running = new Set<Promise<unknown>>()
  let closing: Promise<void> | undefined

  async function whileOpen<T>(work: () => Promise<T>): Promise<T> {
    if (closing) throw new InputError('The gateway has been closed.')
    const started = work()
    running.add(started)
    return started.finally(() => running.delete(started))
  }

  async function query(sql: string, given: QueryOptions): Promise<QueryAnswer> {
    const settings = settingsOf(given)
    // What a session is told may quote its own earlier calls, so tenants must not share one.
    const { params, session = withDigest(defaultSession, settings), scope = options.scope ?? defaultScope } = given
    const timeoutMs = given.timeoutMs ?? options.timeoutMs
    const statement = {
      ...acceptStatement(sql, { maxRows: options.maxRows, timeoutMs, params, session, scope }),
      settings,
    }
    const input = { sql, params: params?.length ? params : undefined, ...identityOf(database, settings) }
    const call = await safely(() => ({ tool: 'sql', input, session, id: randomUUID(), scope: scopeFrom(scope) }))
    const inspect = (names: string[]): Promise<ResourceVersions> =>
      loadResourceVersions(database, { ...statement, write }, names)
    const before = await safely(() => call && memory?.check(call, { inspect }))
    if (before?.action === 'hold') return { advice: before }

    const started = performance.now()
    const outcome = await database
      .run(statement)
      .catch((error) => (error instanceof QueryError ? error : Promise.reject(error)))
    const durationMs = Math.round(performance.now() - started)
    const result = toResult(outcome, durationMs)
    // The memory classifies it too, but may be absent or broken.
    const verdict = result.ok ? 'ok' : classOf(sql, result)

    const recorded = await safely(async () => {
      if (!memory || !call) return undefined
      // A failure to connect, such as a wrong password, must not become a rule about the query.
      if (outcome instanceof QueryError && !outcome.reached && !isTransient(verdict)) return undefined
      if (!isLasting(verdict)) return memory.record(call, result)
      return memory.record(call, { ...result, basis: await inspect(resourcesBehind(verdict, sql)) })
    })
    return { ...toAnswer(outcome), durationMs, verdict: { class: verdict }, advice: recorded?.advice ?? PASS }
  }

  return {
    scope: defaultScope,
    dialect: database.dialect,
    query: (sql, queryOptions = {}) => whileOpen(() => query(sql, queryOptions)),
    schema: (given = {}) =>
      whileOpen(async () => ({ dialect: database.dialect, tables: await database.tables(settingsOf(given)) })),
    close: () => (closing ??= Promise.allSettled(running).then(() => database.close())),
  }
}

/**
 * Whose call it is. Rules about rows and rights are kept for each role, and all rules for each search path, under which
 * a name is another table. The settings' values are not stored.
 */
function identityOf({ user }: Database, settings: Settings | undefined): { role?: string; schema?: string } {
  const path = settings?.search_path
  return {
    role: settings ? withDigest(user ?? '', settings) : user,
    schema: path === undefined ? undefined : digest(path),
  }
}

function withDigest(name: string, settings: Settings | undefined): string {
  return settings ? `${name} ${digest(settings)}` : name
}

/** The parameters are left out: they do not affect the class, and need not be JSON. */
function classOf(sql: string, result: Result): VerdictClass {
  return classify(parseCall({ tool: 'sql', input: { sql } }, { checkouts: [] }), result).class
}

/** Loads only the driver that the URL needs. No error repeats the URL, which may hold a password. */
async function loadDatabase(url: string | PostgresPool, write: boolean): Promise<Database> {
  const isPostgres = typeof url === 'string' ? /^postgres(?:ql)?:\/\//.test(url) : typeof url?.totalCount === 'number'
  if (isPostgres) return (await import('./postgres/index.js')).postgresDatabase(url, write)
  if (typeof url === 'string') {
    if (url.startsWith('sqlite:')) return (await import('./sqlite/index.js')).sqliteDatabase(url, write)
    if (/^mongodb(?:\+srv)?:\/\//.test(url)) {
      const driver = await withOptional('MongoDB', 'mongodb@7 libpg-query@18', () => import('./mongodb/index.js'))
      return driver.mongoDatabase(url, write)
    }
  }
  throw new InputError('A database is a Pool of pg, or a URL that starts with postgres://, mongodb:// or sqlite:.')
}

function toAnswer(outcome: Rows | QueryError): Omit<QueryAnswer, 'advice'> {
  if (outcome instanceof QueryError) return { error: { code: outcome.code, message: outcome.message } }
  if (!outcome.truncated) return outcome
  const { rows, rowCount } = outcome
  const extent = rowCount > rows.length ? `${rows.length} of ${rowCount}` : rows.length
  return { ...outcome, notice: `The result is incomplete: only the first ${extent} rows are shown.` }
}

/** What is recorded. The rows themselves are never stored. */
function toResult(outcome: Rows | QueryError, durationMs: number): Result {
  if (!(outcome instanceof QueryError))
    return { ok: true, output: `${outcome.rowCount} ${outcome.rowCount === 1 ? 'row' : 'rows'}`, durationMs }
  const { code, message } = outcome
  return { ok: false, code, output: message, durationMs, declined: code === CODES.cancelled }
}
