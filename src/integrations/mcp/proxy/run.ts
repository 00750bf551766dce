import type { ChildProcessByStdio } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import type { Readable, Writable } from 'node:stream'
import spawn from 'cross-spawn'
import { InputError, messageOf } from '../../../events/errors.js'
import { proxyScope } from '../../../events/scope.js'
import type { Memory } from '../../../memory/memory.js'
import { relay } from './relay.js'
import { serverName } from './server-name.js'

export interface ProxyOptions {
  name?: string
  store?: string
  scope?: string
}

type Server = ChildProcessByStdio<Writable, Readable, null>

const FORWARDED: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP']
/** As in a shell, an exit code above this names a signal. */
const SIGNAL_BASE = 128

/** Runs a stdio MCP server behind this process's stdin and stdout, and ends as the server ended. */
export async function runProxy(command: string[], options: ProxyOptions): Promise<void> {
  const name = serverName(command, options.name)
  const [program = '', ...args] = command
  if (program === '') throw new InputError('Give the command that starts the server.')
  // The token is the proxy's, and the server is someone else's program.
  const { HARDWON_TOKEN, ...env } = process.env
  const server = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'inherit'] }) as Server
  const exited = new Promise((resolve) => server.once('exit', resolve))
  const stopForwarding = forwardSignals(server)
  await once(server, 'spawn').catch((error) => {
    throw new InputError(`Cannot start ${program}: ${messageOf(error)}`)
  })
  const onError = warnOnce()
  server.on('error', onError)

  const memory = openFor(name, options)
  const client = { from: process.stdin, to: process.stdout }
  await relay(client, { from: server.stdout, to: server.stdin }, name, { memory, onError })
  await exited
  process.stdin.destroy()
  await memory.then((opened) => opened.close()).catch(() => {})

  stopForwarding()
  const { exitCode, signalCode } = server
  process.exitCode = signalCode ? SIGNAL_BASE + constants.signals[signalCode] : (exitCode ?? 0)
  if (signalCode && FORWARDED.includes(signalCode)) process.kill(process.pid, signalCode)
}

/** Rules about a path or a command apply to any tool that names it, so each server needs its own scope. */
async function openFor(name: string, { store, scope }: ProxyOptions): Promise<Memory> {
  const { open } = await import('../../../memory/open.js')
  const memory = await open({ store, scope })
  return scope === undefined ? memory.with({ scope: proxyScope(memory.scope, name) }) : memory
}

function forwardSignals(server: Server): () => void {
  const forward = (signal: NodeJS.Signals): void => {
    if (server.kill(signal)) return
    // The server has gone, and only something that it started holds its output open.
    stop()
    process.kill(process.pid, signal)
  }
  const stop = (): void => {
    for (const signal of FORWARDED) process.off(signal, forward)
  }
  for (const signal of FORWARDED) process.on(signal, forward)
  process.once('exit', () => server.kill())
  return stop
}

function warnOnce(): (error: unknown) => void {
  let warned = false
  return (error) => {
    if (!warned) process.stderr.write(`hardwon: calls run unguarded: ${messageOf(error)}\n`)
    warned = true
  }
}
