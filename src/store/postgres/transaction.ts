import type pg from 'pg'
import { Interrupted } from '../backend.js'
import type { Failure } from './errors.js'
import type { Row } from './long-keys.js'
import type { Statement } from './statement.js'
import { send } from './wire.js'

/** Bounds the memory of a long run of writes. */
const MAX_UNANSWERED = 256
const DEADLOCK = '40P01'

/** The statements of one transaction. Those that return nothing are not waited for: if one fails, so does the next. */
export class PostgresTransaction {
  private unanswered = 0
  /** The first. Those after it only say that the transaction is aborted. */
  private failure: Failure | undefined

  constructor(readonly client: pg.PoolClient) {}

  async ask(statement: Statement, values: unknown[]): Promise<Row[]> {
    try {
      return await send(this.client, statement, values)
    } catch (error) {
      this.failure ??= error as Failure
      throw interruption(this.failure)
    }
  }

  async post(statement: Statement, values: unknown[]): Promise<void> {
    if (this.failure || this.unanswered >= MAX_UNANSWERED) return void (await this.ask(statement, values))
    this.unanswered++
    send(this.client, statement, values).then(
      () => this.unanswered--,
      (failure: Failure) => {
        this.failure ??= failure
      },
    )
  }

  /** Whether it is known to have committed. If it is known not to have, this throws. */
  async commit(statement: Statement): Promise<boolean> {
    if (this.failure) throw interruption(this.failure)
    const own = await send(this.client, statement, []).then(
      () => undefined,
      (failure: Failure) => failure,
    )
    // The server answers in order, and it answers the commit of an aborted transaction by rolling back, with no error.
    const earlier = this.failure as Failure | undefined
    if (!earlier?.fromServer && own?.disconnected) return false
    const failure = earlier ?? own
    if (failure) throw interruption(failure)
    return true
  }
}

function interruption(failure: Failure): Error {
  if (failure.disconnected) return new Interrupted('disconnected', failure)
  return failure.code === DEADLOCK ? new Interrupted('contended', failure) : failure
}
