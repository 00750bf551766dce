import type { IncomingMessage } from 'node:http'
import { HttpError } from './errors.js'

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]']

/**
 * Refuses requests that a browser was tricked into: those sent to a stranger's name that resolves to this address, and
 * those from another site's page.
 */
export function originGuard(names: readonly string[]): (request: IncomingMessage) => HttpError | undefined {
  const declared = new Set(names.map((name) => nameIn(bracketed(name))))
  const known = new Set([...LOOPBACK_NAMES, ...declared])
  return ({ headers: { host = '', origin }, socket }) => {
    const name = nameIn(host)
    if (!known.has(name) && name !== bracketed(socket.localAddress?.replace(/^::ffff:/, '') ?? '?'))
      return new HttpError('forbidden', 'The Host is not a name of this server. Start it with --allow-host NAME.')
    if (origin === undefined) return undefined
    const site = /^https?:\/\/(.+)$/i.exec(origin)?.[1]?.toLowerCase() ?? ''
    // A proxy may rewrite the Host. Other pages on this machine differ from ours only in their port.
    const isProxied = declared.has(nameIn(site)) && !LOOPBACK_NAMES.includes(nameIn(site))
    return site === host.toLowerCase() || isProxied
      ? undefined
      : new HttpError('forbidden', 'Requests from pages of other origins are refused.')
  }
}

/** An address as a URL holds it. */
export function bracketed(address: string): string {
  return /^[\da-f.]*:[\da-f.]*:/i.test(address) ? `[${address}]` : address
}

function nameIn(host: string): string {
  return host.replace(/:\d+$/, '').toLowerCase()
}
