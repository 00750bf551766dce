import { setTimeout as pause } from 'node:timers/promises'
import { type ClientSession, type Document, MongoBulkWriteError, MongoError, MongoErrorLabel, ObjectId } from 'mongodb'
import { QueryError } from '../../../database.js'
import { compileAssignment, compileRows } from '../compile/assignment.js'
import type { Code } from '../compile/code.js'
import { compileFilter } from '../compile/filter.js'
import type { InferredSchema } from '../compile/schema.js'
import { excerpt, PartialWrite, Refusal } from '../errors.js'
import { type Delete, type Expression, fieldsOf, type Insert, type NamedExpression, type Update } from '../statement.js'
import { checkNesting, type Execution } from './execution.js'
import { compileWithoutGuesses } from './sample.js'

/** The errors after which the server says exactly which rows it wrote: a failed validator and a duplicate key. */
const REJECTIONS: readonly unknown[] = [121, 11000]

/** Inserts every row or none, and gives their number. */
export async function runInsert(run: Execution, insert: Insert, schema: InferredSchema): Promise<number> {
  const rows = await compileWithoutGuesses(run, schema, () => compileRows(insert, schema))
  const values = await evaluate(run, rows)
  const documents = insert.rows.map((row, at) => ({
    _id: new ObjectId(),
    ...Object.fromEntries(row.map(({ name }, index) => [name, values[at]?.[index]])),
  }))
  // The driver would quietly make one up.
  if (documents.some(({ _id }) => _id === null)) {
    throw new QueryError('23502', 'null value in column "_id" violates not-null constraint')
  }
  if (documents.length === 1) await run.collection.insertMany(documents, run.timeLeft())
  else if (!(await hasTransactions(run))) await insertOrUndo(run, documents)
  else await inTransaction(run, (session) => run.collection.insertMany(documents, { session, ...run.timeLeft() }))
  return documents.length
}

/** An insert takes values only, so the server computes them first, unless all are constants. */
async function evaluate(run: Execution, rows: Code[][]): Promise<unknown[][]> {
  const isConstant = (code: Code): code is { $literal: unknown } => Object.hasOwn(Object(code), '$literal')
  if (rows.every((row) => row.every(isConstant))) return rows.map((row) => row.map((code) => code.$literal))
  const pipeline = checkNesting([{ $documents: [{}] }, { $project: { rows } }])
  const [result] = await run.db.aggregate(pipeline, { ...run.options(), promoteValues: false }).toArray()
  return result?.rows
}

async function insertOrUndo(run: Execution, documents: Document[]): Promise<void> {
  const options = run.timeLeft()
  try {
    await run.collection.insertMany(documents, options)
  } catch (error) {
    if (!(error instanceof MongoBulkWriteError && REJECTIONS.includes(error.code))) throw mayBePartial(error)
    const written = documents.slice(0, error.insertedCount).map(({ _id }) => _id)
    // With no deadline: giving up here would leave the rows behind.
    await run.collection.deleteMany({ _id: { $in: written } }).catch(() => Promise.reject(new PartialWrite(error)))
    throw error
  }
}

/** Runs an UPDATE or a DELETE on every matching row or none, and gives their number. */
export async function runChange(run: Execution, change: Update | Delete, schema: InferredSchema): Promise<number> {
  const { filter, $set } = await compileWithoutGuesses(run, schema, () => compileChange(change, schema))
  const write = async (options: Document & { session?: ClientSession }): Promise<number> =>
    change.kind === 'update'
      ? (await run.collection.updateMany(filter, [{ $set }], options)).matchedCount
      : (await run.collection.deleteMany(filter, options)).deletedCount

  if (await hasTransactions(run)) return inTransaction(run, (session) => write({ session, ...run.options() }))
  const matches = await dryRun(run, filter, Object.values($set))
  if (matches > 1 && change.kind === 'update') await refuseIfRejectable(run, Object.keys($set))
  return write(run.options()).catch((error) => Promise.reject(matches > 1 ? mayBePartial(error) : error))
}

function compileChange(change: Update | Delete, schema: InferredSchema): { filter: Document; $set: Document } {
  const columns = change.kind === 'update' ? change.set : []
  refuseUnknownFields(change.where, columns, schema)
  const filter = checkNesting(compileFilter(change.where, schema))
  // One `$set` stage, so that every value is computed from the old document.
  const values = columns.map((column) => [column.name, compileAssignment(column, schema)])
  return { filter, $set: checkNesting(Object.fromEntries(values)) }
}

/** A misspelt name would be NULL in every row, so `WHERE nmae IS NULL` would change them all. A backfill names what it sets. */
function refuseUnknownFields(where: Expression | undefined, columns: NamedExpression[], schema: InferredSchema): void {
  if (schema.fields.length === 0) return
  const read = [...(where ? [where] : []), ...columns.map(({ value }) => value)].flatMap(fieldsOf)
  const unknown = read.find((field) => !columns.some(({ name }) => name === field) && !schema.has(field))
  if (unknown) throw new Refusal('unknown field in a write', `no document has a value in ${excerpt(unknown)}`)
}

/** Evaluates the write without making it, so that an error in any row comes before a change to the first. */
async function dryRun(run: Execution, filter: Document, values: unknown[]): Promise<number> {
  const pipeline = [{ $match: filter }, { $match: { $expr: { $isArray: [values] } } }, { $count: 'matches' }]
  const [result] = await run.collection.aggregate(pipeline, run.options()).toArray()
  return Number(result?.matches ?? 0)
}

/** A unique index or a validator can reject a later row when earlier ones are already written. */
async function refuseIfRejectable(run: Execution, fields: string[]): Promise<void> {
  const indexes = await run.collection.indexes(run.timeLeft())
  // A change to any field can move a document into a partial index.
  const unique = indexes.find(
    ({ unique, key, partialFilterExpression }) =>
      unique && (partialFilterExpression || Object.keys(key).some((path) => fields.includes(path.split('.')[0] ?? ''))),
  )
  const named = { name: run.collection.collectionName }
  const [collection] = await run.db.listCollections(named, { nameOnly: false, ...run.timeLeft() }).toArray()
  const validator = collection?.options?.validator
  const obstacle = unique ? `the unique index ${excerpt(unique.name ?? '')}` : validator && 'a validator'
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
async function inTransaction<T>(run: Execution, write: (session: ClientSession) => Promise<T>): Promise<T> {
  for (;;) {
    try {
      // Ending a session aborts its open transaction.
      return await run.db.client.withSession(async (session) => {
        session.startTransaction({ maxCommitTimeMS: run.timeLeft().maxTimeMS })
        const result = await write(session)
        await session.commitTransaction()
        return result
      })
    } catch (error) {
      const isTransient = error instanceof MongoError && error.hasErrorLabel(MongoErrorLabel.TransientTransactionError)
      if (!isTransient || run.deadline - performance.now() < LAST_TRY_MS) throw error
      await pause(RETRY_MS)
    }
  }
}

/** The error of a multi-row write that had no transaction, saying so unless the write cannot have begun. */
function mayBePartial(error: unknown): unknown {
  return error instanceof MongoError && error.code !== UNAUTHORIZED ? new PartialWrite(error) : error
}
