import { QueryError } from '../../../database.js'
import { Refusal } from '../errors.js'
import { UnexpectedValue } from './schema.js'

// Builders of MongoDB's aggregation expressions. User data enters one only through `$literal`.

/** An aggregation expression. It never yields a missing value: NULL is always `null`. */
export type Code = unknown

/**
 * The server's time to optimise `$let` doubles with each one nested in its values, and no timeout interrupts it.
 * Values deeper than this are bound by `$map`, which is slower to run but has no such cost.
 */
const MAX_LET_DEPTH = 20

/**
 * `yes` or `no`. Only the chosen one is evaluated for a document, but the optimiser folds constants in both.
 * So an operator that can fail needs a harmless operand even in the branch that is not taken.
 */
export function when(condition: Code, yes: Code, no: Code): Code {
  return { $cond: [condition, yes, no] }
}

/** Whether two values are the same, NULL included. */
export function same(left: Code, right: Code): Code {
  return { $eq: [left, right] }
}

/** Evaluates each value once and names it for `body`. A helper puts its operands only here, so none is captured. */
export function bind<Name extends string>(values: Record<Name, Code>, body: (names: Record<Name, Code>) => Code): Code {
  const names = Object.fromEntries(Object.keys(values).map((name) => [name, `$$${name}`]))
  const result = body(names as Record<Name, Code>)
  if (depthOf(values) <= MAX_LET_DEPTH) return { $let: { vars: values, in: result } }
  const vars = Object.fromEntries(Object.keys(values).map((name) => [name, `$$this.${name}`]))
  return { $first: { $map: { input: [values], in: { $let: { vars, in: result } } } } }
}

/** Like `bind`, but NULL if any value is. */
export function strict<Name extends string>(
  values: Record<Name, Code>,
  body: (names: Record<Name, Code>) => Code,
): Code {
  return bind(values, (names) => {
    const nulls = Object.values(names).map((name) => same(name, null))
    return when({ $or: nulls }, null, body(names))
  })
}

/** Joins codes in order, as a balanced tree, so that a long chain stays within MongoDB's limit on nesting. */
export function joinByHalves(codes: Code[], join: (first: Code, second: Code) => Code): Code {
  if (codes.length === 1) return codes[0]
  const half = Math.ceil(codes.length / 2)
  return join(joinByHalves(codes.slice(0, half), join), joinByHalves(codes.slice(half), join))
}

/** How many levels of objects and arrays there are in a command. */
export function depthOf(code: Code): number {
  if (!Array.isArray(code) && code?.constructor !== Object) return 0
  return 1 + Object.values(code as object).reduce((deepest: number, part) => Math.max(deepest, depthOf(part)), 0)
}

// MongoDB has no operator that raises an error. A conversion that must fail does, and its message quotes its input.

const CONVERSION_FAILURE = 241

const FAULTS = {
  zero: () => new QueryError('22012', 'division by zero'),
  range: () => new QueryError('22003', 'value out of range'),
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
export function decodeRaised(error: unknown): unknown {
  if (!(error instanceof Error && 'code' in error && error.code === CONVERSION_FAILURE)) return error
  const [, label, bsonType] = /hardwon:(\w+):(\w+)/.exec(error.message) ?? []
  if (!label || !bsonType) return error
  if (Object.hasOwn(FAULTS, label)) return FAULTS[label as keyof typeof FAULTS]()
  return new UnexpectedValue(Buffer.from(label, 'hex').toString(), bsonType)
}
