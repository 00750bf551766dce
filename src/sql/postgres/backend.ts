import { randomUUID } from 'node:crypto'

// Behind a pooler such as PgBouncer, the process id that comes with a connection is made up, and each transaction may
// run in another process. So a statement's backend is found in `pg_stat_activity`, by what holds only while it runs.

/** A condition on `pg_stat_activity`. Once the statement has ended, it matches no process. */
export interface Backend {
  /** Known if the statement is in a transaction. */
  pid?: number
  where: string
  values: string[]
}

/** Columns that give the arguments of `backendInTransaction`. */
export const IDENTITY = 'pg_catalog.pg_backend_pid(), extract(epoch FROM pg_catalog.now())'

export function backendInTransaction(pid: string, startedAt: string): Backend {
  // A server that tracks no activity shows no times.
  const where = "pid = $1 AND (extract(epoch FROM xact_start)::text = $2 OR state = 'disabled')"
  return { pid: Number(pid), where, values: [pid, startedAt] }
}

/** A statement that runs outside a transaction is known by a comment before it. */
export function tagged(sql: string): { sql: string; backend: Backend } {
  const tag = `/* hardwon ${randomUUID()} */`
  return { sql: `${tag} ${sql}`, backend: { where: "state = 'active' AND strpos(query, $1) = 1", values: [tag] } }
}
