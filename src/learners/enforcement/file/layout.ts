// Lays an entry out as a person would write it: a field a line, and a binding or an example a line when they are long.

import { stringify } from 'smol-toml'
import type { Binding } from '../../../events/bindings.js'
import { isRecord } from '../../../events/json.js'
import { RULES_VERSION, type RuleEntry, SCHEMA_FILE } from './format.js'

const MAX_LINE_CHARS = 120

/** The opening of a new file. Editors with TOML support read the first line. */
export const FILE_HEAD = [
  `#:schema ./${SCHEMA_FILE}`,
  "# Rules that Hardwon enforces on this project's agents. After an edit, run `hardwon rules check`.",
  `version = ${RULES_VERSION}`,
]

/** The lines below an entry's header. */
export function layOutEntry({ id, quote, source, strict, bindings, examples }: RuleEntry): string[] {
  const fields = Object.entries({ id, quote, source, strict: strict || undefined })
  const ordered = examples.map(({ expect, calls, ...setting }) => ({ expect, ...setting, calls }))
  return [
    ...fields.flatMap(([name, value]) => (value === undefined ? [] : `${name} = ${inline(value)}`)),
    ...listLines('bindings', bindings.map(withoutDefaultType)),
    ...(examples.length > 0 ? listLines('examples', ordered) : []),
  ]
}

function withoutDefaultType({ type, ...fields }: Binding): object {
  return type === 'check' ? fields : { type, ...fields }
}

function listLines(name: string, items: object[]): string[] {
  const line = `${name} = ${inline(items)}`
  if (items.length === 1 && line.length <= MAX_LINE_CHARS) return [line]
  return [`${name} = [`, ...items.map((item) => `  ${inline(item)},`), ']']
}

/** smol-toml would give each object a table of its own, over several lines. TOML has no null, so that is left out. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.flatMap((each) => (each == null ? [] : inline(each))).join(', ')}]`
  if (!isRecord(value)) return scalar(value)
  const pairs = Object.entries(value).flatMap(([key, each]) =>
    each == null ? [] : `${/^[\w-]+$/.test(key) ? key : scalar(key)} = ${inline(each)}`,
  )
  return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}'
}

function scalar(value: unknown): string {
  // Between single quotation marks, the backslashes of a regular expression are not doubled.
  if (typeof value === 'string' && /["\\]/.test(value) && !/['\p{Cc}\p{Cs}]/u.test(value)) return `'${value}'`
  return stringify({ value }).slice('value = '.length).trimEnd()
}
