// A binding in plain English, so that a person can tell what accepting it will do.

import { type ActionPattern, type Binding, isExclusion, type OneOrMore } from '../../events/bindings.js'
import { type ExpandedBinding, expandBinding, listOf } from './expand.js'

/** How each subject opens: as a thing that happens, and after "the session has". */
const SUBJECTS = [
  { field: 'run', noun: '', verb: 'run' },
  { field: 'read', noun: 'a read of', verb: 'read' },
  { field: 'change', noun: 'a change to', verb: 'changed' },
  { field: 'create', noun: 'the creation of', verb: 'created' },
  { field: 'delete', noun: 'the deletion of', verb: 'deleted' },
  { field: 'commit', noun: 'a commit of', verb: 'committed' },
  { field: 'tool', noun: 'the tool', verb: 'called the tool' },
  { field: 'sql', noun: 'the statement', verb: 'run the statement' },
] as const

/** Commands, paths and patterns stand in backticks. */
export function describeBinding(binding: Binding): string {
  const expanded = expandBinding(binding)
  const { atFinish, when, except, after, within, remind, adds } = expanded
  const moment = atFinish ? 'the end of a turn' : anyOf(when)
  const condition = conditionOf(expanded)
  const isPlainBan = condition === undefined && !remind && !atFinish
  const exceptions = except.length > 0 && joinedByOr(except).map(asClause).join(', or ')
  const clauses = [
    `${remind ? 'Shows its words once a session, at' : 'Holds'} ${moment}${adds ? ` without ${code(adds)}` : ''}`,
    after.length > 0 && `after ${anyOf(after)}`,
    isPlainBan ? exceptions && `unless ${exceptions}` : condition,
  ]
  const sentences = [
    clauses.filter(Boolean).join(', '),
    exceptions && !isPlainBan && (atFinish ? `It ignores ${anyOf(except)}` : `A call is spared if ${exceptions}`),
    within.length > 0 && `It is only for work on ${codes(within)}`,
  ]
  return `${sentences.filter(Boolean).join('. ')}.`
}

export function describePattern(pattern: ActionPattern, form: 'noun' | 'verb' = 'noun'): string {
  const subjects = SUBJECTS.flatMap((subject) => {
    const values = pattern[subject.field]
    return values ? `${subject[form]} ${codes(values, subject.field === 'tool' ? 'any' : 'any file')}`.trim() : []
  })
  return `${subjects.join(', or ') || 'anything'} ${limitsOf(pattern).join(' and ')}`.trim()
}

function conditionOf({ instead, adds, asked, passed, done, after }: ExpandedBinding): string | undefined {
  if (instead && !adds) return `and offers ${code(instead)} in its place`
  if (asked) {
    const words = asked === true ? '' : ` or says ${series(asked.map((each) => `"${each}"`))}`
    return `unless the user's latest message asks for it${words}`
  }
  if (passed.length > 0) {
    const verb = passed.every(({ run }) => run) ? 'passed' : 'happened'
    const since = `has ${verb} since ${after.length > 0 ? 'then' : 'code last changed'}`
    const steps = passed.map((step) => describePattern(step))
    return steps.length > 1 ? `until each of these ${since}: ${steps.join('; ')}` : `until ${steps[0]} ${since}`
  }
  const steps = done.map((step) => describePattern(step, 'verb'))
  if (steps.length > 1) return `until the session has done each of these: ${steps.join('; ')}`
  return steps[0] && `until the session has ${steps[0]}`
}

/** Alternatives are numbered if one has a limit, which could otherwise be read as a limit on them all. */
function anyOf(patterns: readonly ActionPattern[]): string {
  const groups = joinedByOr(patterns)
  const isNumbered = groups.length > 1 && groups.some((pattern) => limitsOf(pattern).length > 0)
  return groups.map((pattern, at) => (isNumbered ? `(${at + 1}) ` : '') + describePattern(pattern)).join(', or ')
}

/** The same alternatives, with all the commands that have no limit in one pattern. */
function joinedByOr(patterns: readonly ActionPattern[]): ActionPattern[] {
  const commands = patterns.filter((pattern) => pattern.run && Object.keys(pattern).length === 1)
  const others = patterns.filter((pattern) => !commands.includes(pattern))
  return commands.length > 0 ? [{ run: commands.flatMap(({ run }) => listOf(run)) }, ...others] : others
}

/** "It is `git tag -l`", or for limits alone, "it has a title that matches". */
function asClause(pattern: ActionPattern): string {
  if (SUBJECTS.some(({ field }) => pattern[field])) return `it is ${describePattern(pattern)}`
  const predicates = limitsOf(pattern).map((limit) =>
    limit.startsWith('with ') ? `has${limit.slice(4)}` : `is ${limit}`,
  )
  return `it ${predicates.join(' and ')}`
}

function limitsOf(pattern: ActionPattern): string[] {
  const { bare, branch, args = {}, text, title } = pattern
  const added = (pattern.change ?? pattern.create) && !pattern.run ? 'added ' : ''
  const limits = [
    pattern.in && (String(pattern.in) === '.' ? 'at the top of the checkout' : `in ${codes(pattern.in, 'any folder')}`),
    branch && `for ${listOf(branch).every(isExclusion) ? '' : 'the branch '}${codes(branch, 'any branch')}`,
    bare && 'with no other operand',
    ...Object.entries(args).map(([name, value]) => `with ${code(name)} set to ${code(value)}`),
    text && `with ${added}text that matches ${code(text)}`,
    pattern.code && `with ${added}code that matches ${code(pattern.code)}`,
    title && `with a title that matches ${code(title)}`,
  ]
  return limits.flatMap((limit) => limit || [])
}

/** A list of commands or globs, with the globs that it excludes. */
function codes(values: OneOrMore<string>, any = 'any file'): string {
  const all = listOf(values)
  const excluded = all.filter(isExclusion).map((glob) => code(glob.slice(1)))
  const included = all.filter((value) => !isExclusion(value)).map((value) => (value === '**' ? any : code(value)))
  return (series(included) || any) + (excluded.length > 0 ? ` (but not ${series(excluded)})` : '')
}

/** "a, b or c". */
function series(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} or ${items.at(-1)}` : (items[0] ?? '')
}

function code(text: string): string {
  return `\`${text}\``
}
