import type { Db } from 'mongodb'
import { changed, type Rows } from '../../../rows.js'
import { decodeRaised } from '../compile/code.js'
import { UnexpectedValue } from '../compile/schema.js'
import { Refusal } from '../errors.js'
import type { QueryPlan } from '../statement.js'
import { Execution } from './execution.js'
import { sampleSchema } from './sample.js'
import { runSelect } from './select.js'
import { runChange, runInsert } from './write.js'

interface RunLimits {
  /** For the whole statement. */
  maxTimeMS: number
  maxRows: number
}

/**
 * Compiles a plan for the types that the collection holds, and runs it.
 * @throws QueryError if the data rules the statement out; nothing was changed.
 * @throws PartialWrite if a write with no transaction was interrupted. Other errors are the driver's own.
 */
export async function runPlan(db: Db, plan: QueryPlan, { maxTimeMS, maxRows }: RunLimits): Promise<Rows> {
  const run = new Execution(db, db.collection(plan.collection), performance.now() + maxTimeMS)
  const { statement } = plan
  const schema = await sampleSchema(run, plan)
  // A command fails on a type that the sample missed. Each retry adds one type to the schema, so the loop ends.
  for (;;) {
    try {
      if (statement.kind === 'select') return await runSelect(run, statement, schema, maxRows)
      if (statement.kind === 'insert') return changed(await runInsert(run, statement, schema))
      return changed(await runChange(run, statement, schema))
    } catch (thrown) {
      // A `PartialWrite` is not decoded, so a write that has begun is never run again.
      const error = decodeRaised(thrown)
      if (!(error instanceof UnexpectedValue)) throw error
      if (!schema.note(error.field, error.bsonType)) throw new Refusal('mixed types', error.message)
    }
  }
}
