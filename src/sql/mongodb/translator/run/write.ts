import { setTimeout as pause } from 'node:timers/promises'
import { type ClientSession, type Document, MongoBulkWriteError, MongoError, MongoErrorLabel, ObjectId } from 'mongodb'
import { compileAssignment, compileRows } from '../compile/assignment.js'
import type { Code } from '../compile/code.js'
import { compileFilter } from '../compile/filter.js'
import type { InferredSchema } from '../compile/schema.js'
import { forMessage, PartialWrite, Refusal, SqlError } from '../errors.js'
import { type Delete, fieldsOf, type Insert, type Update } from '../statement.js'
import { checkNesting, commandOptions, type Execution, timeLeft } from './execution.js'
import { compileWithoutGuesses } from './sample.js'

/** The errors after which the server says exactly which rows it wrote: a failed validator and a duplicate key. */
const REJECTIONS: readonly unknown[] = [121, 11000]

/** Inserts every row or none, and gives their number. */
export async function runInsert(execution: Execution, insert: Insert, schema: InferredSchema): Promise<number> {
  const rows = await compileWithoutGuesses(execution, schema, () => compileRows(insert, schema))
  const values = await evaluate(execution, rows)
  const documents = insert.rows.map((row, at) => ({
    _id: new ObjectId(),
    ...Object.fromEntries(row.map(({ name }, index) => [name, values[at]?.[index]])),
  }))
  // The driver would quietly make one up.
  if (documents.some(({ _id }) => _id === null)) {
    throw new SqlError('23502', 'null value in column "_id" violates not-null constraint')
  }
  if (documents.length === 1) await execution.collection.insertMany(documents, timeLeft(execution))
  else if (!(await hasTransactions(execution))) await insertOrUndo(execution, documents)
  else
    await inTransaction(execution, (session) =>
      execution.collection.insertMany(documents, { session, ...timeLeft(execution) }),
    )
  return documents.length
}

/** An insert takes values only, so the server computes them first, unless all are constants. */
async function evaluate(execution: Execution, rows: Code[][]): Promise<unknown[][]> {
  const isConstant = (code: Code): code is { $literal: unknown } => Object.hasOwn(Object(code), '$literal')
  if (rows.every((row) => row.every(isConstant))) return rows.map((row) => row.map((code) => code.$literal))
  const pipeline = checkNesting([{ $documents: [{}] }, { $project: { rows } }])
  const [result] = await execution.db
    .aggregate(pipeline, { ...commandOptions(execution), promoteValues: false })
    .toArray()
  return result?.rows
}

async function insertOrUndo(execution: Execution, documents: Document[]): Promise<void> {
  const options = timeLeft(execution)
  try {
    await execution.collection.insertMany(documents, options)
  } catch (error) {
    if (!(error instanceof MongoBulkWriteError && REJECTIONS.includes(error.code))) throw mayBePartial(error)
    const written = documents.slice(0, error.insertedCount).map(({ _id }) => _id)
    // With no deadline: giving up here would leave the rows behind.
    await execution.collection
      .deleteMany({ _id: { $in: written } })
      .catch(() => Promise.reject(new PartialWrite(error)))
    throw error
  }
}

/** Runs an UPDATE or a DELETE on every matching row or none, and gives their number. */
export async function runChange(
  execution: Execution,
  change: Update | Delete,
  schema: InferredSchema,
): Promise<number> {
  const { filter, $set } = await compileWithoutGuesses(execution, schema, () => compileChange(change, schema))
  const write = async (options: Document & { session?: ClientSession }): Promise<number> =>
    change.kind === 'update'
      ? (await execution.collection.updateMany(filter, [{ $set }], options)).matchedCount
      : (await execution.collection.deleteMany(filter, options)).deletedCount

  if (await hasTransactions(execution))
    return inTransaction(execution, (session) => write({ session, ...commandOptions(execution) }))
  const matches = await dryRun(execution, filter, Object.values($set))
  if (matches > 1 && change.kind === 'update') await refuseIfRejectable(execution, Object.keys($set))
  return write(commandOptions(execution)).catch((error) => Promise.reject(matches > 1 ? mayBePartial(error) : error))
}

