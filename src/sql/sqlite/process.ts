import { type ChildProcess, fork } from 'node:child_process'
import { CODES, QueryError, type SqlStatement, withUnknownEffect } from '../database.js'
import type { Rows } from '../rows.js'
import { GRACE_MS } from '../timeouts.js'

/** What the child process is asked to do. It takes one at a time. */
export interface ChildRequest extends SqlStatement {
  file: string
  write: boolean
  verb: string
}

export type ChildReply =
  | { type: 'ready' }
  /** The statement finished in time. From here on, killing the child would leave its effect in doubt. */
  | { type: 'committing' }
  | { type: 'rows'; rows: Rows }
  | { type: 'error'; code: string; message: string; reached: boolean }

export function timeoutMessage(timeoutMs: number): string {
  return `interrupted due to statement timeout after ${timeoutMs} ms`
}

/** Lets a reply that was sent just in time arrive, and a wait for a lock end under its own code. */
const KILL_MARGIN_MS = 50
/** A commit may wait for readers and for the disk. It is killed only if it is clearly stuck. */
const COMMIT_TIMEOUT_MS = 60_000

/** One child process, for one request at a time. It cannot be reused once it has ended. */
export class SqliteProcess {
  ended = false
  private readonly child: ChildProcess
  private readonly exit: Promise<void>
  private readonly ready: Promise<unknown>

  constructor() {
    this.child = fork(new URL('./child.js', import.meta.url), [String(process.pid)], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    })
    this.exit = new Promise<void>((resolve) => {
      const end = (): void => {
        this.ended = true
        resolve()
      }
      this.child.once('exit', end).on('error', end)
    })
    this.ready = Promise.race([this.exit, new Promise((resolve) => this.child.once('message', resolve))])
  }

  /** The clock starts once the child is up. A child that is killed has gone, with its locks, before this rejects. */
  async query(request: ChildRequest): Promise<Rows> {
    this.keepParentAlive(true)
    try {
      await this.ready
      if (this.ended) throw new QueryError(CODES.noConnection, 'The process that runs SQLite did not start.', false)
      return await this.exchange(request)
    } finally {
      this.keepParentAlive(false)
    }
  }

  async close(): Promise<void> {
    this.keepParentAlive(true)
    if (this.child.connected) this.child.disconnect()
    const cancelKill = this.killIn(GRACE_MS)
    await this.exit
    cancelKill()
  }

  private exchange(request: ChildRequest): Promise<Rows> {
    const { child } = this
    return new Promise((resolve, reject) => {
      let cancelKill = this.killIn(request.timeoutMs + KILL_MARGIN_MS)
      let committing = false
      const settle = (outcome: Rows | QueryError): void => {
        cancelKill()
        child.off('message', onReply).off('exit', onExit)
        if (outcome instanceof QueryError) reject(outcome)
        else resolve(outcome)
      }
      const onExit = (): void => settle(exitError(child, request, committing))
      const onReply = (reply: ChildReply): void => {
        committing ||= reply.type === 'committing'
        if (child.killed) return
        if (reply.type === 'rows') settle(reply.rows)
        else if (reply.type === 'error') settle(new QueryError(reply.code, reply.message, reply.reached))
        else {
          cancelKill()
          cancelKill = this.killIn(request.timeoutMs + COMMIT_TIMEOUT_MS)
        }
      }
      child.on('message', onReply).once('exit', onExit).send(request)
    })
  }

  /** Returns a function that cancels the kill. Timers run before I/O, so a reply that is already waiting gets one more turn. */
  private killIn(delayMs: number): () => void {
    let kill: NodeJS.Immediate | undefined
    const timer = setTimeout(() => {
      kill = setImmediate(() => this.child.kill('SIGKILL'))
    }, delayMs)
    return () => {
      clearTimeout(timer)
      clearImmediate(kill)
    }
  }

  /** An idle child must not keep a program from ending; it exits when the parent does. */
  private keepParentAlive(alive: boolean): void {
    for (const handle of [this.child, this.child.channel]) handle?.[alive ? 'ref' : 'unref']()
  }
}

function exitError(child: ChildProcess, { timeoutMs }: ChildRequest, committing: boolean): QueryError {
  if (child.killed) return new QueryError('SQLITE_INTERRUPT', withUnknownEffect(timeoutMessage(timeoutMs), committing))
  const message = `The process that runs SQLite ended (${child.signalCode ?? `exit status ${child.exitCode}`}).`
  return new QueryError(CODES.connectionLost, withUnknownEffect(message, committing))
}
