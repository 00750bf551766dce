import { readFileSync } from 'node:fs'
import type { Command } from 'commander'
import { InputError, messageOf } from '../../events/errors.js'
import type { ServeOptions, Server } from '../../server/index.js'
import { globalsOf } from '../context.js'
import { collect, portNumber, positiveInteger } from '../options.js'
import { fields, sections } from '../output/layout.js'

interface ServeFlags {
  port?: number
  host?: string
  allowHost?: string[]
  cert?: string
  key?: string
  rate?: number
  startToken: boolean
  attached?: boolean
  logLevel?: ServeOptions['logLevel']
}

/** How long a server that has stopped waits for the rest of its log to be read. */
const LOG_GRACE_MS = 1000

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('serve the store over HTTP, for a team or for other languages')
    .option('--port <number>', '0 takes any free one (default: 7319, or any if that is taken)', portNumber)
    .option('--host <address>', 'the address to listen on (default: loopback)')
    .option('--allow-host <name>', 'a name by which clients reach it; repeat it for each', collect)
    .option('--cert <file>', 'a certificate in PEM, to serve HTTPS')
    .option('--key <file>', "the certificate's key")
    .option('--rate <number>', 'requests a second for each token (default: 1000)', positiveInteger)
    .option('--no-start-token', "print no owner's token, and take only those that were issued")
    .option('--attached', 'stop when standard input closes, as it does when a parent process dies')
    .option('--log-level <level>', 'info, which logs every request, warn or error (default: info; warn if attached)')
    .action(runServe)
}

async function runServe(flags: ServeFlags, command: Command): Promise<void> {
  const { serve } = await import('../../server/index.js')
  const { store, scope, json } = globalsOf(command)
  const { port, host, allowHost: allowHosts, rate, startToken, attached, logLevel = attached ? 'warn' : 'info' } = flags
  const tls = readTlsFiles(flags)
  // A log collector that goes away must not take the server with it.
  process.stderr.on('error', () => {})
  const server = await serve({ store, scope, port, host, allowHosts, rate, startToken, attached, tls, logLevel })
  const stopped = untilStopped(server, attached)
  const { url, token } = server
  // Whatever reads a server's output is a program waiting for this line.
  process.stdout.write(`${json || !process.stdout.isTTY ? JSON.stringify({ url, token }) : announcement(server)}\n`)
  await stopped
}

/** Drains a server at the first signal. A second one ends the process, as it would have anyway. */
export async function untilStopped(server: Server, attached = false): Promise<void> {
  await new Promise<void>((resolve) => {
    const stop = (): void => {
      process.off('SIGTERM', stop).off('SIGINT', stop)
      if (attached) process.stdin.destroy()
      resolve()
    }
    process.on('SIGTERM', stop).on('SIGINT', stop)
    if (attached) process.stdin.on('end', stop).on('error', stop).resume()
  })
  await server.close()
  // A write that nobody reads would keep the process alive for ever.
  if (process.stderr.writableLength > 0) setTimeout(() => process.exit(), LOG_GRACE_MS).unref()
}

function announcement({ url, token }: Server): string {
  return sections(
    fields([
      ['listening', url],
      ['routes', `${url}/openapi.json`],
      ['token', token],
    ]),
    token && "This is the owner's token, and ends with this process. `hardwon token issue` makes others.",
  )
}

function readTlsFiles({ cert, key }: ServeFlags): ServeOptions['tls'] {
  if (cert === undefined && key === undefined) return undefined
  if (cert === undefined || key === undefined) throw new InputError('HTTPS needs both --cert and --key.')
  try {
    return { cert: readFileSync(cert), key: readFileSync(key) }
  } catch (error) {
    throw new InputError(`The certificate or its key cannot be read: ${messageOf(error)}`)
  }
}
