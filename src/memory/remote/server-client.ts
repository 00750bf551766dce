import { rmSync, statSync } from 'node:fs'
import type { IncomingMessage } from 'node:http'
import { join } from 'node:path'
import { digest } from '../../events/digest.js'
import { emitWarning, InputError, messageOf, orUndefined, StoreError } from '../../events/errors.js'
import { dataFolder } from '../../store/default-location.js'
import { writePrivate } from '../../store/private-file.js'
import { Spool } from '../../store/spool.js'
import type { CallerMode } from '../memory.js'
import {
  encodeRequest,
  type OperationName,
  type OperationTypes,
  operationNamed,
  type QueryFields,
} from '../operations/index.js'
import type { TimeoutClass } from '../operations/operation.js'
import { HttpConnection, type HttpRequest } from './connection.js'
import type { Credential } from './credentials.js'
import { CircuitOpenError, foreignAnswer, isServerProblem, OutageError } from './errors.js'
import { REMOTE_LIMITS } from './limits.js'
import { TokenIdentities } from './token-identities.js'

/** What a server says of a token. */
export type TokenStatus = OperationTypes['me']['result']

export interface SendOptions extends Pick<HttpRequest, 'lines' | 'token' | 'background' | 'signal'> {
  /** The query that names the scope. */
  placement?: QueryFields
  /** In place of the operation's own. */
  timeout?: TimeoutClass
}

/** One server under one token, shared by all viewpoints of a memory. */
export class ServerClient {
  readonly url: string
  readonly breaker: CircuitBreaker
  readonly identities: TokenIdentities
  readonly spool: Spool
  private readonly connection: HttpConnection
  private readonly configuredTimeoutMs = readTimeoutSetting()
  /** Each problem is reported once, until the server answers again. */
  private readonly reported = new Set<string>()
  private isClosed = false

  constructor(
    credential: Credential,
    readonly mode: CallerMode = {},
  ) {
    this.url = credential.url
    this.connection = new HttpConnection(credential)
    this.breaker = new CircuitBreaker(join(serverFolder(this.url), 'unanswered'))
    this.spool = openSpool(this.url)
    this.identities = new TokenIdentities(join(serverFolder(this.url), 'bearers'), credential.secret, this.spool)
  }

  /** How long an agent's call may now wait for one answer. */
  get timeoutMs(): number {
    if (this.mode.caller !== 'hook') return this.configuredTimeoutMs
    return Math.min(this.configuredTimeoutMs, Math.max(1, Math.round(REMOTE_LIMITS.hookMs - process.uptime() * 1000)))
  }

  async send<Name extends OperationName>(
    name: Name,
    input: OperationTypes[Name]['sent'],
    options: SendOptions = {},
  ): Promise<OperationTypes[Name]['result']> {
    this.requireOpen()
    const { caller } = this.mode
    const operation = operationNamed(name)
    const request = {
      ...options,
      ...encodeRequest(operation, input, options.placement),
      repeatable: operation.repeatable,
    }
    const timeout = request.background ? 'usual' : (options.timeout ?? operation.timeout ?? 'usual')
    const isOnCallPath = !request.background && (caller === 'hook' || (timeout === 'quick' && caller !== 'command'))
    if (isOnCallPath && this.breaker.isOpen)
      throw new CircuitOpenError(`The server at ${this.url} did not answer a moment ago.`)
    const started = Date.now()
    try {
      const answer = await this.connection.json(request, this.timeoutFor(timeout, isOnCallPath))
      this.breaker.reset()
      this.reported.clear()
      return answer as OperationTypes[Name]['result']
    } catch (error) {
      // A failure that comes at once costs nothing to repeat. Leaving the circuit closed notices a recovery sooner.
      if (isOnCallPath && error instanceof OutageError && Date.now() - started > this.timeoutMs / 2) this.breaker.trip()
      throw error
    }
  }

  /** For an operation whose answer is read as it comes. The time limit is for the start of the answer. */
  stream(name: 'export' | 'drafts.subscribe', options: SendOptions): Promise<IncomingMessage> {
    const operation = operationNamed(name)
    const request = { ...options, ...encodeRequest(operation, {}, options.placement) }
    return this.connection.stream(request, operation.gives ?? '', REMOTE_LIMITS[`${operation.timeout ?? 'usual'}Ms`])
  }

  async identify({ background }: Pick<SendOptions, 'background'> = {}): Promise<TokenStatus> {
    const timeout = this.mode.caller === 'command' ? 'quick' : 'usual'
    const identity = await this.send('me', {}, { background, timeout })
    if (typeof identity?.source !== 'string') throw foreignAnswer(this.url)
    this.identities.note(identity)
    return identity
  }

  /** For a question on an agent's path: if the server cannot answer, the agent goes on with `fallback`. */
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
    if (error instanceof CircuitOpenError || this.isClosed || this.reported.has(message)) return
    this.reported.add(message)
    if (this.mode.report) this.mode.report(error)
    else emitWarning(message)
  }

  requireOpen(): void {
    if (this.isClosed) throw new StoreError('The memory has been closed.')
  }

  close(): void {
    this.isClosed = true
    this.connection.close()
  }

  private timeoutFor(timeout: TimeoutClass, isOnCallPath: boolean): number {
    const classMs = REMOTE_LIMITS[`${timeout}Ms`]
    if (timeout === 'bulk' || timeout === 'long') return classMs
    return isOnCallPath ? this.timeoutMs : Math.max(this.timeoutMs, classMs)
  }
}

export function openSpool(url: string): Spool {
  return new Spool(join(serverFolder(url), 'spool'))
}

function serverFolder(url: string): string {
  return join(dataFolder(), 'servers', digest(url))
}

function readTimeoutSetting(): number {
  const given = process.env.HARDWON_TIMEOUT_MS
  if (!given) return REMOTE_LIMITS.timeoutMs
  if (/^[1-9]\d{0,6}$/.test(given)) return Number(given)
  throw new InputError('HARDWON_TIMEOUT_MS must be a whole number of milliseconds.')
}

/** Opens when a request times out, so that the next calls do not wait too. It is a file's time, which hooks share. */
class CircuitBreaker {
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
