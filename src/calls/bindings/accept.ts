// The one way in for bindings and examples: from `remember`, a review, an import, the rules file or a proposal.
// This checks their shape, bounds them and redacts them. `usable.ts` refuses those that could never work.

import {
  type ActionPattern,
  type Binding,
  type CheckBinding,
  type ExampleCall,
  type OneOrMore,
  type Patterns,
  type RuleExample,
  type ShortBinding,
  SUBJECTS,
  TEXT_LIMITS,
} from '../../events/bindings.js'
import { InputError, orUndefined } from '../../events/errors.js'
import { exceededLimit, isRecord } from '../../events/json.js'
import { redact, redactValue } from '../../events/redaction/redact.js'
import { Place, readList, readString, readTable, shown } from './fields.js'
import { requireUsable, splitOrder } from './usable.js'

export const MAX_BINDINGS = 20
export const MAX_EXAMPLES = 20
const MAX_LIST_ENTRIES = 50
const MAX_WORDS_CHARS = 200
const MAX_REGEX_CHARS = 500
const MAX_EXAMPLE_CHARS = 2000
/** For all the bindings of a rule, and again for its examples. */
const MAX_TOTAL_CHARS = 20_000

const CONDITIONS = ['instead', 'asked', 'passed', 'done', 'remind']
const CHECK_FIELDS = ['when', 'except', 'after', 'within', ...CONDITIONS, 'type']
const PATTERN_FIELDS = [...SUBJECTS, 'bare', 'in', 'branch', 'args', ...TEXT_LIMITS]
const SHORT_FIELDS = { forbid: ['command', 'instead'], require: ['command', 'flag'], order: ['first', 'before'] }
/** Each kind of call in an example, with the field that may stand beside it. */
const CALL_FIELDS = { edit: ['text'], write: ['text'], read: [], fail: [], sql: [], tool: ['args'] }
const EXPECTATIONS = ['hold', 'remind', 'pass'] as const

/** Checked and redacted copies. Throws an `InputError` for the first that is malformed or could never work. */
export async function acceptBindings(value: unknown): Promise<Binding[]> {
  const bindings = readAll(value, 'Binding', MAX_BINDINGS, readBinding)
  for (const [index, binding] of bindings.entries()) await requireUsable(binding, placeOf('Binding', index))
  return bindings.flatMap(splitOrder)
}

/** For an import. The last release stored short forms that can never match, and their items must not be lost. */
export async function acceptStoredBindings(value: unknown): Promise<Binding[]> {
  const bindings = readAll(value, 'Binding', MAX_BINDINGS, readBinding)
  for (const [index, binding] of bindings.entries())
    if (binding.type === 'check') await requireUsable(binding, placeOf('Binding', index))
  return bindings
}

/** Checked and redacted copies. It does not run them. */
export function acceptExamples(value: unknown): RuleExample[] {
  return readAll(value, 'Example', MAX_EXAMPLES, readExample)
}

function readAll<T>(value: unknown, noun: string, limit: number, read: (each: unknown, at: Place) => T): T[] {
  const plural = `${noun.toLowerCase()}s`
  if (!Array.isArray(value) || value.length > limit)
    throw new InputError(`The ${plural} must be a list of at most ${limit}.`)
  const all = value.map((each, index) => read(each, placeOf(noun, index)))
  if (JSON.stringify(all).length > MAX_TOTAL_CHARS)
    throw new InputError(`The ${plural} are longer than ${MAX_TOTAL_CHARS} characters in all.`)
  return all
}

function placeOf(noun: string, index: number): Place {
  return new Place(`${noun} ${index + 1}`)
}

function readBinding(value: unknown, at: Place): Binding {
  if (!isRecord(value)) at.refuse('it must be a table of fields, such as { when = "git push --force" }.')
  const type = value.type ?? 'check'
  if (type === 'check') return readCheck(value, at)
  if (type === 'forbid' || type === 'require' || type === 'order') return readShort(type, value, at)
  return at.in('type').refuse('it must be forbid, require, order or check. With `when`, leave it out.')
}

function readShort(type: ShortBinding['type'], value: unknown, at: Place): ShortBinding {
  const given = readTable(value, ['type', ...SHORT_FIELDS[type]], at)
  const words = (field: string): string => readWords(given[field], at.in(field))
  if (type === 'order') return { type, first: words('first'), before: words('before') }
  if (type === 'require') return { type, command: words('command'), flag: words('flag') }
  return { type, command: words('command'), ...(Boolean(given.instead) && { instead: words('instead') }) }
}

function readCheck(value: Record<string, unknown>, at: Place): CheckBinding {
  const misplaced = PATTERN_FIELDS.find((field) => value[field] != null)
  if (misplaced) at.refuse(`\`${misplaced}\` belongs inside a pattern. Write when = { ${misplaced} = … }.`)
  const given = readTable(value, CHECK_FIELDS, at)
  const [first, second] = CONDITIONS.filter((field) => field in given)
  if (second) at.refuse(`it has two conditions, \`${first}\` and \`${second}\`. Write one binding for each.`)
  if (!('when' in given)) at.refuse('`when` is missing. Say when the rule comes up: a command, a pattern or "finish".')

  const binding: CheckBinding = { type: 'check', when: readPatterns(given.when, at.in('when')) }
  for (const field of ['except', 'after', 'passed', 'done'] as const)
    if (field in given) binding[field] = readPatterns(given[field], at.in(field))
  if ('within' in given) binding.within = oneOrMore(given.within, at.in('within'), readWords)
  if ('instead' in given) binding.instead = readWords(given.instead, at.in('instead'))
  if ('asked' in given) binding.asked = readAsked(given.asked, at.in('asked'))
  if ('remind' in given)
    binding.remind = given.remind === true || at.in('remind').refuse("write `true`. The rule's own words are shown.")
  return binding
}

