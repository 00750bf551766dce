import { readFileSync } from 'node:fs'
import { InputError, messageOf } from '../events/errors.js'
import { type ServeOptions, type Server, serve } from '../server/index.js'
import type { GlobalOptions } from './context.js'
import { fields, sections } from './output/layout.js'

export interface ServeFlags {
  port?: number
  host?: string
  allowHost?: string[]
  cert?: string
  key?: string
  rate?: number
  startToken: boolean
  attached?: boolean
}

const LOOPBACK = /^(?:localhost|127\.[\d.]+|::1)$/

export async function serveUntilStopped(flags: ServeFlags, { store, scope, json }: GlobalOptions): Promise<void> {
  const { port, host, allowHost: allowHosts, rate, startToken } = flags
  const tls = tlsOf(flags)
  const server = await serve({ store, scope, port, host, allowHosts, rate, startToken, tls })
  const stopped = untilStopped(server, flags.attached)
  if (host && !tls && !LOOPBACK.test(host))
    process.stderr.write(
      'hardwon: tokens will cross the network unencrypted. Give --cert and --key, or use a TLS proxy.\n',
    )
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

function tlsOf({ cert, key }: ServeFlags): ServeOptions['tls'] {
  if (cert === undefined && key === undefined) return undefined
  if (cert === undefined || key === undefined) throw new InputError('HTTPS needs both --cert and --key.')
  try {
    return { cert: readFileSync(cert), key: readFileSync(key) }
  } catch (error) {
    throw new InputError(`The certificate or its key cannot be read: ${messageOf(error)}`)
  }
}
