import { isDrastic, isRecord, type Recognised, wordsOfName } from './family.js'
import { type Part, part, type Step } from './part.js'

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
const READING_VERBS = new Set(
  'get list search read find fetch query describe show view lookup think calculate'.split(' '),
)

/** Any tool at all: its parts are its arguments. */
export function recogniseJson(tool: string, input: unknown): Recognised {
  return {
    family: 'json',
    text: `${tool} ${JSON.stringify(input) ?? ''}`,
    essence: [tool, input],
    steps: () => [jsonStep(tool, input)],
  }
}

export function jsonStep(tool: string, input: unknown): Step {
  const leaves = leavesOf(input, '').slice(0, MAX_LEAVES)
  const looks = wordsOfName(tool).some((word) => READING_VERBS.has(word))
  const values = leaves.flatMap((leaf) => argumentPart(tool, leaf, containerOf(leaves, leaf)) ?? [])
  return {
    words: [tool, ...leaves.map(({ path, value }) => `${path}=${String(value).slice(0, MAX_VALUE_CHARS)}`)],
    parts: [part('tool', tool, tool, { local: true }), ...fieldParts(tool, input), ...values],
    role: 'decisive',
    // A tool that acts may create whatever it names.
    changes: looks ? [] : values.flatMap(({ restsOn }) => restsOn ?? []),
    looks,
    drastic: wordsOfName(tool).some(isDrastic),
  }
}

/** The identity of a tool's field, whether or not a call has it. */
export function fieldIdentity(tool: string, field: string): string {
  return `${tool} ${field}`
}

function fieldParts(tool: string, input: unknown): Part[] {
  if (!isRecord(input)) return []
  return Object.entries(input)
    .slice(0, MAX_LEAVES)
    .flatMap(([field, value]) => [
      part('field', fieldIdentity(tool, field), field, { owner: tool }),
      part('type', `${fieldIdentity(tool, field)} as ${typeOf(value)}`, field, { owner: fieldIdentity(tool, field) }),
    ])
}

function argumentPart(tool: string, { path, value }: Leaf, container: string): Part | undefined {
  const text = String(value)
  if (text.length > MAX_VALUE_CHARS) return undefined
  const owner = fieldIdentity(tool, path)
  return part('argument', `${owner}=${text}${container && ` in ${container}`}`, text, {
    owner,
    generated: /\d/.test(text),
    restsOn: typeof value === 'string' ? [`value ${text}`] : undefined,
  })
}

/** A name that one repository or bucket lacks, another may have. */
function containerOf(leaves: Leaf[], leaf: Leaf): string {
  const containers = CONTAINER_FIELD.test(leaf.path) ? [] : leaves.filter(({ path }) => CONTAINER_FIELD.test(path))
  return containers.map(({ value }) => String(value).slice(0, MAX_VALUE_CHARS)).join('/')
}

function leavesOf(value: unknown, path: string): Leaf[] {
  if (Array.isArray(value)) return value.slice(0, MAX_LEAVES).flatMap((item) => leavesOf(item, `${path}[]`))
  if (!isRecord(value)) return value === undefined ? [] : [{ path, value }]
  return Object.entries(value)
    .slice(0, MAX_LEAVES)
    .flatMap(([field, inner]) => leavesOf(inner, path ? `${path}.${field}` : field))
}

function typeOf(value: unknown): string {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'array' : typeof value
}
