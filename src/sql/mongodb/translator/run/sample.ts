// Finds out the types of a collection's fields, which SQL needs and MongoDB does not declare.

import { isTypo } from '../../../../learners/failures/fix/similarity.js'
import { QueryError } from '../../../database.js'
import { BSON_TYPES, InferredSchema } from '../compile/schema.js'
import { excerpt, Refusal } from '../errors.js'
import type { QueryPlan, SqlType } from '../statement.js'
import type { Execution } from './execution.js'

/** Enough to see the usual fields in about a millisecond. What the sample misses is found later, at a cost. */
const SAMPLE_SIZE = 100

const SHAPE = { $map: { input: { $objectToArray: '$$ROOT' }, in: ['$$this.k', { $type: '$$this.v' }] } }
const SAMPLE = [{ $limit: SAMPLE_SIZE }, { $group: { _id: SHAPE, count: { $sum: 1 } } }]

/** The fields of the first documents. Refuses names in the plan that would otherwise pass for NULL by mistake. */
export async function sampleSchema(run: Execution, plan: QueryPlan): Promise<InferredSchema> {
  const shapes = await run.collection
    .aggregate<{ _id: [string, string][]; count: number }>(SAMPLE, run.options())
    .toArray()
  if (shapes.length === 0 && plan.statement.kind !== 'insert') await requireCollection(run)
  const schema = new InferredSchema(shapes.reduce((sum, { count }) => sum + Number(count), 0) < SAMPLE_SIZE)
  // The fullest documents set the order of the columns of `*`.
  shapes.sort((a, b) => b._id.length - a._id.length || (String(a._id) < String(b._id) ? -1 : 1))
  for (const [field, bsonType] of shapes.flatMap(({ _id }) => _id)) schema.note(field, bsonType)
  checkNames(plan, schema.fields)
  if (plan.statement.kind === 'select') await checkSpelling(run, plan, schema.fields)
  return schema
}

/**
 * Runs `compile` until it needs no guess about a type, searching the collection after each guess.
 * An error that follows a guess may be caused by it, and is dropped with the rest of that attempt.
 */
export async function compileWithoutGuesses<T>(run: Execution, schema: InferredSchema, compile: () => T): Promise<T> {
  for (;;) {
    try {
      const compiled = compile()
      if (!schema.guess) return compiled
    } catch (error) {
      if (!schema.guess) throw error
    }
    const { field, type } = schema.guess
    const wider = await findWiderType(run, field, type)
    if (!wider || !schema.note(field, wider)) schema.markSearched(field)
    schema.guess = undefined
  }
}

/** Searches the whole collection for one value that would widen a field's type. */
async function findWiderType(run: Execution, field: string, guessed: SqlType): Promise<string | undefined> {
  const wider = ['long', 'decimal', 'double'].filter((bsonType) => !BSON_TYPES[guessed].includes(bsonType))
  const filter = { [field]: guessed === 'null' ? { $ne: null } : { $type: wider } }
  const projection = { _id: 0, bsonType: { $type: `$${field}` } }
  return (await run.collection.findOne(filter, { projection, ...run.options() }))?.bsonType
}

async function requireCollection(run: Execution): Promise<void> {
  const name = run.collection.collectionName
  const options = { nameOnly: true, authorizedCollections: true, ...run.timeLeft() }
  const found = await run.db.listCollections({ name }, options).toArray()
  if (found.length === 0) throw new QueryError('42P01', `relation ${excerpt(name)} does not exist`)
}

function checkNames({ fields, qualifier, statement }: QueryPlan, stored: string[]): void {
  const exact = new Set(stored)
  const folded = new Map(stored.map((name) => [name.toLowerCase(), name]))
  for (const field of fields.filter((name) => !exact.has(name))) {
    // SQL folds `createdAt` to `createdat` unless it is quoted.
    const meant = folded.get(field.toLowerCase())
    if (meant) throw misspelt(field, `${excerpt(meant)}, in quotes`)
    if (field === qualifier && statement.kind === 'select') throw new Refusal('whole-row reference')
  }
}

/** A name that no document has is NULL, which for a misspelling of a stored name would be a wrong answer. */
async function checkSpelling(run: Execution, { fields }: QueryPlan, stored: string[]): Promise<void> {
  const plain = (name: string): string => name.toLowerCase().replaceAll('_', '')
  for (const field of fields.filter((name) => !stored.includes(name))) {
    const meant = stored.find((name) => plain(name) === plain(field) || isTypo(plain(name), plain(field)))
    if (!meant) continue
    const options = { projection: { _id: 1 }, ...run.options() }
    const found = await run.collection.findOne({ [field]: { $exists: true } }, options)
    if (!found) throw misspelt(field, excerpt(meant))
  }
}

function misspelt(field: string, suggestion: string): QueryError {
  return new QueryError('42703', `column ${excerpt(field)} does not exist; there is ${suggestion}`)
}
