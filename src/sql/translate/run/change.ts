import type { ClientSession, Document } from 'mongodb'
import { compileAssignment } from '../compile/assignment.js'
import { compileFilter } from '../compile/filter.js'
import type { Schema } from '../compile/schema.js'
import { quoted, Refusal } from '../errors.js'
import { type Delete, fieldsOf, type Update } from '../statement.js'
import { comparing, type Job, shallow, timeLeft } from './job.js'
import { hasTransactions, inTransaction, mayBePartial } from './transaction.js'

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
