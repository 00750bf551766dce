import { isRecord } from '../events/json.js'
import { isDestructiveWord, type ParsedInput, textField, wordsOfName } from './family.js'
import { type Part, part, type Step } from './part.js'
import { routePart } from './route.js'
import { formatOf } from './value-format.js'

interface Leaf {
  /** The way to the value, with list positions left out: `flights[].date`. */
  path: string
  value: unknown
}

/** An error names an id or an option, not a paragraph. */
const MAX_VALUE_CHARS = 120
/** Bounds the look-ups that one call costs. */
const MAX_LEAVES = 48
const CONTAINER_FIELD =
  /^(?:repo|repository|owner|org|project|workspace|bucket|namespace|database|ref|branch)(?:_?(?:id|name))?$/i
const HTTP_TOOL = /^(?:api|https?|rest|request|fetch)$/
const READING_VERBS = new Set(
  'get list search read find fetch query describe show view lookup think calculate'.split(' '),
)

/** An argument of such a tool may be the one that says whose records it changes. */
const CHANGING_VERBS = new Set('update patch modify cancel revoke transfer charge pay'.split(' '))

/** Any tool at all: its parts are its arguments. */
export function parseJsonCall(tool: string, input: unknown): ParsedInput {
  return {
    family: 'json',
    text: `${tool} ${JSON.stringify(input) ?? ''}`,
    canonicalInput: [tool, input],
    steps: () => [withRoute(jsonStep(tool, input), tool, input)],
  }
}

function withRoute(step: Step, tool: string, input: unknown): Step {
  const method = textField(input, ['method'])
  // A `path` is more often that of a file or an object.
  const isHttp = method !== undefined || wordsOfName(tool).some((word) => HTTP_TOOL.test(word))
  const url = textField(input, ['url', 'endpoint', 'route', ...(isHttp ? ['path', 'uri'] : [])])
  const route = url?.includes('/') && routePart(tool, method ?? 'GET', url)
  return route ? { ...step, parts: [...step.parts, route] } : step
}

export function jsonStep(tool: string, input: unknown): Step {
  const name = wordsOfName(tool)
  const readOnly = name.some((word) => READING_VERBS.has(word))
  const destructive = name.some((word) => isDestructiveWord(word) || CHANGING_VERBS.has(word))
  const leaves = leavesOf(input, '', [])
  const containers = leaves.filter(({ path }) => CONTAINER_FIELD.test(path))
  // A name that one repository or bucket lacks, another may have.
  const container = containers.map(({ value }) => String(value).slice(0, MAX_VALUE_CHARS)).join('/')
  const words = [tool]
  const parts = [part('tool', tool, tool, { local: true }), ...fieldParts(tool, input)]
  const changes: string[] = []
  for (const leaf of leaves) {
    words.push(`${leaf.path}=${String(leaf.value).slice(0, MAX_VALUE_CHARS)}`)
    const argument = argumentPart(tool, leaf, containers.includes(leaf) ? '' : container)
    if (argument) parts.push(argument, ...formatParts(tool, leaf))
    // A tool that acts may create whatever it names.
    if (argument?.invalidatedBy && !readOnly) changes.push(...argument.invalidatedBy)
  }
  return { words, parts, role: 'decisive', changes, readOnly, destructive }
}

/** The identity of a tool's field, whether or not a call has it. */
export function fieldIdentity(tool: string, field: string): string {
  return `${tool} ${field}`
}

function fieldParts(tool: string, input: unknown): Part[] {
  if (!isRecord(input)) return []
  const fields = Object.entries(input).slice(0, MAX_LEAVES)
  return fields.flatMap(([field, value]) => {
    const owner = fieldIdentity(tool, field)
    return [
      part('field', owner, field, { owner: tool }),
      part('type', `${owner} as ${typeOf(value)}`, field, { owner }),
    ]
  })
}

function argumentPart(tool: string, { path, value }: Leaf, container: string): Part | undefined {
  const text = String(value)
  if (text.length > MAX_VALUE_CHARS) return undefined
  const owner = fieldIdentity(tool, path)
  return part('argument', `${owner}=${text}${container && ` in ${container}`}`, text, {
    owner,
    generated: /\d/.test(text),
    invalidatedBy: typeof value === 'string' ? [`value ${text}`] : undefined,
  })
}

function formatParts(tool: string, { path, value }: Leaf): Part[] {
  const format = typeof value === 'string' && formatOf(value)
  const owner = fieldIdentity(tool, path)
  return format ? [part('format', `${owner} as ${format}`, format, { owner })] : []
}

/** Adds a value's leaves to a list, until that is full. */
function leavesOf(value: unknown, path: string, leaves: Leaf[]): Leaf[] {
  if (leaves.length >= MAX_LEAVES || value === undefined) return leaves
  if (Array.isArray(value)) for (const item of value.slice(0, MAX_LEAVES)) leavesOf(item, `${path}[]`, leaves)
  else if (isRecord(value)) {
    for (const field of Object.keys(value).slice(0, MAX_LEAVES))
      leavesOf(value[field], path ? `${path}.${field}` : field, leaves)
  } else leaves.push({ path, value })
  return leaves
}

/** A value's type as JSON Schema names it. */
export function typeOf(value: unknown): string {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'array' : typeof value
}
