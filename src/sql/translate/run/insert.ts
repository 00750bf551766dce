import { type Document, MongoBulkWriteError, ObjectId } from 'mongodb'
import { compileRows } from '../compile/assignment.js'
import type { Code } from '../compile/code.js'
import type { Schema } from '../compile/schema.js'
import { PartialWrite, SqlError } from '../errors.js'
import type { Insert } from '../statement.js'
import { comparing, type Job, shallow, timeLeft } from './job.js'
import { hasTransactions, inTransaction, mayBePartial } from './transaction.js'

/** The errors after which the server says exactly which rows it wrote: a failed validator and a duplicate key. */
const REJECTIONS: readonly unknown[] = [121, 11000]

/** Inserts every row or none, and gives their number. */
export async function runInsert(job: Job, insert: Insert, schema: Schema): Promise<number> {
  const values = await evaluate(job, compileRows(insert, schema))
  const documents = insert.rows.map((row, at) => ({
    _id: new ObjectId(),
    ...Object.fromEntries(row.map(({ name }, index) => [name, values[at]?.[index]])),
  }))
  // The driver would quietly make one up.
  if (documents.some(({ _id }) => _id === null)) {
    throw new SqlError('23502', 'null value in column "_id" violates not-null constraint')
  }
  if (documents.length === 1) await job.collection.insertMany(documents, timeLeft(job))
  else if (!(await hasTransactions(job))) await insertOrUndo(job, documents)
  else await inTransaction(job, (session) => job.collection.insertMany(documents, { session, ...timeLeft(job) }))
  return documents.length
}

/** An insert takes values only, so the server computes them first, unless all are constants. */
async function evaluate(job: Job, rows: Code[][]): Promise<unknown[][]> {
  const isConstant = (code: Code): code is { $literal: unknown } => Object.hasOwn(Object(code), '$literal')
  if (rows.every((row) => row.every(isConstant))) return rows.map((row) => row.map((code) => code.$literal))
  const pipeline = shallow([{ $documents: [{}] }, { $project: { rows } }])
  const [result] = await job.db.aggregate(pipeline, { ...comparing(job), promoteValues: false }).toArray()
  return result?.rows
}

async function insertOrUndo(job: Job, documents: Document[]): Promise<void> {
  const options = timeLeft(job)
  try {
    await job.collection.insertMany(documents, options)
  } catch (error) {
    if (!(error instanceof MongoBulkWriteError && REJECTIONS.includes(error.code))) throw mayBePartial(error)
    const written = documents.slice(0, error.insertedCount).map(({ _id }) => _id)
    // With no deadline: giving up here would leave the rows behind.
    await job.collection.deleteMany({ _id: { $in: written } }).catch(() => Promise.reject(new PartialWrite(error)))
    throw error
  }
}
