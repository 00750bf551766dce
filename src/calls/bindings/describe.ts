// A binding as a sentence, so that a person can tell what accepting it will do.

import type { ActionPattern, Binding } from '../../events/bindings.js'
import { type ExpandedBinding, expandBinding, listOf } from './expand.js'

const PATH_SUBJECTS = {
  read: 'reading',
  change: 'changing',
  create: 'creating',
  delete: 'deleting',
  commit: 'committing',
}

/** Commands, paths and patterns stand in backticks. */
export function describeBinding(binding: Binding): string {
  const expanded = expandBinding(binding)
  const { atFinish, when, except, after, within, remind } = expanded
  const moment = atFinish ? 'the end of a turn' : anyOf(when)
  const clauses = [
    `${remind ? 'Shows its words once a session, at' : 'Holds'} ${moment}${expanded.adds ? ` without ${code(expanded.adds)}` : ''}`,
    within.length > 0 && `for work on ${codes(within)}`,
    after.length > 0 && `after ${anyOf(after)}`,
    except.length > 0 && `except ${anyOf(except)}`,
    condition(expanded),
  ]
  return `${clauses.filter(Boolean).join(', ')}.`
}

function condition({ instead, adds, asked, passed, done, after }: ExpandedBinding): string | undefined {
  if (instead && !adds) return `and offers ${code(instead)} in its place`
  if (asked) return "unless the user's latest message asks for it"
  if (passed.length > 0) {
    const since = after.length > 0 ? 'since then' : 'since code last changed'
    return `until ${passed.map(describePattern).join(' and ')} ${passed.length > 1 ? 'have' : 'has'} passed ${since}`
  }
  return done.length > 0 ? `unless the session has included ${done.map(describePattern).join(' and ')}` : undefined
}

function anyOf(patterns: readonly ActionPattern[]): string {
  return patterns.map(describePattern).join(' or ')
}

function describePattern(pattern: ActionPattern): string {
  const { run, tool, sql, bare, branch, args = {}, text, title } = pattern
  const subjects = [
    run && codes(run),
    ...Object.entries(PATH_SUBJECTS).map(([subject, verb]) => {
      const globs = pattern[subject as keyof typeof PATH_SUBJECTS]
      return globs && `${verb} ${codes(globs)}`
    }),
    tool && `the tool ${codes(tool)}`,
    sql && `the statement ${codes(sql)}`,
  ]
  const limits = [
    bare && 'with no operand',
    pattern.in && (String(pattern.in) === '.' ? 'at the top of the checkout' : `in ${codes(pattern.in)}`),
    branch && `for the branch ${codes(branch)}`,
    ...Object.entries(args).map(([name, value]) => `with ${code(`${name}=${value}`)}`),
    text && `with text that matches ${code(text)}`,
    pattern.code && `with code that matches ${code(pattern.code)}`,
    title && `with a title that matches ${code(title)}`,
  ]
  return [subjects.filter(Boolean).join(' or '), ...limits].filter(Boolean).join(' ')
}

/** A list of commands or globs, with the globs that it excludes. */
function codes(values: string | readonly string[]): string {
  const all = listOf(values as string | string[])
  const excluded = all.filter((value) => value.startsWith('!')).map((glob) => code(glob.slice(1)))
  const included = all
    .filter((value) => !value.startsWith('!'))
    .map((value) => (value === '**' ? 'any file' : code(value)))
  return (included.join(' or ') || 'any other') + (excluded.length > 0 ? ` (but not ${excluded.join(' or ')})` : '')
}

function code(text: string): string {
  return `\`${text}\``
}
