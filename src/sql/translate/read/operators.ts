import type { A_Expr, Node } from 'libpg-query'
import { quoted, Refusal, SqlError } from '../errors.js'
import { MAX_PATTERN_LENGTH, tooLarge } from '../limits.js'
import { type Arithmetic, type Comparison, type Expression, NULL } from '../statement.js'
import { constant, paramValue, readValue } from './constants.js'
import type { Context } from './context.js'
import type { Read } from './expression.js'
import { builtInName, only, open } from './tree.js'

const COMPARISONS: readonly string[] = ['=', '<>', '<', '<=', '>', '>='] satisfies Comparison[]
const ARITHMETIC: readonly string[] = ['+', '-', '*', '/', '%'] satisfies Arithmetic[]

/** `left operator right`. */
export function compare(operator: Comparison, left: Expression, right: Expression): Expression {
  return { kind: 'compare', operator, args: [left, right] }
}

/** `NOT expression`, or the expression itself. */
export function negatedIf(negated: boolean, expression: Expression): Expression {
  return negated ? { kind: 'not', args: [expression] } : expression
}

/** An operator. An operand that is used twice is read twice, so that the limits count what will be translated. */
export function readOperator(node: A_Expr, read: Read, context: Context): Expression {
  const { kind = 'AEXPR_OP', name, lexpr, rexpr } = only(node, 'kind', 'name', 'lexpr', 'rexpr')
  const operator = builtInName(name)
  switch (kind) {
    case 'AEXPR_OP':
      return readSymbol(operator, lexpr && read(lexpr), read(rexpr))
    case 'AEXPR_DISTINCT':
    case 'AEXPR_NOT_DISTINCT':
      return negatedIf(kind === 'AEXPR_DISTINCT', { kind: 'not distinct', args: [read(lexpr), read(rexpr)] })
    case 'AEXPR_NULLIF':
      return { kind: 'call', name: 'nullif', args: [read(lexpr), read(rexpr)] }
    case 'AEXPR_IN':
      return negatedIf(operator === '<>', { kind: 'in', args: [read(lexpr), ...items(rexpr).map(read)] })
    case 'AEXPR_OP_ANY':
    case 'AEXPR_OP_ALL': {
      const list = operator === (kind === 'AEXPR_OP_ANY' ? '=' : '<>') && arrayParam(rexpr, context)
      if (!list) throw new Refusal('ANY or ALL', 'it is not = ANY or <> ALL of an array parameter')
      const left = read(lexpr)
      return negatedIf(operator === '<>', list.length ? { kind: 'in', args: [left, ...list] } : never(left))
    }
    case 'AEXPR_BETWEEN':
    case 'AEXPR_NOT_BETWEEN': {
      const [low, high] = items(rexpr)
      const args = [compare('>=', read(lexpr), read(low)), compare('<=', read(lexpr), read(high))]
      return negatedIf(kind === 'AEXPR_NOT_BETWEEN', { kind: 'and', args })
    }
    case 'AEXPR_LIKE':
    case 'AEXPR_ILIKE':
      return negatedIf(operator.startsWith('!'), readLike(read(lexpr), rexpr, kind === 'AEXPR_ILIKE', read))
    default:
      throw new Refusal(kind === 'AEXPR_SIMILAR' ? 'SIMILAR TO' : operator)
  }
}

function readSymbol(operator: string, left: Expression | undefined, right: Expression): Expression {
  if (!left && operator === '-') return { kind: 'call', name: 'negate', args: [right] }
  if (left && operator === '||') return { kind: 'call', name: 'concat', args: [left, right] }
  if (left && COMPARISONS.includes(operator)) return compare(operator as Comparison, left, right)
  if (left && ARITHMETIC.includes(operator)) {
    return { kind: 'arithmetic', operator: operator as Arithmetic, args: [left, right] }
  }
  throw new Refusal('operator', `${quoted(operator)} has no equivalent`)
}

function items(list: Node | undefined): Node[] {
  return open(list, 'List', 'items').items ?? []
}

function arrayParam(node: Node | undefined, context: Context): Expression[] | undefined {
  const value = node && 'ParamRef' in node ? paramValue(node.ParamRef, context) : undefined
  return Array.isArray(value) ? Array.from(value, (item) => context.term(() => readValue(item, context))) : undefined
}

/** False even for NULL. The operand stays, since an aggregate in it still makes the query a grouped one. */
function never(operand: Expression): Expression {
  return { kind: 'and', args: [constant('boolean', 'false'), { kind: 'is null', args: [operand] }] }
}

function readLike(subject: Expression, node: Node | undefined, ignoreCase: boolean, read: Read): Expression {
  const call = node && 'FuncCall' in node && builtInName(node.FuncCall.funcname) === 'like_escape'
  const parts = call ? (open(node, 'FuncCall', 'funcname', 'args', 'funcformat').args ?? []) : [node]
  const [pattern = '', escapeWith = '\\'] = parts.map((part) => patternText(read(part)))
  if (pattern === null || escapeWith === null) return compare('=', subject, NULL)
  if (pattern.length > MAX_PATTERN_LENGTH) throw tooLarge(MAX_PATTERN_LENGTH, 'characters in a LIKE pattern')
  if ([...escapeWith].length > 1) throw new SqlError('22025', 'invalid escape string')
  return { kind: 'like', pattern, escape: escapeWith, ignoreCase, args: [subject] }
}

/** The text of a pattern such as `'%' || $1 || '%'`. */
function patternText(pattern: Expression): string | null {
  if (pattern === NULL) return null
  if (pattern.kind === 'constant' && pattern.type === 'untyped') return pattern.text
  if (pattern.kind !== 'call' || pattern.name !== 'concat') {
    throw new Refusal('computed LIKE pattern', 'it is not constant text')
  }
  const parts = pattern.args.map(patternText)
  return parts.includes(null) ? null : parts.join('')
}
