import { chownSync, mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { unprivilegedUser } from './postgres.js'
import { findProgram, launch, type Server, shouldRun } from './server.js'

const MISSING = 'PgBouncer was not found. Run .ci/servers.sh, or set HARDWON_PGBOUNCER_BIN to its folder.'
const program = findProgram('pgbouncer', 'HARDWON_PGBOUNCER_BIN', ['/usr/sbin'])

/** For `describe.skipIf(!hasPgBouncer)`. Always true in CI, where a missing server is a failure. */
export const hasPgBouncer = shouldRun(program, MISSING)

/** PgBouncer in transaction mode, before every database of a server that `startPostgres` started. */
export function startPgBouncer(serverUrl: string): Promise<Server> {
  if (!program) throw new Error(MISSING)
  const user = unprivilegedUser()
  const folder = mkdtempSync(join(tmpdir(), 'hardwon-pgbouncer-'))
  if (user) chownSync(folder, user.uid, user.gid)
  const settings = (port: number) => [
    '[databases]',
    `* = host=127.0.0.1 port=${new URL(serverUrl).port} user=postgres`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
  ]
  return launch({
    program,
    args(port) {
      const file = join(folder, 'pgbouncer.ini')
      writeFileSync(file, settings(port).join('\n'))
      return [file]
    },
    url: (port) => `postgres://postgres@127.0.0.1:${port}/postgres`,
    ready: 'process up',
    signal: 'KILL',
    folder,
    user,
  })
}
