// Reads data that a person or a model wrote. Each refusal names the field, says what is wrong, and what to write.

import { InputError } from '../../events/errors.js'
import { isRecord } from '../../events/json.js'
import { redact } from '../../events/redaction/redact.js'

/** Names that writers guess, and the fields that they may mean. */
const GUESSES: Record<string, string[]> = {
  command: ['run', 'when'],
  path: ['change', 'edit'],
  file: ['change', 'edit', 'source'],
  glob: ['change'],
  edit: ['change'],
  write: ['create'],
  change: ['edit'],
  create: ['write'],
  content: ['text'],
  regex: ['text'],
  pattern: ['text'],
  message: ['title', 'said'],
  user: ['said'],
  cwd: ['in'],
  folder: ['in', 'within'],
  before: ['when'],
  unless: ['except'],
  require: ['passed'],
  use: ['instead'],
}
/** A mistyped name that begins with this many letters of a field probably means it. */
const SHARED_START = 3
const SHOWN_CHARS = 60

/** Where a value stands: in which binding or example, and under which fields. */
export class Place {
  constructor(
    private readonly owner: string,
    private readonly fields: readonly string[] = [],
  ) {}

  in(field: string): Place {
    return new Place(this.owner, [...this.fields, field])
  }

  refuse(problem: string): never {
    const field = this.fields.length > 0 ? `, \`${this.fields.join('.')}\`` : ''
    throw new InputError(`${this.owner}${field}: ${problem}`)
  }
}

/** A table's fields that have a value, all of which must be known. */
export function readTable(value: unknown, known: readonly string[], at: Place): Record<string, unknown> {
  if (!isRecord(value)) at.refuse(`it must be a table of fields, such as { ${known[0]} = … }.`)
  const given = Object.entries(value).filter(([, each]) => each != null)
  const unknown = given.find(([name]) => !known.includes(name))?.[0]
  if (unknown !== undefined) at.refuse(unknownField(unknown, known))
  return Object.fromEntries(given)
}

function unknownField(name: string, known: readonly string[]): string {
  const singular = name.toLowerCase().replace(/s$/, '')
  const meant =
    Object.entries(GUESSES)
      .flatMap(([guess, fields]) => (guess === singular ? fields : []))
      .find((field) => known.includes(field)) ??
    known.find((field) => field.slice(0, SHARED_START) === singular.slice(0, SHARED_START))
  const advice = meant ? `; did you mean \`${meant}\`?` : `. The fields are ${known.join(', ')}.`
  return `${shown(name)} is not a field${advice}`
}

/** A string that is not blank, as it was given. */
export function readString(value: unknown, limit: number, at: Place): string {
  if (value === undefined) at.refuse('it is missing.')
  if (typeof value !== 'string') at.refuse('it must be a string.')
  if (value.length > limit) at.refuse(`it is longer than ${limit} characters.`)
  if (value.trim() === '') at.refuse('it is empty. Give it a value, or leave it out.')
  return value
}

export function readList(value: unknown, limit: number, at: Place): unknown[] {
  if (!Array.isArray(value)) at.refuse('it must be a list, in square brackets.')
  if (value.length === 0) at.refuse('the list is empty. Give it an entry, or leave it out.')
  if (value.length > limit) at.refuse(`the list has more than ${limit} entries.`)
  return value
}

/** A writer's words as a refusal repeats them. */
export function shown(text: string): string {
  const safe = redact(text.slice(0, 10 * SHOWN_CHARS)).replace(/\s+/g, ' ')
  return `\`${safe.length > SHOWN_CHARS ? `${safe.slice(0, SHOWN_CHARS)}…` : safe}\``
}