function readAsked(value: unknown, at: Place): true | string[] {
  if (value === true) return true
  if (!Array.isArray(value)) at.refuse('write `true`, or a list of other ways to ask, such as ["ship it"].')
  return readList(value, MAX_LIST_ENTRIES, at).map((each) => readWords(each, at))
}

function readPatterns(value: unknown, at: Place): Patterns {
  return oneOrMore(value, at, (each) => (isRecord(each) ? readPattern(each, at) : readWords(each, at)))
}

function readPattern(value: Record<string, unknown>, at: Place): ActionPattern {
  const misplaced = CHECK_FIELDS.find((field) => field !== 'type' && value[field] != null)
  if (misplaced) at.refuse(`\`${misplaced}\` is a field of the binding. Move it out of the pattern's braces.`)
  const given = readTable(value, PATTERN_FIELDS, at)
  const pattern: ActionPattern = {}
  for (const field of [...SUBJECTS, 'in', 'branch'] as const)
    if (field in given) pattern[field] = oneOrMore(given[field], at.in(field), readAlternative)
  for (const field of TEXT_LIMITS) if (field in given) pattern[field] = readRegex(given[field], at.in(field))
  if ('args' in given) pattern.args = readArguments(given.args, at.in('args'))
  if (given.bare) pattern.bare = given.bare === true || at.in('bare').refuse('write `true`, or leave it out.')
  if (Object.keys(pattern).length === 0) at.refuse('the pattern is empty. Write one such as { change = "src/**" }.')
  return pattern
}

function readAlternative(value: unknown, at: Place): string {
  if (isRecord(value))
    at.refuse(
      'a table cannot stand inside a pattern. For either of two steps, give one table both subjects: { run = "a", read = "b" }. In `when`, `except` and `after`, list the tables side by side.',
    )
  return readWords(value, at)
}

/** It is not redacted, since `[redacted]` would be read as a class of letters. */
function readRegex(value: unknown, at: Place): string {
  if (Array.isArray(value)) at.refuse("it takes one regular expression. Join several with a bar: 'one|other'.")
  const regex = readString(value, MAX_REGEX_CHARS, at)
  if (redact(regex) !== regex)
    at.refuse(`${shown(regex)} seems to hold a secret. If it does not, put its = or : in square brackets.`)
  return regex
}

function readArguments(value: unknown, at: Place): Record<string, string> {
  if (!isRecord(value)) at.refuse('it must be a table of values, such as { state = "closed" }.')
  const entries = readList(Object.entries(value), MAX_LIST_ENTRIES, at) as [string, unknown][]
  const asText = (each: unknown): unknown => (typeof each === 'number' || typeof each === 'boolean' ? `${each}` : each)
  const args = entries.map(([name, each]) => [readWords(name, at), readWords(asText(each), at.in(readWords(name, at)))])
  return redactValue(Object.fromEntries(args)) as Record<string, string>
}

function readExample(value: unknown, at: Place): RuleExample {
  const given = readTable(value, ['expect', 'calls', 'said', 'branch'], at)
  const expect = EXPECTATIONS.find((each) => each === given.expect)
  return {
    expect: expect ?? at.in('expect').refuse('it must be "hold", "remind" or "pass".'),
    calls: readList(given.calls, MAX_LIST_ENTRIES, at.in('calls')).map((each) => readCall(each, at.in('calls'))),
    ...('said' in given && { said: readText(given.said, at.in('said')) }),
    ...('branch' in given && { branch: readWords(given.branch, at.in('branch')) }),
  }
}

function readCall(value: unknown, at: Place): ExampleCall {
  if (typeof value === 'string') return readText(value, at)
  const [kind, others] = Object.entries(CALL_FIELDS).find(([each]) => isRecord(value) && each in value) ?? []
  if (!kind || !others)
    return at.refuse(`a call is a command in quotes, or a table with one of: ${Object.keys(CALL_FIELDS).join(', ')}.`)
  const given = readTable(value, [kind, ...others], at)
  return {
    [kind]: readText(given[kind], at.in(kind)),
    ...('text' in given && given.text !== '' && { text: readText(given.text, at.in('text')) }),
    ...('args' in given && { args: readInput(given.args, at.in('args')) }),
  } as ExampleCall
}

/** A tool's input, as JSON holds it. */
function readInput(value: unknown, at: Place): unknown {
  const json = isRecord(value) ? orUndefined(() => JSON.stringify(value)) : undefined
  if (json === undefined || exceededLimit(json)) at.refuse('it must be a table of plain values.')
  return redactValue(JSON.parse(readString(json, MAX_EXAMPLE_CHARS, at)))
}

function oneOrMore<T>(value: unknown, at: Place, read: (each: unknown, at: Place) => T): OneOrMore<T> {
  return Array.isArray(value) ? readList(value, MAX_LIST_ENTRIES, at).map((each) => read(each, at)) : read(value, at)
}

function readWords(value: unknown, at: Place): string {
  return redact(readString(value, MAX_WORDS_CHARS, at)).trim()
}

function readText(value: unknown, at: Place): string {
  return redact(readString(value, MAX_EXAMPLE_CHARS, at))
}
