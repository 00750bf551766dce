// OpenCode keeps all sessions in one SQLite file. It also holds credentials, so only these three tables are read.

import { InputError, messageOf } from '../../events/errors.js'
import { Database, sqliteCode } from '../../store/sqlite/driver.js'

export interface DatabaseLog {
  /** When a session last changed, in milliseconds. */
  changedAt: number
  /** A line of JSON for each message, in the form of `opencode export`. */
  lines: Iterable<Buffer>
  close(): void
}

const LAST_CHANGE = 'SELECT max(time_updated) AS at FROM part'
/** A subagent's parent is given as the user's session, however deep it is. */
const SESSIONS = `
  WITH RECURSIVE tree(id, root) AS (
    SELECT id, NULL FROM session WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM session)
    UNION ALL SELECT session.id, coalesce(root, tree.id) FROM session JOIN tree ON session.parent_id = tree.id
  )
  SELECT id, root AS parentID, directory FROM tree JOIN session USING (id)
  WHERE id IN (SELECT session_id FROM part WHERE time_updated >= ?) ORDER BY time_created, id`
const MESSAGES = 'SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id'
const PARTS = 'SELECT data FROM part WHERE message_id = ? ORDER BY id'

/** Opens the file read-only, for the whole of each session that has changed since a time. The latest is always there. */
export function openDatabaseLog(file: string, since = 0): DatabaseLog {
  let database: Database | undefined
  try {
    const opened = new Database(file, { readonly: true })
    database = opened
    const changedAt = opened.prepare<{ at: number | null }>(LAST_CHANGE).get()?.at
    if (typeof changedAt !== 'number') throw new InputError(`${file} has no message that this version can read.`)
    return { changedAt, lines: linesOf(opened, file, Math.min(since, changedAt)), close: () => opened.close() }
  } catch (error) {
    database?.close()
    throw refusal(file, error)
  }
}

function* linesOf(database: Database, file: string, since: number): Generator<Buffer> {
  try {
    const messages = database.prepare<{ id: string; data: string }>(MESSAGES)
    const parts = database.prepare<{ data: string }>(PARTS)
    for (const session of database.prepare<{ id: string }>(SESSIONS).all(since)) {
      for (const { id, data } of messages.all(session.id)) {
        const message = `{"info":${data},"parts":[${parts.all(id).map((part) => part.data)}]}`
        yield Buffer.from(`{"info":${JSON.stringify(session)},"messages":[${message.replaceAll('\n', ' ')}]}\n`)
      }
    }
  } catch (error) {
    throw refusal(file, error)
  }
}

function refusal(file: string, error: unknown): unknown {
  if (!sqliteCode(error).startsWith('SQLITE_')) return error
  return new InputError(`${file} is a SQLite file that cannot be read as OpenCode's database (${messageOf(error)}).`)
}
