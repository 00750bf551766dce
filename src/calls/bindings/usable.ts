// Refuses a binding that can never match, or whose condition can never be met. Its writer would otherwise believe that
// a rule is enforced.

import {
  type ActionPattern,
  type Binding,
  FINISH,
  PATH_SUBJECTS,
  type ShortBinding,
  SUBJECTS,
  TEXT_LIMITS,
} from '../../events/bindings.js'
import { commandCovers, isSameCommand } from './command.js'
import { parseCommandPattern } from './command-pattern.js'
import { type ExpandedBinding, expandBinding, listOf, withFlag } from './expand.js'
import { type Place, shown } from './fields.js'
import { matchesText, regexProblem } from './text.js'

type Subject = (typeof SUBJECTS)[number]

/** The subjects whose actions have what a limit looks at. */
const SUBJECTS_OF_LIMIT: [limit: keyof ActionPattern, subjects: Subject[]][] = [
  ['bare', ['run']],
  ['args', ['tool']],
  ['title', ['run', 'tool']],
  ['text', ['change', 'create', 'run', 'tool', 'sql']],
  ['code', ['change', 'create', 'run', 'tool', 'sql']],
]

const QUOTED = /"[^"]*"|'[^']*'|\\./g
const OPENS_SENTENCE = /^(?:run|use|never|always|avoid|please|any|the|do not) /i
/** Such a word stands between two others, and is no flag's value. */
const JOINS_SENTENCE = /(?:^| )[^-\s]\S* (?:the|your|before|after|without|unless|must|should|instead) \S/
const REGEX_SYNTAX = /^\^|\$$|\\[.dws]|\.\*\\|\(.*\|.*\)/
/** They have no character in common, so an expression that is found in all of them says nothing. */
const UNLIKE_TEXTS = [' ', 'a', 'Z', '0', '#', 'é']

export async function requireUsable(binding: Binding, at: Place): Promise<void> {
  if (binding.type !== 'check') return requireUsableShort(binding, at)
  const expanded = expandBinding(binding)
  for (const field of ['when', 'except', 'after', 'passed', 'done'] as const)
    for (const pattern of expanded[field]) await requireUsablePattern(pattern, field, at.in(field))
  if (binding.within) requireGlobs(expanded.within, at.in('within'))
  if (binding.instead) requireCommand(binding.instead, at.in('instead'))
  requireConsistent(expanded, at)
}

/** `a && b before c` is one order for each of `a` and `b`, since a session's steps are matched one by one. */
export function splitOrder(binding: Binding): Binding[] {
  if (binding.type !== 'order') return [binding]
  const firsts = binding.first.split('&&').map((each) => each.trim())
  if (firsts.length !== parseCommandPattern(binding.first).length) return [binding]
  const steps = firsts.filter((first) => !first.startsWith('cd '))
  return steps.length === 0 ? [binding] : steps.map((first) => ({ ...binding, first }))
}

function requireUsableShort(binding: ShortBinding, at: Place): void {
  if (binding.type === 'order') {
    requireCommand(binding.before, at.in('before'))
    for (const { first } of splitOrder(binding) as (typeof binding)[]) {
      requireOneCommand(first, at.in('first'), 'Write one binding for each.')
      if (isSameCommand(first, binding.before)) at.refuse('`first` and `before` are the same command.')
    }
  } else if (binding.type === 'require') {
    requireOneCommand(binding.command, at.in('command'), 'Name the one that needs the flag.')
    if (isSameCommand(withFlag(binding.command, binding.flag), binding.command))
      at.refuse('`command` has the flag already, so nothing would be held. Write the command without it.')
  } else {
    requireCommand(binding.command, at.in('command'))
    if (binding.instead === binding.command) at.refuse('`instead` is the very command that is forbidden.')
  }
}

async function requireUsablePattern(pattern: ActionPattern, field: string, at: Place): Promise<void> {
  const subjects = subjectsOf(pattern)
  const isPast = field !== 'when' && field !== 'except'
  if (subjects.length === 0 && field !== 'except')
    at.refuse(`it names nothing that an agent does. Add one of: ${SUBJECTS.join(', ')}. Any file is change = "**".`)

  for (const command of listOf(pattern.run)) {
    if (command === FINISH) at.refuse('"finish" is no command. It stands alone, in a binding with when = "finish".')
    if (!isPast) requireCommand(command, at)
    else requireOneCommand(command, at, 'List them: ["a", "b"].')
  }
  for (const name of [...PATH_SUBJECTS, 'in', 'branch'] as const)
    if (name in pattern) requireGlobs(listOf(pattern[name]), at.in(name))
  for (const statement of listOf(pattern.sql))
    if (!/^[a-z]+(?:\s|$)/i.test(statement))
      at.in('sql').refuse(`${shown(statement)} does not open a statement. Write one such as "DELETE FROM accounts".`)

  for (const [limit, fitting] of SUBJECTS_OF_LIMIT)
    if (limit in pattern && subjects.length > 0 && !subjects.some((subject) => fitting.includes(subject)))
      at.refuse(`\`${limit}\` never matches with \`${subjects[0]}\`. It goes with: ${fitting.join(', ')}.`)
  for (const limit of TEXT_LIMITS) {
    const regex = pattern[limit]
    if (regex === undefined) continue
    if (isPast) at.refuse(`\`${limit}\` works only in \`when\` and \`except\`, since earlier calls' text is not kept.`)
    await requireRegex(regex, at.in(limit))
  }
}

