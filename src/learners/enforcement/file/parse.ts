// Reads the text of a rules file into entries. Each is checked by itself, so a bad one leaves the others working.

import { posix, win32 } from 'node:path'
import { acceptBindings, acceptExamples } from '../../../calls/bindings/accept.js'
import type { Binding } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import { isRecord } from '../../../events/json.js'
import {
  type ParsedEntry,
  type ParsedRules,
  RULE_ID,
  RULES_LIMITS,
  RULES_VERSION,
  type RulesProblem,
  TOO_LARGE,
} from './format.js'
import { type Section, splitSections, tablesOf, tooManyRules } from './sections.js'

const FILE_FIELDS = ['version', 'rules']
const ENTRY_FIELDS = ['id', 'quote', 'source', 'strict', 'bindings', 'examples']
const ID_CHARS = 12
const SHOWN_NAME_CHARS = 40
const FIELD_NAME = /^[\s[]*(?:rules\.)?["']?([\w-]+)["']?\s*[=.\]]/
/** Each example has one, anywhere on its line. */
const EXPECTATION = /^[^#]*\b(expect) *=/

const fieldLines = new WeakMap<Section, Map<string, number[]>>()

/** Never throws for what is in the text. `anySource` is for proposals, which may quote the user's global files. */
export async function parseRulesFile(text: string, { anySource = false } = {}): Promise<ParsedRules> {
  if (Buffer.byteLength(text) > RULES_LIMITS.bytes) return refuse({ line: 1, message: TOO_LARGE })
  const { sections, problems } = splitSections(text)
  const tables = sections.flatMap((section) => tablesOf(section).map((table) => ({ table, section })))
  const refusal = tables.length > RULES_LIMITS.rules ? tooManyRules(1) : sections[0] && versionProblem(sections[0])
  if (refusal) return refuse(refusal)

  const entries = new Map<string, ParsedEntry>()
  for (const { table, section } of tables) {
    const read = await readEntry(table, section, entries, anySource)
    if (Array.isArray(read)) problems.push(...read)
    else entries.set(read.id, read)
  }
  problems.push(...sections.flatMap(strayFields))
  return { entries: [...entries.values()], problems: problems.sort((a, b) => a.line - b.line) }
}

function refuse(problem: RulesProblem): ParsedRules {
  return { entries: [], problems: [problem] }
}

/** A later version may give the same fields other meanings, so nothing of it is used. */
function versionProblem(head: Section): RulesProblem | undefined {
  const version = head.data?.version ?? RULES_VERSION
  if (version === RULES_VERSION) return undefined
  const message =
    typeof version === 'number' && version > RULES_VERSION
      ? `The file has version ${version}, and this Hardwon reads version ${RULES_VERSION}. Upgrade Hardwon.`
      : `\`version\` must be the number ${RULES_VERSION}.`
  return { line: lineOf(head, 'version'), message }
}

function strayFields(section: Section): RulesProblem[] {
  const { data = {} } = section
  const problems = unknownFields(data, FILE_FIELDS, section)
  if (data.rules === undefined || Array.isArray(data.rules)) return problems
  return [...problems, { line: lineOf(section, 'rules'), message: 'Each rule begins with `[[rules]]`.' }]
}

async function readEntry(
  table: unknown,
  section: Section,
  earlier: ReadonlyMap<string, ParsedEntry>,
  anySource: boolean,
): Promise<ParsedEntry | RulesProblem[]> {
  if (!isRecord(table)) return [{ line: lineOf(section, 'rules'), message: 'Each rule begins with `[[rules]]`.' }]
  const problems = unknownFields(table, ENTRY_FIELDS, section)
  const field = async <T>(name: string, accept: (value: unknown) => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await accept(table[name])
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      problems.push({ line: lineOf(section, name), message: error.message })
      return undefined
    }
  }
  const id = await field('id', (value) => acceptId(value, earlier))
  const quote = await field('quote', acceptQuote)
  const source = await field('source', (value) =>
    anySource && typeof value === 'string' ? value : acceptSource(value),
  )
  const strict = await field('strict', acceptStrict)
  const bindings = await field('bindings', acceptEntryBindings)
  const examples = await field('examples', (value = []) => acceptExamples(value))
  if (problems.length > 0 || !quote || !bindings || !examples) return problems
  const expectLines = linesOf(section, 'expect')
  return {
    id: id ?? defaultId(quote, source, earlier),
    quote,
    ...(source && { source }),
    ...(strict && { strict }),
    bindings,
    examples,
    line: section.line,
    quoteLine: lineOf(section, 'quote'),
    exampleLines: examples.map((_, index) => expectLines[index] ?? lineOf(section, 'examples')),
  }
}

function unknownFields(table: Record<string, unknown>, known: string[], section: Section): RulesProblem[] {
  const name = Object.keys(table).find((each) => !known.includes(each))
  if (name === undefined) return []
  const message = `There is no field ${JSON.stringify(name.slice(0, SHOWN_NAME_CHARS))} here. There are: ${known.join(', ')}.`
  return [{ line: lineOf(section, name), message }]
}

function acceptId(id: unknown, earlier: ReadonlyMap<string, ParsedEntry>): string | undefined {
  if (id === undefined) return undefined
  if (typeof id !== 'string' || !RULE_ID.test(id))
    throw new InputError('`id` must be text of up to 64 letters, digits, dots, dashes and underscores.')
  const first = earlier.get(id)
  if (first) throw new InputError(`The rule at line ${first.line} already has the id ${id}.`)
  return id
}

function acceptQuote(quote: unknown): string {
  if (typeof quote !== 'string' || !quote.trim()) throw new InputError('A rule needs a `quote`: its words, as text.')
  if (quote.length > RULES_LIMITS.quoteChars)
    throw new InputError(`\`quote\` is longer than the limit of ${RULES_LIMITS.quoteChars} characters.`)
  return quote.trim()
}

/** The file came from someone else, so it may not point at the rest of this machine. */
function acceptSource(source: unknown): string | undefined {
  if (source === undefined) return undefined
  const path = typeof source === 'string' ? source.replaceAll('\\', '/') : ''
  if (!path || win32.isAbsolute(path) || path.startsWith('~/') || path.split('/').includes('..'))
    throw new InputError('`source` must be a path from the top of the repository, such as "AGENTS.md".')
  return posix.normalize(path)
}

function acceptStrict(strict: unknown): boolean | undefined {
  if (strict === undefined || typeof strict === 'boolean') return strict
  throw new InputError('`strict` must be true or false, without quotation marks.')
}

async function acceptEntryBindings(bindings: unknown): Promise<Binding[]> {
  if (!Array.isArray(bindings) || bindings.length === 0)
    throw new InputError('A rule needs `bindings`: a list such as [{ when = "git push --force" }].')
  return acceptBindings(bindings)
}

/** One sentence may be the quote of several entries, which are then told apart by their order. */
function defaultId(quote: string, source: string | undefined, earlier: ReadonlyMap<string, ParsedEntry>): string {
  let id = digest(quote, source).slice(0, ID_CHARS)
  if (earlier.has(id)) id += `-${[...earlier.keys()].filter((each) => each.startsWith(id)).length + 1}`
  return id
}

/** The line that sets a field or opens its table, or else the section's first. */
function lineOf(section: Section, field: string): number {
  return linesOf(section, field)[0] ?? section.line
}

/** A section is searched once, since it may hold every rule as one list. */
function linesOf(section: Section, field: string): number[] {
  let index = fieldLines.get(section)
  if (!index) {
    index = new Map<string, number[]>()
    for (const [at, text] of section.lines.entries()) {
      for (const name of new Set([FIELD_NAME.exec(text)?.[1], EXPECTATION.exec(text)?.[1]])) {
        if (name === undefined) continue
        if (!index.has(name)) index.set(name, [])
        index.get(name)?.push(section.line + at)
      }
    }
    fieldLines.set(section, index)
  }
  return index.get(field) ?? []
}
