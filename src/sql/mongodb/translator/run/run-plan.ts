import type { Db } from 'mongodb'
import { raised } from '../compile/code.js'
import { OpenQuestion, type Schema, UnexpectedValue } from '../compile/schema.js'
import { PartialWrite, Refusal } from '../errors.js'
import type { Plan, Statement } from '../statement.js'
import type { Job, Outcome } from './job.js'
import { answer, survey } from './sample.js'
import { runSelect } from './select.js'
import { runChange, runInsert } from './write.js'

export interface RunLimits {
  /** For the whole statement. 0 means no limit. */
  maxTimeMS: number
  maxRows: number
}

/**
 * Compiles a plan for the types that the collection holds, and runs it.
 * @throws Refusal or SqlError if the data rules the statement out; nothing was changed.
 * @throws PartialWrite if a write with no transaction was interrupted. Other errors are the driver's own.
 */
export async function runPlan(db: Db, plan: Plan, { maxTimeMS, maxRows }: RunLimits): Promise<Outcome> {
  const job = { db, collection: db.collection(plan.collection), deadline: performance.now() + (maxTimeMS || Infinity) }
  const schema = await survey(job, plan)
  // Each further round knows more about one field, and there is only so much to know.
  for (;;) {
    try {
      return await attempt(job, plan.statement, schema, maxRows)
    } catch (thrown) {
      // A write that has begun is never run again.
      const error = thrown instanceof PartialWrite ? thrown : raised(thrown)
      if (error instanceof OpenQuestion) await answer(job, error, schema)
      else if (!(error instanceof UnexpectedValue)) throw error
      else if (!schema.note(error.field, error.bsonType)) throw new Refusal('mixed types', error.message)
    }
  }
}

async function attempt(job: Job, statement: Statement, schema: Schema, maxRows: number): Promise<Outcome> {
  if (statement.kind === 'select') return runSelect(job, statement, schema, maxRows)
  const written = statement.kind === 'insert' ? runInsert(job, statement, schema) : runChange(job, statement, schema)
  return { columns: [], rows: [], rowCount: await written, truncated: false }
}