function compileChange(change: Update | Delete, schema: InferredSchema): { filter: Document; $set: Document } {
  refuseUnknownFields(change, schema)
  const filter = checkNesting(compileFilter(change.where, schema))
  const columns = change.kind === 'update' ? change.set : []
  // One `$set` stage, so that every value is computed from the old document.
  const $set = checkNesting(
    Object.fromEntries(columns.map((column) => [column.name, compileAssignment(column, schema)])),
  )
  return { filter, $set }
}

/** A misspelt name would be NULL in every row, so `WHERE nmae IS NULL` would change them all. A backfill names what it sets. */
function refuseUnknownFields(change: Update | Delete, schema: InferredSchema): void {
  if (schema.fields.length === 0) return
  const columns = change.kind === 'update' ? change.set : []
  const read = [...(change.where ? [change.where] : []), ...columns.map(({ value }) => value)].flatMap(fieldsOf)
  const unknown = read.find((field) => !columns.some(({ name }) => name === field) && !schema.has(field))
  if (unknown) throw new Refusal('unknown field in a write', `no document has a value in ${forMessage(unknown)}`)
}

/** Evaluates the write without making it, so that an error in any row comes before a change to the first. */
async function dryRun(execution: Execution, filter: Document, values: unknown[]): Promise<number> {
  const pipeline = [{ $match: filter }, { $match: { $expr: { $isArray: [values] } } }, { $count: 'matches' }]
  const [result] = await execution.collection.aggregate(pipeline, commandOptions(execution)).toArray()
  return Number(result?.matches ?? 0)
}

/** A unique index or a validator can reject a later row when earlier ones are already written. */
async function refuseIfRejectable(execution: Execution, fields: string[]): Promise<void> {
  const indexes = await execution.collection.indexes(timeLeft(execution))
  // A change to any field can move a document into a partial index.
  const unique = indexes.find(
    ({ unique, key, partialFilterExpression }) =>
      unique && (partialFilterExpression || Object.keys(key).some((path) => fields.includes(path.split('.')[0] ?? ''))),
  )
  const named = { name: execution.collection.collectionName }
  const [collection] = await execution.db.listCollections(named, { nameOnly: false, ...timeLeft(execution) }).toArray()
  const validator = collection?.options?.validator
  const obstacle = unique ? `the unique index ${forMessage(unique.name ?? '')}` : validator && 'a validator'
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
async function hasTransactions({ db }: Execution): Promise<boolean> {
  const hello = await db.command({ hello: 1 })
  return hello.setName !== undefined || hello.msg === 'isdbgrid'
}

/** Runs a write in a transaction. A conflict that lasts until the deadline is thrown as a conflict. */
async function inTransaction<T>(execution: Execution, write: (session: ClientSession) => Promise<T>): Promise<T> {
  for (;;) {
    try {
      // Ending a session aborts its open transaction.
      return await execution.db.client.withSession(async (session) => {
        session.startTransaction({ maxCommitTimeMS: timeLeft(execution).maxTimeMS })
        const result = await write(session)
        await session.commitTransaction()
        return result
      })
    } catch (error) {
      const isTransient = error instanceof MongoError && error.hasErrorLabel(MongoErrorLabel.TransientTransactionError)
      if (!isTransient || execution.deadline - performance.now() < LAST_TRY_MS) throw error
      await pause(RETRY_MS)
    }
  }
}

/** The error of a multi-row write that had no transaction, saying so unless the write cannot have begun. */
function mayBePartial(error: unknown): unknown {
  return error instanceof MongoError && error.code !== UNAUTHORIZED ? new PartialWrite(error) : error
}
