import { CODES, QueryError, type Settings } from '../database.js'
import { verbOf } from '../verb.js'

// What a statement could do to its session: change the settings that it was given, or leave something behind.
// PostgreSQL lets any role change a custom setting, even back again within one statement, so the text is screened.
// Strings and comments are searched too, since some functions run a string as SQL.

/** Statements that define nothing, and have no code of their own. A query in parentheses has no verb. */
const PLAIN_VERB = /^(?:select|with|values|table|insert|update|delete|merge|explain|show|)$/
/** What changes a setting, what runs SQL that is given as text, and the escapes that could spell either. */
const CHANGES_SETTINGS =
  /\b(?:set_config|pg_settings|(?:query|cursor)_to_xml\w{0,20}|ts_stat|ts_rewrite|dblink\w{0,20}|crosstab\d?|connectby|xpath_table)\b|\bu&"/i
/** These show a role its other sessions' statements, which are other tenants'. */
const SHOWS_SESSIONS = /\bpg_stat_(?:activity|get_activity|get_backend_activity|statements|monitor)\b/i
const OUTLASTS_TRANSACTION = /\bpg_(?:try_)?advisory_(?:un)?lock|\b(?:temp|temporary|pg_temp\w{0,20}|setseed)\b/i

/** The parts of `DISCARD ALL` that may follow a statement in its round trip, which a pooler sends to the same backend. */
export const RESET_SESSION = [
  'CLOSE ALL',
  'SET SESSION AUTHORIZATION DEFAULT',
  'RESET ALL',
  'UNLISTEN *',
  'SELECT pg_catalog.pg_advisory_unlock_all()',
  'DISCARD TEMP',
]

/** Whether the statement itself could leave state on its connection. What the database's own functions do is not seen. */
export function mayLeaveState(sql: string, verb: string): boolean {
  return !PLAIN_VERB.test(verb) || CHANGES_SETTINGS.test(sql) || OUTLASTS_TRANSACTION.test(sql)
}

/** Refuses a statement that could change its settings, or look past them. */
export function refuseEscape(sql: string, verb: string): void {
  const found = PLAIN_VERB.test(verb)
    ? (CHANGES_SETTINGS.exec(sql) ?? SHOWS_SESSIONS.exec(sql))?.[0]
    : verb.toUpperCase()
  if (found === undefined) return
  throw new QueryError(
    CODES.unsupported,
    `${found} cannot run here: under the application's settings, a statement may only read or change rows. ` +
      'If that word is only data, pass it as a parameter.',
  )
}

/** Whether a statement could be `SELECT INTO`, or `CREATE TABLE AS` under `EXPLAIN ANALYZE`. */
export function mayCreateTable(sql: string): boolean {
  return /(?:into|create)\b/i.test(sql) && !/^(?:insert|update|delete|merge)$/.test(verbOf(sql, 'postgres'))
}

/** Fails if the transaction has made a table that would outlast its session, which it then holds this lock on. */
export const VERIFY_NO_NEW_TABLE = `SELECT 1 / (count(*) = 0)::int
  FROM pg_catalog.pg_locks JOIN pg_catalog.pg_class ON oid = relation
  WHERE pid = pg_catalog.pg_backend_pid() AND mode = 'AccessExclusiveLock' AND relpersistence <> 't'`

const APPLIED = 'hardwon.settings'
const EACH_SETTING =
  'FROM ROWS FROM (pg_catalog.unnest($1::text[]), pg_catalog.unnest($2::text[])) AS given (name, value)'

/**
 * The command that applies settings to a transaction, and the one that fails if they have changed since, as a function
 * of the database's own could do. Both take the same values.
 */
export function settingsCommands(settings: Settings): { apply: string; verify: string; values: string[][] } {
  const applied = 'pg_catalog.array_agg(pg_catalog.set_config(name, value, true))::text'
  const current = 'pg_catalog.array_agg(pg_catalog.current_setting(name))::text'
  return {
    apply: `SELECT pg_catalog.set_config('${APPLIED}', ${applied}, true) ${EACH_SETTING}`,
    verify: `SELECT 1 / (${current} = pg_catalog.current_setting('${APPLIED}'))::int ${EACH_SETTING}`,
    values: [Object.keys(settings), Object.values(settings)],
  }
}
