import { execFile, execFileSync } from 'node:child_process'
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { findProgram, launch, type RestartableServer, shouldRun } from './server.js'

const MISSING = 'PostgreSQL was not found. Run .ci/servers.sh, or set HARDWON_POSTGRES_BIN to the folder of initdb.'
const DEBIAN = '/usr/lib/postgresql'
/** Nothing but loopback TCP may reach it. */
const SETTINGS = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'dynamic_shared_memory_type=mmap']
const CARELESS = ['fsync=off', 'synchronous_commit=off', 'full_page_writes=off']

export interface PostgresOptions {
  /** Keeps PostgreSQL's own defaults, so that what was committed survives `restart`. */
  durable?: boolean
  /** Such as `max_connections=200`. */
  settings?: string[]
}

const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : []
const initdb = findProgram(
  'initdb',
  'HARDWON_POSTGRES_BIN',
  versions.map((version) => join(DEBIAN, version, 'bin')),
)

/** For `describe.skipIf(!hasPostgres)`. Always true in CI, where a missing server is a failure. */
export const hasPostgres = shouldRun(initdb, MISSING)

/** An empty PostgreSQL server of the caller's own, in UTF-8 and the C locale. The URL is a superuser's. */
export async function startPostgres({ durable, settings = [] }: PostgresOptions = {}): Promise<RestartableServer> {
  if (!initdb) throw new Error(MISSING)
  const user = unprivilegedUser()
  const folder = mkdtempSync(join(tmpdir(), 'hardwon-postgres-'))
  const data = join(folder, 'data')
  try {
    if (user) chownSync(folder, user.uid, user.gid)
    const options = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C', '--no-sync']
    await promisify(execFile)(initdb, [...options, data], { ...user, cwd: folder })
  } catch (error) {
    rmSync(folder, { recursive: true, force: true })
    throw error
  }
  const all = [...SETTINGS, ...(durable ? [] : CARELESS), ...settings]
  return launch({
    program: join(dirname(realpathSync(initdb)), 'postgres'),
    args: (port) => ['-D', data, '-p', String(port), ...all.flatMap((setting) => ['-c', setting])],
    url: (port) => `postgres://postgres@127.0.0.1:${port}/postgres`,
    ready: 'database system is ready to accept',
    signal: 'QUIT',
    folder,
    user,
  })
}

/** Runs SQL on a connection of its own, and returns the rows. */
export async function query(url: string, sql: string, values?: unknown[]) {
  const { default: pg } = await import('pg')
  const client = new pg.Client(url)
  await client.connect()
  try {
    return (await client.query(sql, values)).rows
  } finally {
    await client.end()
  }
}

/** PostgreSQL and PgBouncer refuse to run as root. */
export function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined
  const id = (flag: string) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }))
  return { uid: id('-u'), gid: id('-g') }
}
