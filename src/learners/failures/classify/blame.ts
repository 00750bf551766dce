// Finds the part of a call that an error is about.

import { fieldIdentity } from '../../../calls/json.js'
import { identityOf, type ParsedCall, type Part, partKey, type Step } from '../../../calls/part.js'
import { type ConstructName, isConstruct } from '../../../calls/shell/constructs.js'
import { isFieldName } from '../../../calls/structure.js'
import { CONSTRUCT_ERRORS } from '../error-patterns/constructs.js'
import { isOverridingField } from '../fix/safeguards.js'
import { CAUSES } from './causes.js'
import { type ErrorInfo, isNamed, mentions, trimmed } from './naming.js'

/** What a rule is about: one part, perhaps only together with others or in the absence of one. */
export interface Blame {
  part: Part
  step?: Step
  also?: string[]
  unless?: string[]
}

/** Words that make a demand for a field conditional, as in "a reason is required after 30 days". */
const CIRCUMSTANCE =
  /\b(?:for|when|if|unless|because|since|after|before|over|above|under|below|outside|expired|exceed\w*|older|old|days|late|too|already|closed|window|policy|(?:in)?eligible|this \w+ is)\b/i
/** Validators say "for" too, of the tool itself. */
const ABOUT_THE_TOOL = /\b(?:errors?|arguments?|parameters?|input) for\b|\bfor (?:the )?(?:tool|function)\b/gi
const REFUSES_ALL =
  /append[- ]?only|immutable|(?:deletes?|deletions?|updates?) .{0,40}(?:not allowed|not permitted|forbidden)|read-?only|permission denied for|command denied/i

/** The part of the call that the error is about, if it is clear. */
export function blame(parsed: ParsedCall, error: ErrorInfo, steps: Step[] = parsed.steps): Blame | undefined {
  if (error.cause === 'field-required') return blameAbsence(steps[0], error)
  if (error.cause === 'column-required') return blameColumnLeftOut(steps, error)
  if (error.cause === 'shell-syntax' || error.cause === 'bare-pattern') return blameConstruct(steps, error)
  if (error.cause === 'argument-required') return blameArguments(parsed, steps, error)
  // With several candidates, the error is most likely about the program whose name opens it.
  const reporterFirst = steps.toSorted((a, b) => Number(reports(b, error.line)) - Number(reports(a, error.line)))
  for (const kind of CAUSES[error.cause].blames) {
    for (const step of reporterFirst) {
      const parts = step.parts.filter((part) => part.kind === kind && !part.implied)
      const named =
        kind === 'value' ? duplicates(parts, error.line) : parts.filter((part) => isNamed(part, error, step))
      const found = combine(named.length > 0 || kind !== 'argument' ? named : byField(parts, error.line))
      if (found) return { ...found, step }
    }
  }
  return undefined
}

/** The part that an error must be about although it names none, as when a tool takes a single path. */
export function blameEvident(parsed: ParsedCall, { cause, line }: ErrorInfo): Blame | undefined {
  if (!CAUSES[cause].evident) return undefined
  const active = parsed.steps.filter(
    (step) => step.role !== 'incidental' && (parsed.family !== 'shell' || !step.readOnly),
  )
  const suspects =
    cause === 'dependencies' ? active.filter((step) => active.length === 1 || step.isBuildOrTest) : active
  const [step] = suspects
  if (!step || suspects.length > 1 || (parsed.family === 'shell' && cause !== 'dependencies')) return undefined
  // A function is to blame only by name.
  const [part] = CAUSES[cause].blames
    .filter((kind) => kind !== 'function')
    .flatMap((kind) => step.parts.filter((each) => each.kind === kind && !each.implied))
  // A trigger or a policy may object to one row's values; only some refusals are about every write of a kind.
  if (part?.kind === 'write' && !refusesAll(part, line)) return undefined
  return part && { part, step }
}

/** A refusal of a delete that reports of the table, or of its rows in general, is not about one row. */
function refusesAll({ key, name }: Part, line: string): boolean {
  const isGeneral = /\b(?:never|rows|entries|records|deletes)\b/i.test(line) || mentions(line, name)
  return REFUSES_ALL.test(line) || (key.startsWith('write DELETE') && isGeneral)
}

function blameConstruct(steps: Step[], { line }: ErrorInfo): Blame | undefined {
  for (const [construct, pattern] of Object.entries(CONSTRUCT_ERRORS) as [ConstructName, RegExp][]) {
    for (const step of pattern.test(line) ? steps : []) {
      const part = step.parts.find((each) => isConstruct(each, construct))
      if (part) return { part, step }
    }
  }
  return undefined
}

