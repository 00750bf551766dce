// Cuts a rules file at each `[[rules]]` and parses the pieces singly, so that broken syntax spoils only its own entry.

import { parse, TomlError } from 'smol-toml'
import { orUndefined } from '../../../events/errors.js'
import { RULES_LIMITS, type RulesProblem } from './format.js'

/** The lines above the first entry, or those from one entry's header up to the next. */
export interface Section {
  /** The number of its first line, from 1. */
  line: number
  lines: string[]
  /** Absent if it could not be parsed. */
  data?: Record<string, unknown>
}

/** One `key = value` of an entry, with the comments and empty lines above it. */
export interface Field {
  key: string
  value: unknown
  lines: string[]
}

const HEADER = /^[ \t]*\[\[[ \t]*(["']?)rules\1[ \t]*\]\][ \t]*(?:#.*)?$/
/** Also `[rules]`, `[[rule]]` and `[[rules]`, which would otherwise spoil the entry above. */
const MISTYPED_HEADER = /^[ \t]*\[[[ \t]*rules?[\] \t]*(?:#.*)?$/i
const STRING_OR_COMMENT = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^\\"])*"|'[^']*'|#[^\n]*/gs
const CONFLICT_MARK = /^(?:<{7}|\|{7}|={7}|>{7})(?: |$)/

export function splitSections(text: string): { sections: Section[]; problems: RulesProblem[] } {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/)
  const isValid = orUndefined(() => parseToml(lines)) !== undefined
  // In a broken file there is no telling where a string ends, so every line that looks like a header is one.
  const visible = isValid ? withoutLongStrings(lines) : lines
  const headers = visible.flatMap((line, index) => (HEADER.test(line) || MISTYPED_HEADER.test(line) ? [index] : []))
  const excess = headers[RULES_LIMITS.rules]
  if (excess !== undefined) return { sections: [], problems: [tooManyRules(excess + 1)] }

  const conflicts = isValid ? [] : findConflicts(lines)
  const disputed = new Set(conflicts.flat())
  const problems = conflicts.map(([first = 0]) => ({
    line: first + 1,
    message: 'This merge conflict is not resolved, so the rules in it do not hold.',
  }))
  const sections = [0, ...headers].map((start, index): Section => {
    const section = { line: start + 1, lines: lines.slice(start, headers[index]) }
    const isDisputed = (line: string, at: number): boolean => disputed.has(start + at) && !isBlank(line)
    if (section.lines.some((line, at) => isDisputed(line, at) && !CONFLICT_MARK.test(line))) return section
    try {
      return { ...section, data: parseToml(section.lines.map((line, at) => (isDisputed(line, at) ? '' : line))) }
    } catch (error) {
      problems.push(syntaxProblem(error, section))
      return section
    }
  })
  return { sections, problems }
}

/** The rules that a section defines: one, unless they are written as a list above the first header. */
export function tablesOf({ data }: Section): unknown[] {
  return Array.isArray(data?.rules) ? data.rules : []
}

/** The fields in lines of valid TOML, which keep their endings. The header of a nested table counts as one. */
export function splitFields(lines: readonly string[]): Field[] {
  const fields: Field[] = []
  let open: string[] = []
  for (const line of lines) {
    open.push(line)
    const [field] = Object.entries(orUndefined(() => parseToml(open.map((each) => each.replace(/[\r\n]+$/, '')))) ?? {})
    if (!field) continue
    fields.push({ key: field[0], value: field[1], lines: open })
    open = []
  }
  return fields
}

export function tooManyRules(line: number): RulesProblem {
  return { line, message: `The file has more than the limit of ${RULES_LIMITS.rules} rules, so none of them holds.` }
}

/** Whether a line is empty, or only a comment. */
export function isBlank(line: string): boolean {
  return /^\s*(?:#|$)/.test(line)
}

/** The comments in lines of valid TOML. */
export function commentsIn(lines: string[]): string[] {
  return (lines.join('\n').match(STRING_OR_COMMENT) ?? []).filter((token) => token.startsWith('#'))
}

function parseToml(lines: string[]): Record<string, unknown> {
  return parse(lines.join('\n'), { maxDepth: RULES_LIMITS.depth, unsafeKeyBehaviour: 'throw' })
}

/** The same lines of valid TOML, less the text of any string that spans several. */
function withoutLongStrings(lines: string[]): string[] {
  const blanked = (token: string): string => (token.includes('\n') ? token.replace(/[^\n]/g, '') : token)
  return lines.join('\n').replace(STRING_OR_COMMENT, blanked).split('\n')
}

/** For each merge conflict, the indexes of its lines. */
function findConflicts(lines: string[]): number[][] {
  const conflicts: number[][] = []
  let open: number[] | undefined
  for (const [index, line] of lines.entries()) {
    const mark = CONFLICT_MARK.exec(line)?.[0][0]
    if (mark === '<') open ??= []
    open?.push(index)
    if (mark !== '>' || !open) continue
    conflicts.push(open)
    open = undefined
  }
  return conflicts
}

function syntaxProblem(error: unknown, { line, lines }: Section): RulesProblem {
  if (!(error instanceof TomlError)) throw error
  // The rest of the message copies lines of the file.
  const cause = /: (.*)/.exec(error.message)?.[1]
  // What was never closed is noticed only after the entry's end.
  const last = lines.findLastIndex((each) => !isBlank(each))
  const advice = cause?.includes('escape') ? ' Put text that has a backslash between single quotes.' : ''
  return { line: line + Math.min(error.line - 1, last), message: `This is not valid TOML: ${cause}.${advice}` }
}
