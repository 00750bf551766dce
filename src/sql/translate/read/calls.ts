import type { FuncCall } from 'libpg-query'
import { quoted, Refusal } from '../errors.js'
import { AGGREGATES, type Expression, FUNCTIONS, NULL } from '../statement.js'
import { constant, readValue } from './constants.js'
import type { Context } from './context.js'
import type { Read } from './expression.js'
import { builtInName, only } from './tree.js'

const SYNONYMS = new Map([
  ['every', 'bool_and'],
  ['ceiling', 'ceil'],
  ['char_length', 'length'],
  ['character_length', 'length'],
])

/** A call of a function or an aggregate. */
export function readCall(node: FuncCall, read: Read, context: Context): Expression {
  const call = only(node, 'funcname', 'args', 'funcformat', 'agg_star', 'agg_distinct', 'agg_filter')
  const written = builtInName(call.funcname)
  const name = SYNONYMS.get(written) ?? written
  const args = (call.args ?? []).map(read)
  const [first, ...rest] = call.agg_star && name === 'count' ? [constant('integer', '1')] : args

  const aggregate = AGGREGATES.find((known) => known === name)
  if (aggregate && first && rest.length === 0) {
    // Each of these aggregates skips NULL, which is all that FILTER needs.
    const input: Expression = call.agg_filter ? { kind: 'case', args: [read(call.agg_filter), first, NULL] } : first
    return { kind: 'aggregate', name: aggregate, distinct: call.agg_distinct === true, args: [input] }
  }
  const isPlain = !call.agg_star && !call.agg_distinct && !call.agg_filter
  if (isPlain && name === 'now' && !first) return readValue(context.now, context)
  if (isPlain && first && isFunction(name) && args.length <= FUNCTIONS[name]) {
    return { kind: 'call', name, args: [first, ...rest] }
  }
  throw new Refusal('function', `this call of ${quoted(written)} has no equivalent`)
}

function isFunction(name: string): name is keyof typeof FUNCTIONS {
  return Object.hasOwn(FUNCTIONS, name)
}
