import { orUndefined } from '../../events/errors.js'

// Some versions of node:sqlite cut a text at its first NUL as they read it, and the store's keys hold NULs.
// There a query is wrapped in another, which returns such a text as JSON behind a mark.

const MARK = '\x01'
/** These have columns, but cannot be a subquery. */
const NO_QUERY = /^\s*(?:pragma|explain|insert|replace|update|delete)\b/i

/** Prepares a query with the same rows, for `unescapeNul` to read. Undefined if the statement is no query. */
export function escapingNul<T>(sql: string, columns: string[], prepare: (sql: string) => T): T | undefined {
  if (columns.length === 0 || NO_QUERY.test(sql)) return undefined
  const names = columns.map((_, at) => `c${at}`)
  const escaped = columns.map((column, at) => {
    const isUnfit = `typeof(c${at}) = 'text' AND (instr(c${at}, char(0)) OR unicode(c${at}) = 1)`
    return `iif(${isUnfit}, char(1) || json_quote(c${at}), c${at}) AS "${column.replaceAll('"', '""')}"`
  })
  // The offset keeps SQLite from merging the queries, which would evaluate each column several times.
  const wrapped = `WITH hardwon_rows (${names}) AS (${sql.replace(/^[\s;]+|;$/g, '')}\n)
    SELECT ${escaped} FROM (SELECT * FROM hardwon_rows LIMIT -1 OFFSET 0)`
  return orUndefined(() => prepare(wrapped))
}

export function unescapeNul(text: string): string {
  return text.startsWith(MARK) ? JSON.parse(text.slice(1)) : text
}
