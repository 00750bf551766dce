// The message that a command publishes: that of a commit, a tag, a pull request or an issue.

import type { RunAction } from './action.js'
import { hasOption, operandValues, optionValues } from './arguments.js'
import { known, UNKNOWN } from './expansion.js'
import type { Program } from './programs.js'

type Message = Pick<RunAction, 'text' | 'untitled'>

/** Gives the text of a file, or of the standard input for `-`, if the call shows it. */
type ReadFile = (path: string) => string | undefined

/** Undefined for a command that has no message. A message that the call does not show whole has no `text`. */
export function messageOf(program: Program, read: ReadFile): Message | undefined {
  const [subcommand, verb] = operandValues(program)
  const fromFiles = (...flags: string[]): string[] =>
    optionValues(program, ...flags).map((path) => read(path) ?? UNKNOWN)
  if (program.name === 'git' && (subcommand === 'commit' || hasOption(program, '--message'))) {
    const paragraphs = [...optionValues(program, '--message'), ...fromFiles('--file')]
    if (paragraphs.length === 0 || hasOption(program, '--fixup', '--squash')) return {}
    return { text: joined([...paragraphs, trailersOf(program)]) }
  }
  const publishes = /^(?:gh (?:pr|issue|release)|glab (?:mr|issue)) (?:create|new|edit|update|comment|review|merge)$/
  if (!publishes.test(`${program.name} ${subcommand} ${verb}`)) return undefined
  const [title] = optionValues(program, '--title', '--subject')
  const body = [
    ...optionValues(program, '--body', '--notes', '--description'),
    ...fromFiles('--body-file', '--notes-file'),
  ]
  if (title === undefined && body.length === 0) return {}
  return { text: joined([title ?? '', ...body]), untitled: title === undefined || undefined }
}

function trailersOf(git: Program): string {
  const trailers = optionValues(git, '--trailer').map((trailer) => trailer.replace(/^([\w-]+)[=:] */, '$1: '))
  return [...trailers, ...(hasOption(git, '--signoff') ? ['Signed-off-by: '] : [])].join('\n')
}

function joined(paragraphs: string[]): string | undefined {
  return known(paragraphs.filter(Boolean).join('\n\n'))
}
