// JSON Schemas as Python types. An object becomes a frozen dataclass, and any other named schema an alias.
import { CLASS_NAMES, MODEL_OVERRIDES } from './overrides.mjs'
import { bracketed, docstring, indent, pascalCase, snakeCase } from './syntax.mjs'

const SCALARS = { string: 'str', integer: 'int', number: 'float', boolean: 'bool', null: 'None' }
const EMPTY = { str: '""', bool: 'False', list: 'field(default_factory=list)' }
/** A class extends another that has some of its fields. Fewer than this could be shared by chance. */
const MIN_BASE_FIELDS = 4

/** The definitions of a module of models, which grow as types are asked for. */
export class Models {
  /** Python source by name. Each comes after those that it uses. */
  definitions = new Map()

  constructor(components) {
    this.components = components
  }

  /** Defines a named schema of the document, if it is not defined yet, and returns its name. */
  define(name) {
    if (this.definitions.has(name)) return name
    const schema = this.components[name]
    const type = this.typeOf(schema, { name, description: `The schema \`${name}\` of the OpenAPI document.` })
    if (type !== name) {
      const comment = schema.description ? [`#: ${schema.description}`] : []
      this.definitions.set(name, [...comment, ...assignment(name, type)].join('\n'))
    }
    return name
  }

  /** Python's type for a schema. An object that has no name of its own takes the `fallback` name and description. */
  typeOf(schema, fallback) {
    if (schema.$ref) return this.define(referenceOf(schema))
    // A reference with a description, or one that may be null.
    if (schema.allOf) {
      const type = this.typeOf(schema.allOf[0], fallback)
      return schema.allOf.some(isNullable) ? orNone(type) : type
    }
    if (Array.isArray(schema.type)) return union(schema.type.map((type) => this.typeOf({ ...schema, type }, fallback)))
    if (schema.anyOf ?? schema.oneOf) return this.#unionOf(schema, fallback)
    if (schema.type === 'null') return 'None'
    if (schema.enum)
      return `Literal[${schema.enum
        .filter((value) => value !== null)
        .map(literal)
        .join(', ')}]`
    if (schema.type === 'array') return `list[${this.typeOf(schema.items, fallback)}]`
    if (schema.type !== 'object') return schema.format === 'date-time' ? 'datetime' : (SCALARS[schema.type] ?? 'Any')
    if (schema.additionalProperties) return `Mapping[str, ${this.typeOf(schema.additionalProperties, fallback)}]`
    return this.#defineClass(CLASS_NAMES[fallback.name] ?? fallback.name, {
      description: fallback.description,
      ...schema,
    })
  }

  /** The fields of an object, with its overrides applied. `owner` is the name of its class or method. */
  fieldsOf({ properties = {}, required = [] }, owner, overrides) {
    const { positional = [], optional = [], omit = [], types = {}, descriptions = {} } = overrides
    return Object.entries(properties)
      .filter(([key]) => !omit.includes(key))
      .map(([key, schema]) => {
        const name = snakeCase(key)
        const fallback = { name: pascalCase(owner) + pascalCase(key), description: `The \`${name}\` of \`${owner}\`.` }
        return {
          key,
          name,
          schema,
          type: types[key] ?? this.typeOf(schema, fallback),
          isRequired: positional.includes(key) || (required.includes(key) && !optional.includes(key)),
          description: descriptions[key] ?? descriptionOf(schema),
        }
      })
  }

  /** Members that are objects with no name become one class, whose required fields are those that all of them require. */
  #unionOf({ anyOf, oneOf, description }, fallback) {
    const members = anyOf ?? oneOf
    const objects = members.filter(({ properties }) => properties)
    const others = members.filter((member) => !objects.includes(member))
    const merged = objects.length > 0 ? [{ ...objects.reduce(mergeObjects), ...(description && { description }) }] : []
    return union([...merged, ...others].map((member) => this.typeOf(member, fallback)))
  }

  #defineClass(name, schema) {
    const overrides = MODEL_OVERRIDES[name] ?? {}
    const { positional = [], emptyIfAbsent = [] } = overrides
    const base = this.#baseOf(schema)
    const inherited = base ? Object.keys(this.components[this.define(base)].properties) : []
    const fields = this.fieldsOf(schema, name, { ...overrides, omit: [...(overrides.omit ?? []), ...inherited] })
    const declare = (field) => declaration(field, emptyIfAbsent.includes(field.key))
    const body = [
      ...docstring(schema.description, 'Attributes', fields, 1),
      '',
      ...positional.map((key) => declare(fields.find((field) => field.key === key))),
      ...(positional.length > 0 ? ['_: KW_ONLY'] : []),
      ...fields.filter(({ key }) => !positional.includes(key)).map(declare),
    ]
    const decorator = `@dataclass(frozen=True${positional.length > 0 ? '' : ', kw_only=True'})`
    const source = [decorator, `class ${name}${base ? `(${base})` : ''}:`, ...indent(body)].join('\n').trimEnd()
    if ((this.definitions.get(name) ?? source) !== source)
      throw new Error(`Two schemas would be the Python class ${name}. Name one of them with .meta({ id }).`)
    this.definitions.set(name, source)
    return name
  }

  /** The largest named object whose fields are all in `schema`. The document does not say which extends which. */
  #baseOf(schema) {
    const size = ({ properties = {} }) => Object.keys(properties).length
    const shape = ({ properties, required = [] }, key) => JSON.stringify([properties[key], required.includes(key)])
    return Object.entries(this.components)
      .filter(([, base]) => size(base) >= MIN_BASE_FIELDS && size(base) < size(schema))
      .filter(([, base]) => Object.keys(base.properties).every((key) => shape(base, key) === shape(schema, key)))
      .sort(([, a], [, b]) => size(b) - size(a))[0]?.[0]
  }
}

