// MongoDB has no operator that raises an error. A conversion that must fail does, and its message quotes its input.
import { Refusal, SqlError } from '../errors.js'
import type { Code } from './code.js'
import { UnexpectedValue } from './schema.js'

const CONVERSION_FAILURE = 241

const FAULTS = {
  zero: () => new SqlError('22012', 'division by zero'),
  range: () => new SqlError('22003', 'value out of range'),
  digits: () => new Refusal('numeric precision', 'a result needs more than 33 digits'),
  infinite: () => new Refusal('NaN or infinity', 'it is not ordered or computed as in SQL'),
  letters: () => new Refusal('non-ASCII letter case', 'the result depends on the locale'),
  fraction: () => new Refusal('fraction in a whole-number field', 'nothing says whether it is to be rounded'),
} satisfies Record<string, () => Error>

/** Stops the command with a fault, if and when it is evaluated. */
export function raise(fault: keyof typeof FAULTS): Code {
  return stop(fault, '$_id')
}

/** Stops the command because a field holds a type that it was not compiled for. */
export function raiseUnexpected(field: string): Code {
  return stop(Buffer.from(field).toString('hex'), `$${field}`)
}

/** Reading a field also keeps the optimiser from evaluating this early, as it would a constant. */
function stop(label: string, path: string): Code {
  return { $toInt: { $concat: [`hardwon:${label}:`, { $type: path }] } }
}

/** The error that a command raised, if it raised one, and otherwise the error as it came. */
export function raised(error: unknown): unknown {
  if (!(error instanceof Error && 'code' in error && error.code === CONVERSION_FAILURE)) return error
  const [, label, bsonType] = /hardwon:(\w+):(\w+)/.exec(error.message) ?? []
  if (!label || !bsonType) return error
  if (Object.hasOwn(FAULTS, label)) return FAULTS[label as keyof typeof FAULTS]()
  return new UnexpectedValue(Buffer.from(label, 'hex').toString(), bsonType)
}
