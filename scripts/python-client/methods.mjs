// Operations as Python methods. Each returns a plan, which `@operation` runs blocking or as a coroutine.
import { orNone } from './models.mjs'
import { METHOD_OVERRIDES } from './overrides.mjs'
import { bracketed, docstring, indent, pascalCase, snakeCase } from './syntax.mjs'

/** The query parameters that name the scope. The client adds them to every request. */
const PLACEMENT = ['scope', 'home']
/** By `x-timeout`. Other operations get the client's usual timeout. */
const TIMEOUTS = { bulk: 'BULK_TIMEOUT_S', long: 'None' }

/** A class for each group of operations, such as `runs`, and then the class of all the others. */
export function operationClasses(operations, models) {
  const groupOf = ({ operationId }) => (operationId.includes('.') ? operationId.split('.')[0] : '')
  const methodsOf = (group) => {
    const members = operations.filter((operation) => groupOf(operation) === group)
    // Within a class that has a method `list`, that name is no longer the type.
    const hidesList = members.some(({ operationId }) => operationId.endsWith('.list'))
    return members.map((operation) => method(operation, models, hidesList))
  }
  const groups = [...new Set(operations.map(groupOf))].filter(Boolean)
  return [
    ...groups.map((group) => classSource(classOf(group), groupSummary(group), methodsOf(group))),
    classSource('Operations', 'The generated methods of a memory.', [...groups.map(groupProperty), ...methodsOf('')]),
  ]
}

function classOf(group) {
  return `${pascalCase(group)}Operations`
}

function groupSummary(group) {
  return `The operations on ${snakeCase(group).replaceAll('_', ' ')}.`
}

function classSource(name, summary, members) {
  const body = [`"""${summary}"""`, ...members.flatMap((lines) => ['', ...lines])]
  return [`class ${name}(Section[Mode]):`, ...indent(body)].join('\n')
}

function groupProperty(group) {
  return [
    '@cached_property',
    `def ${snakeCase(group)}(self) -> ${classOf(group)}[Mode]:`,
    ...indent([`"""${groupSummary(group)}"""`, `return ${classOf(group)}(self._connection, self._scope)`]),
  ]
}

function method(operation, models, hidesList) {
  const { operationId, method: verb, path, summary } = operation
  const overrides = METHOD_OVERRIDES[operationId] ?? {}
  const name = overrides.name ?? snakeCase(operationId.split('.').at(-1))
  const fields = models.fieldsOf(inputOf(operation), operationId, overrides)
  const returns = overrides.returns ?? returnTypeOf(operation, models, overrides.returnsField)
  const qualify = (type) =>
    type.replace(/"[^"]*"|\w+/g, (word) => {
      if (word === 'list' && hidesList) return 'builtins.list'
      return models.definitions.has(word) ? `models.${word}` : word
    })

  const positional = overrides.positional
    ? overrides.positional.map((key) => fields.find((field) => field.key === key))
    : fields.filter(({ isRequired, type }) => isRequired && type !== 'bool')
  const keywords = fields.filter((field) => !positional.includes(field))
  const declare = (field) => `${field.name}: ${qualify(parameterTypeOf(field))}${field.isRequired ? '' : ' = None'}`
  const parameters = [
    'self',
    ...positional.map(declare),
    ...(keywords.length > 0 ? ['*'] : []),
    ...keywords.map(declare),
  ]

  const target = path.replace(/\{(\w+)\}/g, (_, key) => `{segment(${snakeCase(key)})}`)
  const entries = fields
    .filter(({ key }) => !path.includes(`{${key}}`))
    .map((field) => `"${field.name}": ${overrides.values?.[field.key] ?? sentValueOf(field)}`)
  const timeout = TIMEOUTS[operation['x-timeout']]
  const request = [
    `${target === path ? '' : 'f'}"${target}"`,
    qualify(returns),
    ...(entries.length > 0 ? ['fields'] : []),
    ...(overrides.returnsField ? [`key="${overrides.returnsField}"`] : []),
    ...(timeout ? [`timeout=${timeout}`] : []),
  ]
  return [
    '@operation',
    ...bracketed(`def ${name}(`, parameters, `) -> Plan[${qualify(returns)}]:`, 1),
    ...indent([
      ...docstring(`${summary}.`, 'Args', fields, 2),
      ...(entries.length > 0 ? bracketed('fields = {', entries, '}', 2) : []),
      ...bracketed(`return self._${verb}(`, request, ')', 2),
    ]),
  ]
}

/** The parameters and the body of an operation, as one object schema. */
function inputOf({ operationId, parameters = [], requestBody }) {
  const own = parameters.filter((parameter) => parameter.in !== 'query' || !PLACEMENT.includes(parameter.name))
  const body = requestBody ? jsonSchemaOf(requestBody, operationId) : {}
  return {
    properties: { ...Object.fromEntries(own.map(({ name, schema }) => [name, schema])), ...body.properties },
    required: [...own.filter(({ required }) => required).map(({ name }) => name), ...(body.required ?? [])],
  }
}

function returnTypeOf({ operationId, responses }, models, field) {
  const answer = jsonSchemaOf(responses[200], operationId)
  const schema = field ? answer.properties[field] : answer
  if (JSON.stringify(schema.properties) === '{}' && !schema.additionalProperties) return 'None'
  const description = `What \`${operationId}\` returns.`
  return models.typeOf(schema, { name: `${pascalCase(operationId)}Result`, description })
}

function jsonSchemaOf({ content }, operationId) {
  const schema = content['application/json']?.schema
  if (schema) return schema
  throw new Error(`${operationId} does not use JSON. Write its Python method by hand, and list it in overrides.mjs.`)
}

/** A required list of objects may be any iterable, and any other list may be any sequence. */
function parameterTypeOf({ type, isRequired }) {
  if (isRequired && /^list\[(?!Literal)[A-Z]\w*\]$/.test(type)) return type.replace('list', 'Iterable')
  const general = type.replaceAll('list[', 'Sequence[')
  return isRequired ? general : orNone(general)
}

function sentValueOf(field) {
  const { name, type, isRequired } = field
  if (parameterTypeOf(field).startsWith('Iterable[')) return `[*${name}]`
  // Any other `None` is left out of the request.
  return isRequired && type.endsWith('None') ? `NULL if ${name} is None else ${name}` : name
}
