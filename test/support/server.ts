// What the PostgreSQL and MongoDB starters share. Free of vitest, so that the lab can bundle it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { delimiter, join } from 'node:path'

export interface Server {
  url: string
  /** Ends the server and removes its files. Safe to call twice. */
  stop(): Promise<void>
}

export interface RestartableServer extends Server {
  /** Ends the server as a crash would, and starts it again on the same port and files. `meanwhile` runs in between. */
  restart(meanwhile?: () => unknown): Promise<void>
}

export interface Launch {
  program: string
  args(port: number): string[]
  url(port: number): string
  /** What the server logs once it accepts connections. */
  ready: string
  /** The signal that ends the server and its children at once. */
  signal: 'QUIT' | 'KILL'
  /** Removed when the server ends. */
  folder: string
  user?: { uid: number; gid: number }
}

/** Long enough for a machine whose cores are all taken. */
const START_TIMEOUT_MS = 90_000
/** Another process can take a free port before the server binds it. */
const PORT_ATTEMPTS = 3

/** Ends the server when stdin closes, which also happens if this process is killed outright. */
const SUPERVISOR = `
signal=$1 folder=$2; shift 2
trap '' INT TERM HUP PIPE
exec 3<&0
"$@" </dev/null 2>&1 & server=$!
(read -r _ <&3; kill -s "$signal" "$server"; while kill -0 "$server"; do sleep 0.05; done; [ -e "$folder/restarting" ] || rm -rf "$folder") >/dev/null 2>&1 &
watcher=$!
wait "$server"
[ -e "$folder/started" ] || kill -s KILL "$watcher"
wait "$watcher"`

/** The path of a program: in the folder that `variable` names if it is set, else on PATH or in `usual`. */
export function findProgram(name: string, variable: string, usual: string[]): string | undefined {
  const chosen = process.env[variable]
  const folders = chosen ? [chosen] : [...(process.env.PATH ?? '').split(delimiter), ...usual]
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path))
}

/** Whether suites that need a server should run. In CI they always do, so that a missing server fails them. */
export function shouldRun(program: string | undefined, missing: string): boolean {
  if (program || process.env.CI) return true
  process.stderr.write(`SKIPPING TESTS: ${missing}\n`)
  return false
}

/** Starts a server on a free loopback port and waits until it accepts connections. */
export async function launch(server: Launch): Promise<RestartableServer> {
  for (let attempt = 1; ; attempt++) {
    try {
      const port = await freePort()
      return restartable(await launchOn(port, server), port, server)
    } catch (error) {
      if (attempt < PORT_ATTEMPTS && String(error).includes('already in use')) continue
      rmSync(server.folder, { recursive: true, force: true })
      throw error
    }
  }
}

function restartable(first: Server, port: number, server: Launch): RestartableServer {
  let running = first
  return {
    url: first.url,
    async stop() {
      await running.stop()
      rmSync(server.folder, { recursive: true, force: true })
    },
    async restart(meanwhile) {
      const mark = join(server.folder, 'restarting')
      writeFileSync(mark, '')
      await running.stop()
      for (const file of [mark, join(server.folder, 'started')]) rmSync(file)
      try {
        await meanwhile?.()
      } finally {
        running = await launchOn(port, server)
      }
    },
  }
}

async function launchOn(port: number, { program, args, url, ready, signal, folder, user }: Launch): Promise<Server> {
  const child = spawn('sh', ['-c', SUPERVISOR, 'sh', signal, folder, program, ...args(port)], {
    ...user,
    cwd: folder,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  const closed = once(child, 'close')
  const stop = async () => {
    child.stdin.destroy()
    await closed
  }
  const timer = setTimeout(() => child.stdin.destroy(), START_TIMEOUT_MS)
  let log = ''
  await new Promise<void>((resolve, reject) => {
    child.stdout.on('data', function read(chunk) {
      log += chunk
      if (!log.includes(ready)) return
      child.stdout.off('data', read).resume()
      resolve()
    })
    closed.then(() => reject(new Error(`${program} did not start:\n${log}`)), reject)
  }).finally(() => clearTimeout(timer))
  writeFileSync(join(folder, 'started'), '')
  return { url: url(port), stop }
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  return port
}
