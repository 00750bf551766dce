import { randomUUID } from 'node:crypto'
import { parseCall } from '../calls/parse.js'
import type { Call, ResourceVersions, Result } from '../events/call.js'
import { InputError, withOptional } from '../events/errors.js'
import { type Advice, PASS } from '../learners/failures/advice.js'
import { isLasting, isTransient, type VerdictClass } from '../learners/failures/classify/causes.js'
import { classify } from '../learners/failures/classify/classify.js'
import { failOpen } from '../learners/failures/guard.js'
import type { Verdict } from '../learners/failures/record.js'
import type { Memory } from '../memory/memory.js'
import { CODES, type Database, type DatabaseFactory, QueryError, type Schema, type SqlStatement } from './database.js'
import { acceptLimits, acceptStatement, type GatewayOptions, type QueryOptions } from './options.js'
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
  /** The scope of its rules: the memory's if that was opened with one, otherwise the database's name. */
  readonly scope: string
  readonly dialect: Schema['dialect']
  /** Checks, runs, classifies and records one statement. A failure is an answer; only bad input throws. */
  query(sql: string, options?: QueryOptions): Promise<QueryAnswer>
  /** Throws a `QueryError` if the database cannot be read. */
  schema(): Promise<Schema>
  /** Waits for the queries that have begun. The memory stays open. */
  close(): Promise<void>
}

/** Opens a gateway, which connects on first use. With no memory, queries get verdicts but no advice. */
export async function openGateway(
  memory: Memory | undefined,
  url: string,
  options: GatewayOptions = {},
): Promise<Gateway> {
  acceptLimits(options)
  return new OpenGateway(memory, await loadDatabase(url, options.write === true), options)
}

class OpenGateway implements Gateway {
  readonly scope: string
  readonly dialect: Schema['dialect']
  private readonly session: string
  private readonly safely: ReturnType<typeof failOpen>
  private readonly running = new Set<Promise<unknown>>()
  private closing: Promise<void> | undefined

  constructor(
    private readonly memory: Memory | undefined,
    private readonly database: Database,
    private readonly options: GatewayOptions,
  ) {
    this.scope = memory?.namedScope ?? database.name
    this.dialect = database.dialect
    this.session = options.session ?? randomUUID()
    this.safely = failOpen(options.onError)
  }

  query(sql: string, { params, session = this.session, timeoutMs }: QueryOptions = {}): Promise<QueryAnswer> {
    return this.whileOpen(() => {
      const limits = { maxRows: this.options.maxRows, timeoutMs: timeoutMs ?? this.options.timeoutMs }
      const statement = acceptStatement(sql, { ...limits, params, session })
      const input = { sql, params: params?.length ? params : undefined, role: this.database.user }
      return this.answer({ tool: 'sql', input, session, id: randomUUID(), scope: this.scope }, statement)
    })
  }

  schema(): Promise<Schema> {
    return this.whileOpen(async () => ({ dialect: this.dialect, tables: await this.database.tables() }))
  }

  close(): Promise<void> {
    this.closing ??= Promise.allSettled(this.running).then(() => this.database.close())
    return this.closing
  }

  private async answer(call: Call, statement: SqlStatement): Promise<QueryAnswer> {
    const { memory, safely } = this
    const before = await safely(() => memory?.check(call, { inspect: (names) => this.inspect(names, statement) }))
    if (before?.action === 'hold') return { advice: before }

    const started = performance.now()
    const outcome = await this.run(statement)
    const durationMs = Math.round(performance.now() - started)
    const result = toResult(outcome, durationMs)
    // The memory classifies it too, but may be absent or broken.
    const verdict = result.ok ? 'ok' : classOf(statement, result)

    const recorded = await safely(async () => {
      // A failure to connect, such as a wrong password, must not become a rule about the query.
      if (!memory || (outcome instanceof QueryError && !outcome.reached && !isTransient(verdict))) return undefined
      if (!isLasting(verdict)) return memory.record(call, result)
      const basis = await this.inspect(resourcesBehind(verdict, statement.sql), statement)
      return memory.record(call, { ...result, basis })
    })
    return { ...toAnswer(outcome), durationMs, verdict: { class: verdict }, advice: recorded?.advice ?? PASS }
  }

  private async run(statement: SqlStatement): Promise<Rows | QueryError> {
    try {
      return await this.database.run(statement)
    } catch (error) {
      if (error instanceof QueryError) return error
      throw error
    }
  }

  private inspect(names: string[], { sql, timeoutMs }: SqlStatement): Promise<ResourceVersions> {
    return loadResourceVersions(this.database, { write: this.options.write === true, timeoutMs, sql }, names)
  }

  private async whileOpen<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing) throw new InputError('The gateway has been closed.')
    const running = work()
    this.running.add(running)
    try {
      return await running
    } finally {
      this.running.delete(running)
    }
  }
}

/** The parameters are left out: they do not affect the class, and need not be JSON. */
function classOf({ sql }: SqlStatement, result: Result): VerdictClass {
  return classify(parseCall({ tool: 'sql', input: { sql } }, { checkouts: [] }), result).class
}

/** A driver loads only when its scheme is asked for. */
const DATABASES: [scheme: RegExp, load: () => Promise<DatabaseFactory>][] = [
  [/^postgres(?:ql)?:\/\//, async () => (await import('./postgres/index.js')).postgresDatabase],
  [
    /^mongodb(?:\+srv)?:\/\//,
    async () =>
      (await withOptional('MongoDB', 'mongodb@7 libpg-query@18', () => import('./mongodb/index.js'))).mongoDatabase,
  ],
  [/^sqlite:/, async () => (await import('./sqlite/index.js')).sqliteDatabase],
]

/** The database at a URL. No error repeats the URL, which may hold a password. */
async function loadDatabase(url: string, write: boolean): Promise<Database> {
  const load = typeof url === 'string' && DATABASES.find(([scheme]) => scheme.test(url))?.[1]
  if (!load) throw new InputError('A database URL starts with postgres://, mongodb:// or sqlite:.')
  return (await load())(url, write)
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
