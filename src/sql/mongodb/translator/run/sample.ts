// Finds out the types of a collection's fields, which SQL needs and MongoDB does not declare.
import { isTypo } from '../../../../learners/failures/fix/likeness.js'
import { BSON_TYPES, type OpenQuestion, Schema } from '../compile/schema.js'
import { quoted, Refusal, SqlError } from '../errors.js'
import type { Plan } from '../statement.js'
import { comparing, type Job, timeLeft } from './job.js'

/** Enough to meet the usual fields in about a millisecond. What the sample misses is found later, at a cost. */
const SAMPLE_SIZE = 100

const SHAPE = { $map: { input: { $objectToArray: '$$ROOT' }, in: ['$$this.k', { $type: '$$this.v' }] } }
const SAMPLE = [{ $limit: SAMPLE_SIZE }, { $group: { _id: SHAPE, count: { $sum: 1 } } }]

/** The fields of the first documents. Refuses names in the plan that would otherwise pass for NULL by mistake. */
export async function survey(job: Job, plan: Plan): Promise<Schema> {
  const shapes = await job.collection
    .aggregate<{ _id: [string, string][]; count: number }>(SAMPLE, comparing(job))
    .toArray()
  if (shapes.length === 0 && plan.statement.kind !== 'insert') await requireCollection(job)
  const schema = new Schema(shapes.reduce((sum, { count }) => sum + Number(count), 0) < SAMPLE_SIZE)
  // The fullest documents set the order of the columns of `*`.
  shapes.sort((a, b) => b._id.length - a._id.length || (String(a._id) < String(b._id) ? -1 : 1))
  for (const [field, bsonType] of shapes.flatMap(({ _id }) => _id)) schema.note(field, bsonType)
  checkNames(plan, schema.fields)
  if (plan.statement.kind === 'select') await checkSpelling(job, plan, schema.fields)
  return schema
}

/** Searches the whole collection for one value that would widen a field's type. */
export async function answer(job: Job, { field, assumed }: OpenQuestion, schema: Schema): Promise<void> {
  const wider = ['long', 'decimal', 'double'].filter((bsonType) => !BSON_TYPES[assumed].includes(bsonType))
  const filter = { [field]: assumed === 'null' ? { $ne: null } : { $type: wider } }
  const projection = { _id: 0, bsonType: { $type: `$${field}` } }
  const found = await job.collection.findOne(filter, { projection, ...comparing(job) })
  if (!found || !schema.note(field, found.bsonType)) schema.settle(field)
}

async function requireCollection(job: Job): Promise<void> {
  const name = job.collection.collectionName
  const options = { nameOnly: true, authorizedCollections: true, ...timeLeft(job) }
  const found = await job.db.listCollections({ name }, options).toArray()
  if (found.length === 0) throw new SqlError('42P01', `relation ${quoted(name)} does not exist`)
}

function checkNames({ fields, qualifier, statement }: Plan, stored: string[]): void {
  const exact = new Set(stored)
  const folded = new Map(stored.map((name) => [name.toLowerCase(), name]))
  for (const field of fields.filter((name) => !exact.has(name))) {
    // SQL folds `createdAt` to `createdat` unless it is quoted.
    const meant = folded.get(field.toLowerCase())
    if (meant)
      throw new SqlError('42703', `column ${quoted(field)} does not exist; there is ${quoted(meant)}, in quotes`)
    if (field === qualifier && statement.kind === 'select') throw new Refusal('whole-row reference')
  }
}

/** A name that no document has is NULL, which for a misspelling of a stored name would be a wrong answer. */
async function checkSpelling(job: Job, { fields }: Plan, stored: string[]): Promise<void> {
  const plain = (name: string): string => name.toLowerCase().replaceAll('_', '')
  for (const field of fields.filter((name) => !stored.includes(name))) {
    const meant = stored.find((name) => plain(name) === plain(field) || isTypo(plain(name), plain(field)))
    if (!meant) continue
    const found = await job.collection.findOne(
      { [field]: { $exists: true } },
      { projection: { _id: 1 }, ...comparing(job) },
    )
    if (!found) throw new SqlError('42703', `column ${quoted(field)} does not exist; there is ${quoted(meant)}`)
  }
}
