// Adds entries to the text of a rules file, and leaves every other line as it was.

import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../../../events/errors.js'
import { formatProblem, type RuleEntry } from './format.js'
import { FILE_HEAD, layOutEntry } from './layout.js'
import { parseRulesFile } from './parse.js'
import { commentsIn, isBlank, type Section, splitFields, splitSections, tablesOf } from './sections.js'

/**
 * The text with these entries: each in place of the one that has its id, or else at the end. Throws an `InputError` if
 * the syntax is broken, since an entry's extent is then a guess, or if a new entry would not hold.
 */
export async function withEntries(text: string, entries: readonly RuleEntry[], file: string): Promise<string> {
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n'
  const opened = text.trim() ? text : FILE_HEAD.join(lineEnd) + lineEnd
  const { sections, problems } = splitSections(opened)
  if (problems[0]) throw new InputError(`${formatProblem(file, problems[0])} Mend that first.`)
  // TOML does not let a list that was written in one piece grow.
  if (sections[0]?.data?.rules) throw new InputError(`Give each rule in ${file} a \`[[rules]]\` line of its own first.`)

  const before = await parseRulesFile(opened)
  const wanted = new Map(entries.map((entry) => [entry.id, entry]))
  // Each line keeps its own ending, in case they are mixed.
  const lines: string[] = opened.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []
  const ended = (added: string[]): string[] => added.map((line) => line + lineEnd)
  const replacements = sections.slice(1).flatMap((section) => {
    const id = before.entries.find(({ line }) => line === section.line)?.id ?? statedId(section)
    const entry = wanted.get(id)
    wanted.delete(id)
    return entry ? [{ section, entry }] : []
  })
  const isUnended = !/[\r\n]$/.test(opened)
  if (isUnended) lines.push(`${lines.pop()}${lineEnd}`)
  for (const { section, entry } of replacements.reverse()) {
    // Comments after an entry's last field introduce the next entry.
    const length = section.lines.findLastIndex((line) => !isBlank(line))
    const body = lines.slice(section.line, section.line + length)
    lines.splice(section.line, length, ...withFields(body, ended(layOutEntry(entry)), lineEnd))
  }
  for (const entry of wanted.values())
    lines.push(...ended([...(lines.at(-1)?.trim() ? [''] : []), '[[rules]]', ...layOutEntry(entry)]))

  const updated = lines.join('').slice(0, isUnended && wanted.size === 0 ? -lineEnd.length : undefined)
  await requireEntries(updated, [...before.entries, ...entries], file)
  return updated
}

/** An entry's lines with new fields. One that has its value already stays as it is written, and no comment is lost. */
function withFields(body: readonly string[], laidOut: readonly string[], lineEnd: string): string[] {
  const wanted = splitFields(laidOut)
  const fields = splitFields(body).map((old) => {
    const field = wanted.find(({ key }) => key === old.key)
    if (isDeepStrictEqual(field?.value, old.value)) return old
    const comments = commentsIn(old.lines.map((line) => line.trimEnd())).map((comment) => comment + lineEnd)
    return { ...old, lines: [...comments, ...(field?.lines ?? [])] }
  })
  const indexOf = (sought?: string): number => fields.findIndex(({ key }) => key === sought)
  for (const [at, field] of wanted.entries())
    if (indexOf(field.key) < 0) fields.splice(indexOf(wanted[at - 1]?.key) + 1, 0, field)
  return fields.flatMap(({ lines }) => lines)
}

/** The id of an entry that has a problem, which a new entry may still replace. */
function statedId(section: Section): string {
  return String((tablesOf(section)[0] as { id?: unknown } | undefined)?.id ?? '')
}

async function requireEntries(text: string, expected: readonly RuleEntry[], file: string): Promise<void> {
  const { entries, problems } = await parseRulesFile(text)
  const ids = new Set(entries.map(({ id }) => id))
  const lost = expected.find(({ id }) => !ids.has(id))
  if (lost) throw new InputError(`The rule ${lost.id} would not hold in ${file}. ${problems.at(-1)?.message ?? ''}`)
}
