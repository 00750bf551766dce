import { setTimeout as pause } from 'node:timers/promises'
import { type ClientSession, type Document, MongoBulkWriteError, MongoError, MongoErrorLabel, ObjectId } from 'mongodb'
import { compileAssignment, compileRows } from '../compile/assignment.js'
import type { Code } from '../compile/code.js'
import { compileFilter } from '../compile/filter.js'
import type { Schema } from '../compile/schema.js'
import { PartialWrite, quoted, Refusal, SqlError } from '../errors.js'
import { type Delete, fieldsOf, type Insert, type Update } from '../statement.js'
import { comparing, type Job, shallow, timeLeft } from './job.js'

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

/** Runs an UPDATE or a DELETE on every matching row or none, and gives their number. */
export async function runChange(job: Job, change: Update | Delete, schema: Schema): Promise<number> {
  refuseUnknownFields(change, schema)
  const filter = shallow(compileFilter(change.where, schema))
  const columns = change.kind === 'update' ? change.set : []
  // One `$set` stage, so that every value is computed from the old document.
  const $set = shallow(Object.fromEntries(columns.map((column) => [column.name, compileAssignment(column, schema)])))
  const write = async (options: Document & { session?: ClientSession }): Promise<number> =>
    change.kind === 'update'
      ? (await job.collection.updateMany(filter, [{ $set }], options)).matchedCount
      : (await job.collection.deleteMany(filter, options)).deletedCount

  if (await hasTransactions(job)) return inTransaction(job, (session) => write({ session, ...comparing(job) }))
  const matches = await rehearse(job, filter, Object.values($set))
  if (matches > 1 && change.kind === 'update') await refuseIfRejectable(job, Object.keys($set))
  return write(comparing(job)).catch((error) => Promise.reject(matches > 1 ? mayBePartial(error) : error))
}

/** A misspelt name would be NULL in every row, so `WHERE nmae IS NULL` would change them all. A backfill names what it sets. */
function refuseUnknownFields(change: Update | Delete, schema: Schema): void {
  if (schema.fields.length === 0) return
  const columns = change.kind === 'update' ? change.set : []
  const read = [...(change.where ? [change.where] : []), ...columns.map(({ value }) => value)].flatMap(fieldsOf)
  const unknown = read.find((field) => !columns.some(({ name }) => name === field) && !schema.has(field))
  if (unknown) throw new Refusal('unknown field in a write', `no document has a value in ${quoted(unknown)}`)
}

/** Evaluates the write without making it, so that an error in any row comes before a change to the first. */
async function rehearse(job: Job, filter: Document, values: unknown[]): Promise<number> {
  const pipeline = [{ $match: filter }, { $match: { $expr: { $isArray: [values] } } }, { $count: 'matches' }]
  const [result] = await job.collection.aggregate(pipeline, comparing(job)).toArray()
  return Number(result?.matches ?? 0)
}

/** A unique index or a validator can reject a later row when earlier ones are already written. */
async function refuseIfRejectable(job: Job, fields: string[]): Promise<void> {
  const indexes = await job.collection.indexes(timeLeft(job))
  // A change to any field can move a document into a partial index.
  const unique = indexes.find(
    ({ unique, key, partialFilterExpression }) =>
      unique && (partialFilterExpression || Object.keys(key).some((path) => fields.includes(path.split('.')[0] ?? ''))),
  )
  const named = { name: job.collection.collectionName }
  const [collection] = await job.db.listCollections(named, { nameOnly: false, ...timeLeft(job) }).toArray()
  const validator = collection?.options?.validator
  const obstacle = unique ? `the unique index ${quoted(unique.name ?? '')}` : validator && 'a validator'
  if (obstacle) {
    throw new Refusal('multi-row UPDATE', `${obstacle} could stop it half-way, and this server has no transactions`)
  }
}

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
