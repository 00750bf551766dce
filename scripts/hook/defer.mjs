// A tool call uses few of the bundle's constants, yet would pay to build them all: every regular expression, table,
// segmenter and class. This rewrites `var NAME = value` so that the value is made where it is first used.
// It relies on two things: esbuild gives no inner variable the name of an outer one, and making a constant has no
// side effect that another part counts on.
import { parse } from 'acorn'
import { full, simple } from 'acorn-walk'
import { applyEdits } from './edits.mjs'

/** Takes and returns a bundle as esbuild writes it unminified. */
export function deferConstants(code) {
  const program = parse(code, { ecmaVersion: 'latest' })
  const edits = []
  const wrappers = new Set()
  const statements = program.body.flatMap((statement) => unwrap(statement, edits, wrappers))
  const definitions = statements.flatMap(definitionsIn)
  const writes = countWrites(program)
  const deferred = definitions.filter(({ name, value }) => writes.get(name) === 1 && !isCheap(value))
  const names = new Set(deferred.map(({ name }) => name))

  for (const { name, node } of deferred) {
    // `var A = 1` becomes `var A, make$A = () => A = 1`, and `A = 1` becomes `var make$A = () => A = 1`.
    edits.push([node.start, node.start, `${node.id ? `${name}, ` : 'var '}make$${name} = () => `])
  }
  full(program, (node) => {
    if (node.type === 'CallExpression' && wrappers.has(node.callee.name)) edits.push([node.start, node.end, 'void 0'])
    // esbuild escapes other text, but not a pattern, whose `source` an escape would change.
    if (node.regex && /\P{ASCII}/u.test(node.raw))
      edits.push([node.start, node.end, `RegExp(${JSON.stringify(node.regex.pattern)}, '${node.regex.flags}')`])
    if (node.type === 'Property' && node.shorthand && names.has(node.key.name))
      edits.push([node.start, node.start, `${node.key.name}: `])
  })
  simple(program, {
    Identifier: ({ name, start, end }) => names.has(name) && edits.push([start, end, `(${name} ?? make$${name}())`]),
  })
  return applyEdits(code, edits)
}

/** esbuild wraps a module that is imported on demand in a function. With its constants deferred there is no need. */
function unwrap(statement, edits, wrappers) {
  const [{ id, init } = {}] = statement.declarations ?? []
  if (init?.callee?.name !== '__esm') return [statement]
  const { body } = init.arguments[0].properties[0].value
  wrappers.add(id.name)
  edits.push([statement.start, body.start + 1, ''], [body.end - 1, statement.end, ''])
  return body.body
}

function definitionsIn({ kind, declarations, expression }) {
  if (expression?.operator === '=' && expression.left.type === 'Identifier')
    return [{ name: expression.left.name, value: expression.right, node: expression }]
  const named = kind === 'var' ? declarations.filter(({ id, init }) => init && id.type === 'Identifier') : []
  return named.map((node) => ({ name: node.id.name, value: node.init, node }))
}

function countWrites(program) {
  const writes = new Map()
  const count = (target) => target.name && writes.set(target.name, (writes.get(target.name) ?? 0) + 1)
  simple(program, {
    VariableDeclarator: ({ id, init }) => init && count(id),
    AssignmentExpression: ({ left }) => full(left, (node) => left.type !== 'MemberExpression' && count(node)),
    UpdateExpression: ({ argument }) => count(argument),
  })
  return writes
}

function isCheap({ type, regex }) {
  return type === 'Literal' ? !regex : type.endsWith('FunctionExpression')
}