function requireConsistent(binding: ExpandedBinding, at: Place): void {
  const { atFinish, when, except, after, passed, done, remind, instead } = binding
  const steps = [...passed, ...done]
  if (atFinish && steps.length === 0 && !remind)
    at.refuse('the end of a turn cannot be forbidden. With "finish", give `passed`, `done` or `remind`.')
  if (atFinish && after.length > 0 && after.every((each) => String(subjectsOf(each)) === 'read'))
    at.refuse('reading does not bring up the end of a turn. With "finish", `after` needs a change or a command.')
  if (when.length > 0 && when.every((each) => except.some((wider) => covers(wider, each))))
    at.refuse('`except` covers all of `when`, so the rule would never come up. Make `except` the narrower one.')
  const idle = except.find((each) => !atFinish && !when.some((other) => sharesKind(each, other)))
  if (idle)
    at.refuse(
      `an exception on \`${subjectsOf(idle)[0]}\` never spares a \`when\` on \`${subjectsOf(when[0] ?? {})[0]}\`. Give it the same subject, or limits alone. To allow \`rm\` of a protected path, write except = { delete = "**" }.`,
    )
  if (steps.some((step) => when.some((each) => covers(step, each) && covers(each, step))))
    at.refuse('a step is the same as `when`, so it would wait for itself. `when` is what the step must come before.')
  if (instead && JSON.stringify(when) === JSON.stringify([{ run: instead }]))
    at.refuse('`instead` is the same as `when`. Put the wrong command in `when`, and the right one in `instead`.')
}

function subjectsOf(pattern: ActionPattern): Subject[] {
  return SUBJECTS.filter((subject) => subject in pattern)
}

/** Whether one action can match the subjects of both. `rm a` is two actions: a command, and a deletion. */
function sharesKind(exception: ActionPattern, when: ActionPattern): boolean {
  const kindsOf = (pattern: ActionPattern): string[] =>
    subjectsOf(pattern).flatMap((subject) => (subject === 'change' ? [subject, 'create', 'delete'] : subject))
  const kinds = kindsOf(exception)
  return kinds.length === 0 || kinds.some((kind) => kindsOf(when).includes(kind))
}

/** Whether `wide` surely matches all that `narrow` does. */
function covers(wide: ActionPattern, narrow: ActionPattern): boolean {
  const isSubject = (field: string): boolean => SUBJECTS.some((subject) => subject === field)
  const limits = (Object.keys(wide) as (keyof ActionPattern)[]).filter((field) => !isSubject(field))
  if (limits.some((limit) => JSON.stringify(wide[limit]) !== JSON.stringify(narrow[limit]))) return false
  if (!Object.keys(wide).some(isSubject)) return true
  return SUBJECTS.every((subject) => {
    const wider = listOf(wide[subject])
    const includes = (one: string, other: string): boolean =>
      one === other || (subject === 'run' ? !wide.bare && commandCovers(one, other) : one === '**')
    if (wider.some((each) => each.startsWith('!'))) return String(wider) === String(narrow[subject])
    return listOf(narrow[subject]).every((each) => wider.some((one) => includes(one, each)))
  })
}

function requireOneCommand(command: string, at: Place, advice: string): void {
  requireCommand(command, at)
  const steps = parseCommandPattern(command).filter(
    ({ operator, programs }) => operator !== '|' && programs[0]?.name !== 'cd',
  )
  if (steps.length > 1) at.refuse(`${shown(command)} is several commands, where one is meant. ${advice}`)
}

function requireCommand(command: string, at: Place): void {
  const refuse = (problem: string): never => at.refuse(`${shown(command)} ${problem}`)
  if (command.includes('`')) refuse('has backticks. Write the command alone, as it is typed.')
  const syntax = command.replace(QUOTED, 'x')
  if (/["'()]|^[#|&;]|(?:&&|\|)$/.test(syntax))
    refuse('does not parse as a command. Write it as it is typed, with its quotes closed and no brackets.')
  if (OPENS_SENTENCE.test(syntax) || JOINS_SENTENCE.test(syntax))
    refuse('reads as a sentence. Write the command alone, such as "git commit".')
  if (syntax.startsWith('-')) refuse('has no program. Write the one that takes it, or * for any.')
}

function requireGlobs(globs: readonly string[], at: Place): void {
  for (const glob of globs) {
    const refuse = (problem: string): never => at.refuse(`${shown(glob)} ${problem}`)
    if (REGEX_SYNTAX.test(glob)) refuse('is a regular expression. Write a glob, such as "src/**/*.{js,ts}".')
    if (/\\\w/.test(glob)) refuse('has a backslash. Separate folders with /.')
    if (glob.split('{').length !== glob.split('}').length) refuse('has a brace that is not closed.')
    if (/, /.test(glob)) refuse('has a space after a comma. Write several globs as a list: ["a", "b"].')
    if (/<\w+>/.test(glob)) refuse('has a placeholder. Write * in its place.')
    if (glob === '!') refuse('excludes nothing. Put a glob after the mark.')
  }
}

async function requireRegex(regex: string, at: Place): Promise<void> {
  const problem = await regexProblem(regex)
  if (problem) at.refuse(`${shown(regex)} is not a usable regular expression: ${problem}.`)
  const isFoundIn = (text: string): Promise<boolean | undefined> =>
    matchesText({ kind: 'tool', name: '', step: 0, text }, 'text', regex)
  if ((await Promise.all(UNLIKE_TEXTS.map(isFoundIn))).every(Boolean))
    at.refuse(
      `${shown(regex)} matches any text. Leave the limit out, or escape a mark such as . | or * that is meant as it is.`,
    )
}
