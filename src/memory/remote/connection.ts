import { readFileSync } from 'node:fs'
import type { Agent, AgentOptions, ClientRequest, IncomingMessage } from 'node:http'
import { InputError, orUndefined, StoreError } from '../../events/errors.js'
import { parseJson } from '../../events/json.js'
import type { EncodedRequest } from '../operations/index.js'
import type { Credential } from './credentials.js'
import { foreignAnswer, OutageError, responseError, StaleConnectionError, unreachableError } from './errors.js'
import { REMOTE_LIMITS } from './limits.js'

export interface HttpRequest extends EncodedRequest {
  /** Sent as JSON lines, in place of a body. */
  lines?: AsyncIterable<string> | Iterable<string>
  /** In place of the connection's own. */
  token?: string
  /** Sending it twice does no harm. */
  repeatable?: boolean
  /** It does not keep the process alive. */
  background?: boolean
  signal?: AbortSignal
}

/** Under the minute after which load balancers drop an idle connection. */
const IDLE_MS = 50_000

/** HTTP to one server. It is `node:http`, since loading `fetch` takes longer than all the rest of a hook. */
export class HttpConnection {
  readonly url: string
  private agent: Agent | undefined

  constructor(private readonly credential: Credential) {
    this.url = credential.url
  }

  /** The answer's JSON, with `undefined` for `null`. */
  json(request: HttpRequest, timeoutMs: number): Promise<unknown> {
    return this.exchange(request, timeoutMs, async (response) => {
      const value = parseJson(await readText(response))
      if (value === undefined) throw foreignAnswer(this.url)
      return value ?? undefined
    })
  }

  /** An answer to be read as it comes. The time limit is for its start. */
  stream(request: HttpRequest, type: string, timeoutMs: number): Promise<IncomingMessage> {
    return this.exchange(request, timeoutMs, async (response) => {
      if (response.headers['content-type']?.startsWith(type)) return response
      throw foreignAnswer(this.url)
    })
  }

  close(): void {
    this.agent?.destroy()
  }

  private exchange<T>(
    request: HttpRequest,
    timeoutMs: number,
    read: (response: IncomingMessage) => Promise<T>,
  ): Promise<T> {
    const { url } = this
    const answered = new Promise<T>((resolve, reject) => {
      const outgoing = this.begin(request)
      const fail = (error: unknown): void => {
        clearTimeout(timer)
        reject(error)
        outgoing.destroy()
      }
      const expire = (): void => fail(new OutageError(`The server at ${url} did not answer within ${timeoutMs} ms.`))
      // The answer may have come while this process was busy, so its sockets are read once more.
      const timer = setTimeout(() => setImmediate(() => isPending && expire()), timeoutMs)
      let isPending = true
      if (request.background) {
        timer.unref()
        outgoing.on('socket', (socket) => socket.unref())
      }
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        const isStale = outgoing.reusedSocket && (error.code === 'ECONNRESET' || error.code === 'EPIPE')
        fail(unreachableError(url, error, isStale ? StaleConnectionError : OutageError))
      })
      outgoing.on('response', async (response) => {
        try {
          if (response.statusCode !== 200) throw responseError(url, response.statusCode ?? 0, await readText(response))
          resolve(await read(response))
          isPending = false
          clearTimeout(timer)
        } catch (error) {
          fail(error instanceof InputError || error instanceof StoreError ? error : unreachableError(url, error))
        }
      })
      writeBody(outgoing, request).catch(fail)
    })
    const mayRepeat = request.repeatable ?? request.method === 'GET'
    return answered.catch((error) =>
      error instanceof StaleConnectionError && mayRepeat
        ? this.exchange({ ...request, repeatable: false }, timeoutMs, read)
        : Promise.reject(error),
    )
  }

  private begin({ method, target, token = this.credential.secret, signal }: HttpRequest): ClientRequest {
    const isSecure = this.url.startsWith('https:')
    const http = isSecure ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http')
    this.agent ??= new http.Agent({ keepAlive: true, timeout: IDLE_MS, ...(isSecure && this.secureOptions()) })
    const headers = { authorization: `Bearer ${token}` }
    return http.request(this.url + target, { method, headers, signal, agent: this.agent })
  }

  /** Node reads `NODE_EXTRA_CA_CERTS` itself. A hook that was not given it takes the file that was saved. */
  private secureOptions(): AgentOptions & { ca?: string[]; proxyEnv?: NodeJS.ProcessEnv } {
    const { env } = process
    const { certificates } = this.credential
    const extra = certificates && !env.NODE_EXTRA_CA_CERTS && orUndefined(() => readFileSync(certificates, 'utf8'))
    return {
      ...(extra && { ca: [...process.getBuiltinModule('node:tls').rootCertificates, extra] }),
      ...(env.NODE_USE_ENV_PROXY === '1' && { proxyEnv: env }),
    }
  }
}

/** A body as it is sent. One that the server would refuse for its size is refused here. */
export function encodeBody(body: object): string {
  const text = JSON.stringify(body)
  if (Buffer.byteLength(text) <= REMOTE_LIMITS.bodyBytes) return text
  throw new InputError(`A request to a server may be ${REMOTE_LIMITS.bodyBytes / 2 ** 20} MiB at most.`)
}

async function writeBody(outgoing: ClientRequest, { body, lines }: HttpRequest): Promise<void> {
  if (body || lines) outgoing.setHeader('content-type', lines ? 'application/x-ndjson' : 'application/json')
  for await (const line of lines ?? []) {
    if (outgoing.destroyed) return
    if (!outgoing.write(`${line}\n`)) await drained(outgoing)
  }
  outgoing.end(body && encodeBody(body))
}

function drained(outgoing: ClientRequest): Promise<void> {
  return new Promise((resolve) => {
    const go = (): void => {
      outgoing.off('drain', go).off('close', go)
      resolve()
    }
    outgoing.on('drain', go).on('close', go)
  })
}

async function readText(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of response) {
    bytes += chunk.length
    if (bytes > REMOTE_LIMITS.answerBytes) throw new Error('its answer has no end')
    chunks.push(chunk)
  }
  return Buffer.concat(chunks).toString()
}
