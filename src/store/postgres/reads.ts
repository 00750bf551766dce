import type pg from 'pg'
import type { Failure } from './errors.js'
import type { Row } from './long-keys.js'
import type { Pool } from './pool.js'
import type { Statement } from './statement.js'
import { send } from './wire.js'

/** For how long others may join a borrowed connection, and so be held up if it turns out slow. */
const OPEN_MS = 20

/** A connection, for as long as any statement on it awaits its answer. */
interface Loan {
  client: Promise<pg.PoolClient>
  openUntil: number
  users: number
  lost: boolean
}

/**
 * Runs statements outside any transaction. Quick ones that overlap share a connection, so that a busy server sends
 * and receives them in batches.
 */
export class Reads {
  private shared: Loan | undefined

  constructor(private readonly pool: Pool) {}

  async run(statement: Statement, values: unknown[], mayRepeat = true): Promise<Row[]> {
    const loan = statement.quick ? this.share() : this.borrow()
    loan.users++
    let client: pg.PoolClient | undefined
    try {
      client = await loan.client
      return await send(client, statement, values)
    } catch (error) {
      loan.openUntil = 0
      if (!client || !(error as Failure).disconnected) throw error
      loan.lost = true
      this.pool.distrust(client)
      if (!mayRepeat) throw error
    } finally {
      if (--loan.users === 0) {
        loan.openUntil = 0
        if (client) this.pool.giveBack(client, loan.lost)
      }
    }
    return this.run(statement, values, false)
  }

  private share(): Loan {
    if (!this.shared || performance.now() >= this.shared.openUntil) this.shared = this.borrow()
    return this.shared
  }

  private borrow(): Loan {
    return { client: this.pool.take(), openUntil: performance.now() + OPEN_MS, users: 0, lost: false }
  }
}
