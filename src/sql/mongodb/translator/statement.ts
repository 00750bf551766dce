// The SQL that can be translated, as plain data. `parse/` produces it and `compile/` consumes it.

/** A field's type. Numbers are listed from narrowest to widest. `null` is the type of a field that holds no value. */
export type SqlType =
  'null' | 'boolean' | 'text' | 'timestamp' | 'objectId' | 'integer' | 'bigint' | 'numeric' | 'double'

/** Each comparison, with MongoDB's name for it in expressions and in filters alike. */
export const COMPARISONS = { '=': '$eq', '<>': '$ne', '<': '$lt', '<=': '$lte', '>': '$gt', '>=': '$gte' } as const
export type ComparisonOperator = keyof typeof COMPARISONS

export const ARITHMETIC = ['+', '-', '*', '/', '%'] as const
export type ArithmeticOperator = (typeof ARITHMETIC)[number]

export const AGGREGATES = ['count', 'sum', 'avg', 'min', 'max', 'bool_and', 'bool_or'] as const

/** The functions that are called by name. Each takes one argument, and `round` may take a second. */
export const FUNCTIONS = [
  'abs',
  'ceil',
  'floor',
  'round',
  'length',
  'lower',
  'upper',
  'btrim',
  'ltrim',
  'rtrim',
] as const
export type FunctionName =
  (typeof FUNCTIONS)[number] | 'coalesce' | 'nullif' | 'greatest' | 'least' | 'negate' | 'concat'

/** A literal or a parameter. A quoted one is `untyped` until it meets a type, as in PostgreSQL. */
export interface Constant {
  kind: 'constant'
  type: SqlType | 'untyped'
  text: string
}

export interface Aggregate {
  kind: 'aggregate'
  name: (typeof AGGREGATES)[number]
  distinct: boolean
  args: [Expression]
}

export type Expression =
  | Constant
  | Aggregate
  | { kind: 'field'; name: string }
  | { kind: 'and' | 'or'; args: Expression[] }
  | { kind: 'not' | 'is null'; args: [Expression] }
  | { kind: 'compare'; operator: ComparisonOperator; args: [Expression, Expression] }
  | { kind: 'not distinct'; args: [Expression, Expression] }
  | { kind: 'in'; args: [Expression, ...Expression[]] }
  | { kind: 'like'; pattern: string; escape: string; ignoreCase: boolean; args: [Expression] }
  | { kind: 'arithmetic'; operator: ArithmeticOperator; args: [Expression, Expression] }
  | { kind: 'cast'; type: SqlType; args: [Expression] }
  | { kind: 'call'; name: FunctionName; args: [Expression, ...Expression[]] }
  /** Pairs of condition and result, then the result when none holds. */
  | { kind: 'case'; args: Expression[] }

export interface NamedExpression {
  name: string
  value: Expression
}

export interface Ordering {
  value: Expression
  descending: boolean
  nullsFirst: boolean
}

export interface Select {
  kind: 'select'
  /** Whether `*` is selected beside `columns`. */
  everyField: boolean
  columns: NamedExpression[]
  distinct: boolean
  where?: Expression
  /** A bare name means the field of that name if there is one, and otherwise `alias`. */
  groupBy: { value: Expression; alias?: Expression }[]
  having?: Expression
  orderBy: Ordering[]
  offset?: number
  limit?: number
}

export interface Insert {
  kind: 'insert'
  rows: NamedExpression[][]
}

export interface Update {
  kind: 'update'
  set: NamedExpression[]
  where?: Expression
}

export interface Delete {
  kind: 'delete'
  where?: Expression
}

/** A statement that has been read, with its parameters bound. It can be run any number of times. */
export interface QueryPlan {
  collection: string
  writes: boolean
  /** What the statement calls the collection. */
  qualifier: string
  /** Every field that the statement names. */
  fields: string[]
  statement: Select | Insert | Update | Delete
}

export const NULL: Constant = { kind: 'constant', type: 'null', text: '' }

/** An expression and everything inside it. */
export function subexpressionsOf(expression: Expression): Expression[] {
  return 'args' in expression ? [expression, ...expression.args.flatMap(subexpressionsOf)] : [expression]
}

export function fieldsOf(expression: Expression): string[] {
  return subexpressionsOf(expression).flatMap((term) => (term.kind === 'field' ? [term.name] : []))
}

/** Equal for expressions that are written alike. */
export function expressionKey(expression: Expression): string {
  return JSON.stringify(expression)
}
