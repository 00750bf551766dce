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

/** How many levels of objects and arrays there are in a command. */
export function depthOf(code: Code): number {
  if (!Array.isArray(code) && code?.constructor !== Object) return 0
  return 1 + Object.values(code as object).reduce((deepest: number, part) => Math.max(deepest, depthOf(part)), 0)
}
