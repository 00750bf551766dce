import { once } from 'node:events'
import * as http from 'node:http'
import * as https from 'node:https'
import type { AddressInfo, Socket } from 'node:net'
import { InputError, messageOf } from '../events/errors.js'
import { bracketed } from './origin.js'

export interface ListenOptions {
  /** 0 takes any free one. By default 7319, or any if that is taken. */
  port?: number
  /** The address to listen on. By default loopback. */
  host?: string
  /** A certificate and its key, in PEM, to serve HTTPS. */
  tls?: { cert: string | Buffer; key: string | Buffer }
}

export interface Listening {
  url: string
  drain(): Promise<void>
}

const DEFAULT_PORT = 7319
const LOOPBACK = '127.0.0.1'
const EVERY_ADDRESS = ['0.0.0.0', '::']
/** Within the 30 seconds that orchestrators give a process between SIGTERM and SIGKILL. */
const DRAIN_MS = 25_000
/** Longer than the minute after which load balancers drop an idle connection, so that they drop it first. */
const KEEP_ALIVE_MS = 65_000
const HEADERS_MS = 10_000
/** For a whole body to arrive. An import of gigabytes is read no faster than it is stored. */
const REQUEST_MS = 60 * 60_000
const SWEEP_MS = 20

export async function listen(listener: http.RequestListener, options: ListenOptions): Promise<Listening> {
  const { port, host = LOOPBACK, tls } = options
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port < 2 ** 16))
    throw new InputError('A port is a whole number from 0 to 65535.')
  if (host === '') throw new InputError('The host is empty. To listen on every address, give 0.0.0.0.')
  let isDraining = false
  const server = create(tls).on('request', (request, response) => {
    // A client that is never idle is told to connect again, and so finds another replica.
    if (isDraining) response.setHeader('connection', 'close')
    listener(request, response)
  })
  const sockets = new Set<Socket>()
  server.on(tls ? 'secureConnection' : 'connection', (socket: Socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)))
  })
  const closeIdle = (): void => {
    server.closeIdleConnections()
    // Browsers and `fetch` connect ahead of need, and Node counts a connection as idle only after its first request.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy()
  }
  const claim = (wanted: number): Promise<unknown> => once(server.listen(wanted, host), 'listening')
  try {
    await claim(port ?? DEFAULT_PORT).catch((error) => (port === undefined ? claim(0) : Promise.reject(error)))
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'it is in use' : messageOf(error)
    throw new Error(`Cannot listen on ${bracketed(host)}:${port ?? DEFAULT_PORT}: ${cause}.`, { cause: error })
  }
  const address = EVERY_ADDRESS.includes(host) ? LOOPBACK : bracketed(host)
  return {
    url: `${tls ? 'https' : 'http'}://${address}:${(server.address() as AddressInfo).port}`,
    async drain() {
      isDraining = true
      const sweep = setInterval(closeIdle, SWEEP_MS)
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS)
      await once(server.close(), 'close')
      clearInterval(sweep)
      clearTimeout(deadline)
    },
  }
}

function create(tls: ListenOptions['tls']): http.Server {
  const settings = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: HEADERS_MS, requestTimeout: REQUEST_MS }
  try {
    return tls ? https.createServer({ ...settings, ...tls }) : http.createServer(settings)
  } catch (error) {
    throw new InputError(`The certificate and its key cannot be used: ${messageOf(error)}`)
  }
}
