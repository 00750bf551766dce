import { setTimeout as pause } from 'node:timers/promises'
import { type ClientSession, MongoError, MongoErrorLabel } from 'mongodb'
import { PartialWrite } from '../errors.js'
import { type Job, timeLeft } from './job.js'

const UNAUTHORIZED = 13

/** MongoDB fails at once on a document that another transaction holds, where SQL waits. So we try again this often. */
const RETRY_MS = 25
/** A try with less time than this would be reported as a timeout, hiding the conflict. */
const LAST_TRY_MS = 100

/** Whether the server is part of a replica set or a sharded cluster. A standalone one has no transactions. */
export async function hasTransactions({ db }: Job): Promise<boolean> {
  const hello = await db.command({ hello: 1 })
  return hello.setName !== undefined || hello.msg === 'isdbgrid'
}

/** Runs a write in a transaction. A conflict that lasts until the deadline is thrown as the conflict that it is. */
export async function inTransaction<T>(job: Job, write: (session: ClientSession) => Promise<T>): Promise<T> {
  for (;;) {
    try {
      // Ending a session aborts its open transaction.
      return await job.db.client.withSession(async (session) => {
        session.startTransaction({ maxCommitTimeMS: timeLeft(job).maxTimeMS })
        const result = await write(session)
        await session.commitTransaction()
        return result
      })
    } catch (error) {
      const isTransient = error instanceof MongoError && error.hasErrorLabel(MongoErrorLabel.TransientTransactionError)
      if (!isTransient || job.deadline - performance.now() < LAST_TRY_MS) throw error
      await pause(RETRY_MS)
    }
  }
}

/** The error of a multi-row write that had no transaction, saying so unless the write cannot have begun. */
export function mayBePartial(error: unknown): unknown {
  return error instanceof MongoError && error.code !== UNAUTHORIZED ? new PartialWrite(error) : error
}
