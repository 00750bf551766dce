import { setMaxListeners } from 'node:events'
import { getRequestListener, type HttpBindings } from '@hono/node-server'
import { InputError } from '../events/errors.js'
import { createLocator } from '../events/scope.js'
import { openDatabase } from '../memory/open.js'
import { isServer } from '../memory/remote/address.js'
import { defaultStore } from '../store/default-location.js'
import { createApp, refuseUnrouted } from './app.js'
import { Callers } from './callers.js'
import { SERVER_LIMITS } from './limits.js'
import { type ListenOptions, listen } from './listen.js'
import { Log, type LogLevel } from './log.js'
import { originGuard } from './origin.js'

export interface ServeOptions extends ListenOptions {
  /** A file path or a `postgres://` URL. By default `HARDWON_STORE`, else one file in the user's data folder. */
  store?: string
  /** For requests and tokens that name none. By default the repository around the current folder. */
  scope?: string
  /** Names by which clients reach it, beside loopback's and its own address. */
  allowHosts?: readonly string[]
  /** Requests a second for each token. By default 1,000. */
  rate?: number
  /** With `false`, only tokens that were issued are taken. */
  startToken?: boolean
  /** The owner's token is for the process that started the server, so its calls obey this machine's rules files. */
  attached?: boolean
  /** The owner's token sees this machine as a command does: its PATH, its checkouts and their rules files. */
  probes?: boolean
  /** The least that is logged to stderr, as JSON Lines. `info` has every request. By default `warn`. */
  logLevel?: LogLevel
  /** Takes the errors that are not a caller's fault. By default they go to the log. */
  onError?(error: unknown): void
  /** Takes what the owner should know, such as that a source is being kept out. By default it goes to the log. */
  onWarning?(message: string): void
}

export interface Server {
  url: string
  /** The owner's token for this process. It is stored nowhere, and ends with the process. */
  token: string | undefined
  /** Takes no new requests, finishes those that have begun, and closes the store. */
  close(): Promise<void>
}

const LOOPBACK = /^(?:localhost|127\.[\d.]+|::1)$/

/** Serves a store over HTTP. It keeps nothing of its own, so replicas can share one PostgreSQL. */
export async function serve(options: ServeOptions = {}): Promise<Server> {
  const { store = defaultStore(), scope, host, allowHosts = [], rate = SERVER_LIMITS.rate } = options
  if (isServer(store)) throw new InputError('A server needs a file or a postgres:// URL, not another server.')
  if (!(rate >= 1)) throw new InputError('The rate must be at least 1.')
  // The server looks at its own folder only here. No request makes it look at this machine, unless it is attached or probes.
  const defaults = scope === undefined ? { home: createLocator(true)().scope } : { scope }
  const log = new Log(options.logLevel ?? 'warn')
  const report = (error: unknown, operation?: string): void =>
    options.onError ? options.onError(error) : log.error(error, operation)
  const memory = await openDatabase(store, { probes: false }, { report, isShared: true, startScope: scope })
  try {
    // A bad scope is refused now, and not at each request.
    memory.with(defaults)
    const warn = options.onWarning ?? ((message: string) => log.warn(message))
    const stopping = new AbortController()
    setMaxListeners(0, stopping.signal)
    const callers = new Callers(memory, defaults, options.startToken ?? true, {
      isParent: options.attached,
      seesMachine: options.probes,
    })
    const app = createApp({ memory, callers, rate, draining: stopping.signal, log, report, warn })
    const checkOrigin = originGuard(host ? [host, ...allowHosts] : allowHosts)
    const listener = getRequestListener((request, bindings) => {
      const refusal = checkOrigin((bindings as HttpBindings).incoming)
      return refusal ? refuseUnrouted(log, request.method, refusal) : app.fetch(request, bindings)
    })
    const listening = await listen(listener, options)
    log.info('listening', { url: listening.url })
    if (host && !options.tls && !LOOPBACK.test(host))
      warn('Tokens will cross the network unencrypted. Give --cert and --key, or use a TLS proxy.')
    const stop = async (): Promise<void> => {
      log.info('stopping')
      stopping.abort()
      await listening.drain()
      await memory.close()
      log.info('stopped')
    }
    let closed: Promise<void> | undefined
    return { url: listening.url, token: callers.startToken, close: () => (closed ??= stop()) }
  } catch (error) {
    await memory.close()
    throw error
  }
}