/** A test or a task may be quoting a program that it runs, so the command must be the one that reports, or stand alone. */
function blameArguments({ steps: all }: ParsedCall, steps: Step[], { line }: ErrorInfo): Blame | undefined {
  const acting = all.filter(({ readOnly }) => !readOnly)
  const isNamed = ({ words }: Step): boolean =>
    words.slice(0, 2).some((word) => line.startsWith(`${word.split('/').at(-1)}:`))
  const namesReporter = /^(?!error:)\S+: missing/i.test(line)
  const alone = acting.length === 1 && !namesReporter ? acting.filter((step) => !step.isBuildOrTest) : []
  const step = steps.find(isNamed) ?? steps.find((each) => alone.includes(each))
  const part = step?.parts.find(({ kind }) => kind === 'arguments')
  return part && { part, step }
}

/** A column that the insert does have was given a NULL, which is a fault of its values. */
function blameColumnLeftOut([step, ...more]: Step[], { name = '', line }: ErrorInfo): Blame | undefined {
  const part = step?.parts.find(({ kind }) => kind === 'insert')
  const [column = '', owner] = trimmed(name).toLowerCase().split('.').reverse()
  // A trigger may have been writing to another table.
  const table = owner ?? /of relation "([^"]+)"/.exec(line)?.[1]?.toLowerCase()
  if (!step || !part || more.length > 0 || (table && !`.${part.name.toLowerCase()}`.endsWith(`.${table}`)))
    return undefined
  const field = partKey('field', fieldIdentity(identityOf(part), column))
  return step.parts.some(({ key }) => key === field) ? undefined : { part, step, unless: [field] }
}

function blameAbsence(step: Step | undefined, { name, line, output = line }: ErrorInfo): Blame | undefined {
  const part = step?.parts.find(({ kind }) => kind === 'tool')
  if (!step || !part || !name || !isAlwaysRequired(trimmed(name), line, output)) return undefined
  const field = partKey('field', fieldIdentity(part.name, trimmed(name)))
  // A field that is there was not the one meant, or is needed at another level.
  if (step.parts.some(({ key }) => key === field)) return undefined
  return { part: { ...part, local: false }, step, unless: [field] }
}

/** A field that overrules a check, or is asked for in some circumstance, is not missing from other calls. */
function isAlwaysRequired(field: string, line: string, output: string): boolean {
  const isField = field.split(/[./]/).every((key) => key === '' || isFieldName(key))
  // The circumstance may have a line of its own, before the demand. A field may itself be called `since` or `days`.
  const linesBefore = output.slice(0, Math.max(0, output.indexOf(line))).trimEnd()
  const demand = `${linesBefore.split('\n').at(-1)} ${line}`.replace(ABOUT_THE_TOOL, '')
  const prose = demand.split(/[^\w.]+|\.\B/).filter((word) => word !== field)
  return isField && !isOverridingField(field) && !CIRCUMSTANCE.test(prose.join(' '))
}

function reports(step: Step, line: string): boolean {
  return line.startsWith(`${step.words[0]}:`)
}

/** PostgreSQL and MongoDB name the column and the value, MySQL only the value, SQLite only the column. */
function duplicates(values: Part[], line: string): Part[] {
  const inColumn = ({ owner = '' }: Part): boolean => mentions(line.replaceAll('.', ' '), owner)
  const byValue = values.filter(
    ({ name }) => ["'", '"', '(', ' '].some((mark) => line.includes(mark + name)) && mentions(line, name),
  )
  const byBoth = byValue.filter(inColumn)
  if (byBoth.length > 0) return byBoth
  return line.includes('constraint failed') ? values.filter(inColumn) : byValue
}

/** An error that names a field is about that field's value. */
function byField(parts: Part[], line: string): Part[] {
  const named = parts.filter(({ owner = '' }) => {
    const field = owner.slice(Math.max(owner.lastIndexOf(' '), owner.lastIndexOf('.')) + 1)
    return /[_A-Z]/.test(field)
      ? mentions(line, field)
      : new RegExp(`['"\`]${field.replace(/\W/g, '')}['"\`]`).test(line)
  })
  return named.length === 1 ? named : []
}

/** Several paths that are named are each missing; several values or columns may be at fault only together. */
function combine(named: Part[]): Blame | undefined {
  const [part, ...others] = named.toSorted((a, b) => b.name.length - a.name.length || a.key.length - b.key.length)
  if (!part) return undefined
  const together = others.filter(
    (other) =>
      other.key !== part.key && (part.kind === 'argument' || part.kind === 'value' || isOtherColumn(part, other)),
  )
  return together.length > 0 ? { part, also: [...new Set(together.map(({ key }) => key))].sort() } : { part }
}

/** A column that a subquery lacks, the tables around it lack too. */
function isOtherColumn(part: Part, other: Part): boolean {
  return part.among?.tables.some((table) => !other.among?.tables.includes(table)) ?? false
}
