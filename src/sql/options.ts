import { InputError } from '../events/errors.js'
import { acceptName } from '../events/intake.js'
import type { ScopeOption } from '../events/scope.js'
import type { Settings, SqlStatement } from './database.js'

/** A `Pool` of the package `pg`. Its type is not imported, so that these declarations need no other package's. */
export interface PostgresPool {
  connect(): Promise<unknown>
  readonly totalCount: number
}

export interface QueryOptions {
  /** Bound to `$1`, `$2` and so on; on SQLite also to `?`. */
  params?: readonly unknown[]
  /** Repeating a held query in the same session runs it. By default, one session for the gateway's life. */
  session?: string
  /** In place of the gateway's. If a function throws or gives no name, the query runs unguarded. */
  scope?: ScopeOption
  timeoutMs?: number
  /**
   * On PostgreSQL, settings for the statement's transaction, as row-level security needs: `role`, `search_path`, or
   * custom ones such as `app.tenant`. A query's are added to the gateway's.
   */
  settings?: Readonly<Record<string, string | number | bigint | boolean>>
}

export interface GatewayOptions extends Omit<QueryOptions, 'params'> {
  /** Without it, the database refuses every write. */
  write?: boolean
  /** The most rows that an answer carries. The statement still runs to its end. */
  maxRows?: number
  /** Receives the memory's errors, which never stop a query. By default the first becomes a process warning. */
  onError?(error: unknown): void
}

/** Long enough for a heavy query, and short enough not to stall an agent. */
const DEFAULT_TIMEOUT_MS = 10_000
const DEFAULT_MAX_ROWS = 1000
/** A day; timers and PostgreSQL's settings overflow at 24 days. */
const MAX_TIMEOUT_MS = 86_400_000
const MAX_ROWS = 1_000_000
/** Data belongs in parameters, and the parsers on the way are not made for more. */
const MAX_SQL_CHARS = 1_000_000
/** PostgreSQL's protocol counts them in 16 bits. */
const MAX_PARAMS = 65_535

/** Checks the limits that a gateway or a query names, and fills in the rest. */
export function acceptLimits(options: GatewayOptions): Pick<SqlStatement, 'timeoutMs' | 'maxRows'> {
  if (options.session !== undefined) acceptName(options.session, 'session')
  if (options.scope !== undefined && typeof options.scope !== 'function') acceptName(options.scope, 'scope')
  return {
    timeoutMs: wholeNumber(options.timeoutMs ?? DEFAULT_TIMEOUT_MS, 'timeout in milliseconds', MAX_TIMEOUT_MS),
    maxRows: wholeNumber(options.maxRows ?? DEFAULT_MAX_ROWS, 'row cap', MAX_ROWS),
  }
}

export function acceptStatement(sql: string, options: GatewayOptions & QueryOptions): SqlStatement {
  const { params = [] } = options
  if (typeof sql !== 'string' || sql.trim() === '')
    throw new InputError('The query must be SQL text that is not empty.')
  if (sql.length > MAX_SQL_CHARS) throw new InputError(`The query is longer than ${MAX_SQL_CHARS} characters.`)
  if (sql.includes('\0')) throw new InputError('The query contains a NUL character.')
  if (!Array.isArray(params) || params.length > MAX_PARAMS)
    throw new InputError(`The parameters must be a list of at most ${MAX_PARAMS} values.`)
  for (const [at, value] of params.entries()) acceptParameter(value, at + 1, 0)
  return { sql, params, ...acceptLimits(options) }
}

/** Others could undo the gateway's own limits. */
const SETTING_NAME = /^(?:role|search_path|(?!hardwon\.)[a-z_][\w$]{0,62}(?:\.[a-z_][\w$]{0,62}){1,8})$/

/** Joins the gateway's settings and a query's. No error repeats a value, which may be a token's claims. */
export function acceptSettings(dialect: string, ...layers: QueryOptions['settings'][]): Settings | undefined {
  const given = layers.filter((layer) => layer !== undefined)
  if (given.length === 0) return undefined
  if (dialect !== 'PostgreSQL') throw new InputError(`Settings are for PostgreSQL, and ${dialect} has none.`)
  // A Map or a promise has no entries, so the statement would run with no tenant.
  if (!given.every((layer) => layer && [Object.prototype, null].includes(Object.getPrototypeOf(layer))))
    throw new InputError('The settings must be a plain object of names and values.')
  return Object.fromEntries(given.flatMap((layer) => Object.entries(layer)).map(acceptSetting))
}

function acceptSetting([written, value]: [string, unknown]): [string, string] {
  const name = written.toLowerCase()
  if (!SETTING_NAME.test(name))
    throw new InputError(`A setting is role, search_path or a name with a dot, not ${JSON.stringify(written)}.`)
  const isScalar = ['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value)
  if (!isScalar || String(value).includes('\0'))
    throw new InputError(`The setting ${name} must be a number, a boolean, or text without a NUL character.`)
  return [name, String(value)]
}

/** As deep as a call's input may be, less the levels around a parameter. */
const MAX_PARAMETER_DEPTH = 60

function acceptParameter(value: unknown, position: number, depth: number): void {
  const refuse = (reason: string): never => {
    throw new InputError(`Parameter ${position} ${reason}.`)
  }
  if (depth > MAX_PARAMETER_DEPTH) refuse(`is circular or nested more than ${MAX_PARAMETER_DEPTH} levels deep`)
  if (typeof value === 'function' || typeof value === 'symbol') refuse(`holds a ${typeof value}`)
  if (value === undefined && depth === 0) refuse('is undefined; NULL is null')
  if (value instanceof Date && Number.isNaN(value.getTime())) refuse('holds an invalid date')
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return
  for (const inner of Object.values(value)) acceptParameter(inner, position, depth + 1)
}

function wholeNumber(value: number, what: string, most: number): number {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value
  throw new InputError(`The ${what} must be a whole number from 1 to ${most}.`)
}
