import { randomUUID } from 'node:crypto'
import type { Call, Result } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import { InputError, messageOf } from '../../events/errors.js'
import type { FileRules } from '../../learners/enforcement/file/index.js'
import type { Recorded } from '../../learners/failures/record.js'
import { nextStamp, type Spooled } from '../../store/spool.js'
import { encodeBody } from './connection.js'
import { foreignAnswer, isServerProblem, OutageError, ServerFaultError } from './errors.js'
import { type ServerClient, waitAtMost } from './server-client.js'

/** The body of `POST /v1/record`, bounded and redacted. */
export interface OutcomeReport {
  call: Call
  result: Result
  delivery?: string
  fileRules?: FileRules
}

const RETRY_MS = 5000
/** Closing waits for up to this many timeouts, as long as reports keep being delivered. */
const CLOSING_ROUNDS = 5
/** With more faults in a row than this, it is the server that is broken and not the reports. */
const MAX_SUSPECTS = 3

/** Gets each report to the server once and in order: at once if it can, and else by way of the spool. */
export class Outbox {
  private draining: Promise<boolean> | undefined
  private timer: NodeJS.Timeout | undefined
  /** Reports that the server failed on. If it takes a later one, they get one more try and are then given up. */
  private suspects: Spooled[] = []
  private settled = 0
  private isClosed = false
  /** How much longer this process may wait for the backlog, in all. */
  private allowanceMs: number

  constructor(private readonly server: ServerClient) {
    this.allowanceMs = server.mode.caller === 'hook' ? server.timeoutMs : Infinity
  }

  /** The server's answer, or nothing if the report has been spooled. `home` only affects the answer, and is not spooled. */
  async deliver(given: OutcomeReport, home?: string): Promise<Recorded | undefined> {
    const { server } = this
    server.requireOpen()
    const [stamp, id] = [nextStamp(), randomUUID()]
    const report = { ...given, delivery: given.delivery ?? id }
    try {
      if (await this.catchUp(server.timeoutMs)) return await this.sendNow(report, home)
    } catch (error) {
      if (!isServerProblem(error)) throw error
      server.report(error)
    }
    server.spool.add(
      { stamp, delivery: id, token: server.identities.ownTag, scope: digest(report.call.scope) },
      encodeBody(report),
    )
    this.retryLater()
    return undefined
  }

  /** Delivers the backlog, waiting for it only so long. Tells whether it is gone. */
  async catchUp(budgetMs: number): Promise<boolean> {
    if (!this.hasBacklog()) return true
    const { breaker, mode } = this.server
    if (mode.caller === 'command' || !breaker.isOpen) return this.waitForDrain(budgetMs)
    this.retryLater()
    return false
  }

  async close(): Promise<void> {
    const { breaker, mode } = this.server
    for (let round = 0; round < CLOSING_ROUNDS && !this.isClosed; round++) {
      if (!(this.draining || this.hasBacklog()) || (mode.caller === 'hook' && breaker.isOpen)) break
      const before = this.settled
      if ((await this.waitForDrain(this.server.timeoutMs)) || this.settled === before) break
    }
    this.isClosed = true
    clearTimeout(this.timer)
  }

  /** Until it knows its own source, a token cannot tell that another's reports are not its to deliver. */
  private hasBacklog(): boolean {
    const { spool, identities } = this.server
    const reports = spool.list()
    return reports.length > 0 && (!identities.own || identities.deliverable(reports).length > 0)
  }

  private async waitForDrain(budgetMs: number): Promise<boolean> {
    const waitMs = Math.min(budgetMs, this.allowanceMs)
    if (waitMs <= 0) return false
    const [started, before] = [Date.now(), this.settled]
    const isDone = await waitAtMost(waitMs, this.drain())
    this.allowanceMs -= Date.now() - started
    if (isDone === undefined && this.settled === before && waitMs >= this.server.timeoutMs) {
      this.server.breaker.trip()
      this.server.report(new OutageError(`The server at ${this.server.url} did not answer within ${waitMs} ms.`))
    }
    return isDone ?? false
  }

  /** One at a time in a process. It never rejects. */
  private drain(): Promise<boolean> {
    this.draining ??= this.sendBacklog()
      .then(
        () => true,
        (error) => {
          this.server.report(error)
          this.retryLater()
          return false
        },
      )
      .finally(() => (this.draining = undefined))
    return this.draining
  }

  private async sendBacklog(): Promise<void> {
    const { server } = this
    if (!server.identities.own) await server.identify({ background: true })
    this.suspects = []
    const tried = new Set<string>()
    const untried = (): Spooled[] =>
      server.identities.deliverable(server.spool.list()).filter(({ name }) => !tried.has(name))
    for (let reports = untried(); reports.length > 0; reports = untried()) {
      for (const report of reports) {
        tried.add(report.name)
        await this.sendInTurn(report)
      }
    }
    if (this.suspects.length > 0) this.retryLater()
  }

  private async sendInTurn(report: Spooled): Promise<void> {
    try {
      if (await this.settle(report)) await this.settleSuspects()
    } catch (error) {
      if (!(error instanceof ServerFaultError) || this.suspects.push(report) > MAX_SUSPECTS) throw error
    }
  }

  private async settleSuspects(): Promise<void> {
    for (const suspect of this.suspects.splice(0))
      await this.settle(suspect).catch((error) =>
        error instanceof ServerFaultError ? this.giveUp(suspect, error) : Promise.reject(error),
      )
  }

  /** Takes a report out of the spool, as delivered or as refused for good, or throws. Tells whether the server took it. */
  private async settle(report: Spooled): Promise<boolean> {
    const body = this.server.spool.read(report)
    if (!body) return false
    try {
      await this.send(body as OutcomeReport, true)
    } catch (error) {
      if (isServerProblem(error) || !(error instanceof InputError)) throw error
      return this.giveUp(report, error)
    }
    this.server.spool.remove(report)
    this.settled++
    return true
  }

  private giveUp(report: Spooled, error: unknown): false {
    this.server.spool.drop(report, 'refused')
    this.server.report(new InputError(`An outcome from the spool was refused, and is dropped: ${messageOf(error)}`))
    this.settled++
    return false
  }

  private async sendNow(report: OutcomeReport, home?: string): Promise<Recorded> {
    const { server } = this
    const answer = await this.send(report, false, home)
    // This also notes the token's source, while the server still accepts the token.
    if (!server.identities.own) void this.drain()
    if (this.suspects.length > 0)
      await waitAtMost(
        server.timeoutMs,
        this.settleSuspects().catch((error) => server.report(error)),
      )
    return answer
  }

  private async send(report: OutcomeReport, background: boolean, home?: string): Promise<Recorded> {
    const answer = await this.server.send('record', report, { background, placement: { home } })
    if (!answer?.verdict?.class || !answer.advice) throw foreignAnswer(this.server.url)
    return answer
  }

  private retryLater(): void {
    if (this.isClosed || this.timer) return
    this.timer = setTimeout(() => {
      this.timer = undefined
      void this.drain()
    }, RETRY_MS).unref()
  }
}
