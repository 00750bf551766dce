import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { digest } from '../../events/digest.js'
import { InputError, messageOf, orUndefined, StoreError } from '../../events/errors.js'
import type { Grant } from '../../ledger/trust/tokens.js'
import { dataFolder } from '../../store/default-location.js'
import { writePrivate } from '../../store/private-file.js'
import { Spool } from '../../store/spool.js'
import type { CallerMode } from '../local.js'
import { HttpConnection, type HttpRequest } from './connection.js'
import type { Credential } from './credentials.js'
import { CircuitOpenError, foreignAnswer, isServerProblem, OutageError } from './errors.js'
import { REMOTE_LIMITS } from './limits.js'
import { TokenIdentities } from './token-identities.js'

/** How long a request may take. A `quick` one has an agent's call waiting on it. */
export type TimeoutClass = 'quick' | 'usual' | 'bulk' | 'long'

/** What a server says of a token. */
export interface TokenStatus extends Grant {
  id: string
  trusted: boolean
  state: 'running' | 'frozen'
}

/** One server under one token, shared by all views of a memory. */
export class ServerClient {
  readonly url: string
  readonly connection: HttpConnection
  readonly breaker: CircuitBreaker
  readonly identities: TokenIdentities
  readonly spool: Spool
  private readonly configuredTimeoutMs = readTimeoutSetting()
  /** Each trouble is told once, until the server answers again. */
  private readonly told = new Set<string>()
  private isClosed = false

  constructor(
    credential: Credential,
    readonly mode: CallerMode = {},
  ) {
    this.url = credential.url
    this.connection = new HttpConnection(credential)
    this.breaker = new CircuitBreaker(join(folderOf(this.url), 'unanswered'))
    this.identities = new TokenIdentities(join(folderOf(this.url), 'bearers'), credential.secret)
    this.spool = openSpool(this.url)
  }

  /** How long an agent's call may now wait for one answer. */
  get timeoutMs(): number {
    if (this.mode.caller !== 'hook') return this.configuredTimeoutMs
    return Math.min(this.configuredTimeoutMs, Math.max(1, Math.round(REMOTE_LIMITS.hookMs - process.uptime() * 1000)))
  }

  async send<T>(request: HttpRequest, given: TimeoutClass = 'usual'): Promise<T> {
    this.requireOpen()
    const { caller } = this.mode
    const pace = request.background ? 'usual' : given
    const isOnCallPath = !request.background && (caller === 'hook' || (pace === 'quick' && caller !== 'command'))
    if (isOnCallPath && this.breaker.isOpen)
      throw new CircuitOpenError(`The server at ${this.url} did not answer a moment ago.`)
    const started = Date.now()
    try {
      const answer = await this.connection.json<T>(request, this.timeoutOf(pace, isOnCallPath))
      this.breaker.reset()
      this.told.clear()
      return answer
    } catch (error) {
      // A refusal that comes at once costs nothing to meet again, and so the server's return is seen at once too.
      if (isOnCallPath && error instanceof OutageError && Date.now() - started > this.timeoutMs / 2) this.breaker.trip()
      throw error
    }
  }

  async identify({ background }: Pick<HttpRequest, 'background'> = {}): Promise<TokenStatus> {
    const pace = this.mode.caller === 'command' ? 'quick' : 'usual'
    const identity = await this.send<TokenStatus>({ method: 'GET', path: '/v1/me', background }, pace)
    if (typeof identity?.source !== 'string') throw foreignAnswer(this.url)
    this.identities.note(identity)
    return identity
  }

  /** For a question on an agent's path: if the server is away, the agent goes on with `fallback`. */
  async orElse<T>(fallback: T, ask: () => Promise<T>): Promise<T> {
    try {
      return await ask()
    } catch (error) {
      if (!isServerProblem(error) || this.mode.caller === 'command') throw error
      this.report(error)
      return fallback
    }
  }

  report(error: unknown): void {
    const message = messageOf(error)
    if (error instanceof CircuitOpenError || this.isClosed || this.told.has(message)) return
    this.told.add(message)
    if (this.mode.report) this.mode.report(error)
    else process.emitWarning(message, 'HardwonWarning')
  }

  requireOpen(): void {
    if (this.isClosed) throw new StoreError('The memory has been closed.')
  }

  close(): void {
    this.isClosed = true
    this.connection.close()
  }

  private timeoutOf(pace: TimeoutClass, isOnCallPath: boolean): number {
    if (pace === 'bulk' || pace === 'long') return REMOTE_LIMITS[`${pace}Ms`]
    return isOnCallPath
      ? this.timeoutMs
      : Math.max(this.timeoutMs, REMOTE_LIMITS[pace === 'quick' ? 'commandMs' : 'usualMs'])
  }
}

export function openSpool(url: string): Spool {
  return new Spool(join(folderOf(url), 'spool'))
}

function folderOf(url: string): string {
  return join(dataFolder(), 'servers', digest(url))
}

function readTimeoutSetting(): number {
  const given = process.env.HARDWON_TIMEOUT_MS
  if (!given) return REMOTE_LIMITS.timeoutMs
  if (/^[1-9]\d{0,6}$/.test(given)) return Number(given)
  throw new InputError('HARDWON_TIMEOUT_MS must be a whole number of milliseconds.')
}

/** Remembers a wait in vain, as a file's time, so that the next calls and hook processes do not wait too. */
export class CircuitBreaker {
  /** For a process that cannot write the file. */
  private trippedAt: number | undefined

  constructor(private readonly file: string) {}

  get isOpen(): boolean {
    const at = this.trippedAt ?? this.fileTime()
    return at !== undefined && Math.abs(Date.now() - at) < REMOTE_LIMITS.circuitOpenMs
  }

  trip(): void {
    try {
      writePrivate(this.file, '')
    } catch {
      this.trippedAt = Date.now()
    }
  }

  reset(): void {
    this.trippedAt = undefined
    if (this.fileTime() !== undefined) orUndefined(() => rmSync(this.file))
  }

  private fileTime(): number | undefined {
    return orUndefined(() => statSync(this.file, { throwIfNoEntry: false }))?.mtimeMs
  }
}

/** What `work` gives, or nothing if it takes too long. The work goes on either way. */
export function waitAtMost<T>(timeoutMs: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), timeoutMs)
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