export function orNone(type) {
  return type === 'Any' || type.endsWith('None') ? type : `${type} | None`
}

function referenceOf({ $ref }) {
  return $ref.split('/').at(-1)
}

function isNullable({ type }) {
  return [type].flat().includes('null')
}

/** A time is described for other clients by what its Python type already says. */
function descriptionOf({ format, description, allOf = [] }) {
  return format === 'date-time' ? undefined : (description ?? allOf.find((part) => part.description)?.description)
}

function union(types) {
  const distinct = [...new Set(types)]
  return distinct.includes('None')
    ? orNone(distinct.filter((type) => type !== 'None').join(' | '))
    : distinct.join(' | ')
}

function literal(value) {
  return typeof value === 'boolean' ? pascalCase(String(value)) : JSON.stringify(value)
}

function mergeObjects(one, other) {
  const properties = { ...one.properties }
  for (const [key, schema] of Object.entries(other.properties)) {
    const known = properties[key]
    if (!known || JSON.stringify(known) === JSON.stringify(schema)) properties[key] = schema
    else if (known.enum && schema.enum) properties[key] = { ...schema, enum: [...known.enum, ...schema.enum] }
    else properties[key] = { anyOf: [known, schema] }
  }
  return { type: 'object', properties, required: one.required?.filter((key) => other.required?.includes(key)) }
}

function declaration({ name, type, schema, isRequired }, isEmptyIfAbsent) {
  if (isEmptyIfAbsent) return `${name}: ${type} = ${EMPTY[type.split('[')[0]]}`
  // A secret stays out of the `repr`, and so out of logs.
  const isSecret = schema.format === 'password'
  if (!isRequired) return `${name}: ${orNone(type)} = ${isSecret ? 'field(default=None, repr=False)' : 'None'}`
  if (isSecret) return `${name}: ${type} = field(repr=False)`
  return schema.enum?.length === 1 ? `${name}: ${type} = ${literal(schema.enum[0])}` : `${name}: ${type}`
}

function assignment(name, type) {
  const [, values] = /^Literal\[([^\]]*)\]$/.exec(type) ?? []
  if (values) return bracketed(`${name} = Literal[`, values.split(', '), ']', 0)
  const members = type.split(' | ')
  // A long union gets a line for each member.
  if (members.length <= 4) return [`${name} = ${type}`]
  return [`${name} = (`, ...indent(members.map((member, index) => (index > 0 ? `| ${member}` : member))), ')']
}
