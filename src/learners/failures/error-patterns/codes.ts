import type { CauseName } from '../classify/causes.js'

/** SQLSTATEs, MySQL's numbers and names, SQLite's and MongoDB's codes, errno names and HTTP statuses. First match wins. */
const CODES: [CauseName, RegExp][] = [
  ['untranslatable', /^translation_refusal$/i],
  ['deadlock', /^(?:40P01|1213|ER_LOCK_DEADLOCK)$/],
  ['lock', /^(?:55P03|55006|1205|3572|ER_LOCK_\w+|SQLITE_(?:BUSY|LOCKED)\w*|LockTimeout|EBUSY|423)$/],
  ['timeout', /^(?:57014|25P04|3024|ER_QUERY_TIMEOUT|SQLITE_INTERRUPT|50|MaxTimeMSExpired)$/],
  ['trigger', /^(?:P0001|09000|27000|39P01|45000|1644|ER_SIGNAL_EXCEPTION|SQLITE_CONSTRAINT_TRIGGER)$/],
  ['duplicate', /^(?:23505|1062|ER_DUP_ENTRY|SQLITE_CONSTRAINT_(?:UNIQUE|PRIMARYKEY)|11000|DuplicateKey)$/],
  ['constraint', /^(?:23[\dP]{3}|1048|145[12]|3819|SQLITE_CONSTRAINT\w*|121|409)$/],
  // 25P02 only echoes an earlier failure of its transaction.
  ['transient', /^(?:40001|25P0[23]|08[\dP]{3}|53\d{3}|57P0\d|112|WriteConflict|408|425|429|50[0234])$/],
  ['transient', /^(?:ECONN\w+|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|EPIPE|ENOSPC)$/],
  [
    'denied',
    /^(?:42501|28000|28P01|25006|104[45]|1142|SQLITE_(?:READONLY\w*|AUTH|PERM)|13|EACCES|EPERM|EROFS|40[13])$/,
  ],
  ['no-table', /^(?:42P01|3D000|3F000|42S02|1146|1049|ER_NO_SUCH_TABLE|NamespaceNotFound)$/],
  ['no-column', /^(?:42703|42S22|1054|ER_BAD_FIELD_ERROR)$/],
  ['no-function', /^(?:42883|1305)$/],
  ['syntax', /^(?:42601|1064|ER_PARSE_ERROR)$/],
  ['not-found', /^(?:42704|404|410)$/],
  ['too-large', /^413$/],
  ['misuse', /^(?:21000|22P02|2200[17]|42[78][\dP]{2}|0A000)$/],
]

export function causeOfCode(code: string | undefined): CauseName | undefined {
  return code === undefined ? undefined : CODES.find(([, pattern]) => pattern.test(code))?.[0]
}

/** Exit statuses that shells and `timeout` give a meaning. */
export function causeOfExit(exitCode: number | undefined): CauseName | undefined {
  if (exitCode === 124) return 'timeout'
  if (exitCode === 126) return 'denied'
  if (exitCode === 127) return 'no-program'
  // Killed from outside, or by a closed pipe.
  return exitCode === 130 || exitCode === 137 || exitCode === 141 || exitCode === 143 ? 'transient' : undefined
}
