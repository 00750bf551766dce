import { setMaxListeners } from 'node:events'
import { getRequestListener, type HttpBindings } from '@hono/node-server'
import { InputError, messageOf } from '../events/errors.js'
import { redact } from '../events/redaction/redact.js'
import { createLocator } from '../events/scope.js'
import { openAs } from '../memory/open.js'
import { isServer } from '../memory/remote/address.js'
import { defaultStore } from '../store/default-location.js'
import { createApp } from './app.js'
import { Callers } from './callers.js'
import { errorResponse } from './errors.js'
import { SERVER_LIMITS } from './limits.js'
import { type ListenOptions, listen } from './listen.js'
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
  /** Takes the errors that are not a caller's fault. By default they go to stderr. */
  onError?(error: unknown): void
  /** Takes what the owner should know, such as that a source is being kept out. By default it goes to stderr. */
  onWarning?(message: string): void
}

export interface Server {
  url: string
  /** The owner's token for this process. It is stored nowhere, and ends with the process. */
  token: string | undefined
  /** Takes no new requests, finishes those that have begun, and closes the store. */
  close(): Promise<void>
}

/** Serves a store over HTTP. It keeps nothing of its own, so replicas can share one PostgreSQL. */
export async function serve(options: ServeOptions = {}): Promise<Server> {
  const { store = defaultStore(), scope, host, allowHosts = [], rate = SERVER_LIMITS.rate } = options
  if (isServer(store)) throw new InputError('A server needs a file or a postgres:// URL, not another server.')
  if (!(rate >= 1)) throw new InputError('The rate must be at least 1.')
  // The server looks at its own folder only here. No request makes it look at this machine, unless it is attached.
  const defaults = scope === undefined ? { home: createLocator(true)().scope } : { scope }
  const report = options.onError ?? log
  const memory = await openAs({ report, isShared: true }, { store, probes: false })
  try {
    // A bad scope is refused now, and not at each request.
    memory.with(defaults)
    const warn = options.onWarning ?? log
    const stopping = new AbortController()
    setMaxListeners(0, stopping.signal)
    const callers = new Callers(memory, defaults, options.startToken ?? true, options.attached)
    const app = createApp({ memory, callers, rate, draining: stopping.signal, report, warn })
    const checkOrigin = originGuard(host ? [host, ...allowHosts] : allowHosts)
    const listener = getRequestListener((request, bindings) => {
      const refusal = checkOrigin((bindings as HttpBindings).incoming)
      return refusal ? errorResponse(refusal) : app.fetch(request, bindings)
    })
    const listening = await listen(listener, options)
    let closed: Promise<void> | undefined
    const close = (): Promise<void> => {
      stopping.abort()
      closed ??= listening.drain().then(() => memory.close())
      return closed
    }
    return { url: listening.url, token: callers.startToken, close }
  } catch (error) {
    await memory.close()
    throw error
  }
}

function log(error: unknown): void {
  process.stderr.write(`${new Date().toISOString()} hardwon: ${redact(messageOf(error))}\n`)
}
