import { join } from 'node:path'
import { digest } from '../../events/digest.js'
import { InputError, messageOf, StoreError } from '../../events/errors.js'
import type { Grant } from '../../ledger/trust/tokens.js'
import { dataFolder } from '../../store/default-location.js'
import { Spool } from '../../store/spool.js'
import type { CallerMode } from '../local.js'
import { Breaker } from './breaker.js'
import { Connection, type Request } from './connection.js'
import type { Credential } from './credentials.js'
import { foreignAnswer, isTrouble, Outage, Resting } from './errors.js'
import { REMOTE_LIMITS } from './limits.js'
import { Bearers } from './token-identities.js'

/** How long a request may take. A `quick` one has an agent's call waiting on it. */
export type Pace = 'quick' | 'usual' | 'bulk' | 'long'

/** What a server says of a token. */
export interface Identity extends Grant {
  id: string
  trusted: boolean
  state: 'running' | 'frozen'
}

/** One server under one token, shared by all views of a memory. */
export class Link {
  readonly url: string
  readonly connection: Connection
  readonly breaker: Breaker
  readonly bearers: Bearers
  readonly spool: Spool
  private readonly givenPatienceMs = patience()
  /** Each trouble is told once, until the server answers again. */
  private readonly told = new Set<string>()
  private isClosed = false

  constructor(
    credential: Credential,
    readonly mode: CallerMode = {},
  ) {
    this.url = credential.url
    this.connection = new Connection(credential)
    this.breaker = new Breaker(join(folderOf(this.url), 'unanswered'))
    this.bearers = new Bearers(join(folderOf(this.url), 'bearers'), credential.secret)
    this.spool = spoolOf(this.url)
  }

  /** How long an agent's call may now wait for one answer. */
  get timeoutMs(): number {
    if (this.mode.caller !== 'hook') return this.givenPatienceMs
    return Math.min(this.givenPatienceMs, Math.max(1, Math.round(REMOTE_LIMITS.hookMs - process.uptime() * 1000)))
  }

  async send<T>(request: Request, given: Pace = 'usual'): Promise<T> {
    this.requireOpen()
    const { caller } = this.mode
    const pace = request.background ? 'usual' : given
    const isHurried = !request.background && (caller === 'hook' || (pace === 'quick' && caller !== 'command'))
    if (isHurried && this.breaker.isOpen) throw new Resting(`The server at ${this.url} did not answer a moment ago.`)
    const started = Date.now()
    try {
      const answer = await this.connection.json<T>(request, this.timeoutOf(pace, isHurried))
      this.breaker.reset()
      this.told.clear()
      return answer
    } catch (error) {
      // A refusal that comes at once costs nothing to meet again, and so the server's return is seen at once too.
      if (isHurried && error instanceof Outage && Date.now() - started > this.timeoutMs / 2) this.breaker.trip()
      throw error
    }
  }

  async identify({ background }: Pick<Request, 'background'> = {}): Promise<Identity> {
    const pace = this.mode.caller === 'command' ? 'quick' : 'usual'
    const identity = await this.send<Identity>({ method: 'GET', path: '/v1/me', background }, pace)
    if (typeof identity?.source !== 'string') throw foreignAnswer(this.url)
    this.bearers.note(identity)
    return identity
  }

  /** For a question on an agent's path: if the server is away, the agent goes on with `fallback`. */
  async orElse<T>(fallback: T, ask: () => Promise<T>): Promise<T> {
    try {
      return await ask()
    } catch (error) {
      if (!isTrouble(error) || this.mode.caller === 'command') throw error
      this.report(error)
      return fallback
    }
  }

  report(error: unknown): void {
    const message = messageOf(error)
    if (error instanceof Resting || this.isClosed || this.told.has(message)) return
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

  private timeoutOf(pace: Pace, isHurried: boolean): number {
    if (pace === 'bulk' || pace === 'long') return REMOTE_LIMITS[`${pace}Ms`]
    return isHurried
      ? this.timeoutMs
      : Math.max(this.timeoutMs, REMOTE_LIMITS[pace === 'quick' ? 'askedMs' : 'usualMs'])
  }
}

export function spoolOf(url: string): Spool {
  return new Spool(join(folderOf(url), 'spool'))
}

function folderOf(url: string): string {
  return join(dataFolder(), 'servers', digest(url))
}

function patience(): number {
  const given = process.env.HARDWON_TIMEOUT_MS
  if (!given) return REMOTE_LIMITS.timeoutMs
  if (/^[1-9]\d{0,6}$/.test(given)) return Number(given)
  throw new InputError('HARDWON_TIMEOUT_MS must be a whole number of milliseconds.')
}
