// The message that a command publishes: that of a commit, a tag, a pull request or an issue.

import type { RunAction } from './action.js'
import { hasOption, operandValues, optionValues } from './arguments.js'
import { known, UNKNOWN } from './expansion.js'
import type { Program } from './programs.js'

type Message = Pick<RunAction, 'text' | 'only'>

/** Gives the text of a file, or of the standard input for `-`, if the call shows it. */
type ReadFile = (path: string) => string | undefined

/** Git fills in the committer. */
const SIGN_OFF = 'Signed-off-by: Name <name@example.com>'
const PUBLISHES = /^(?:gh (?:pr|issue|release)|glab (?:mr|issue)) (?:create|new|edit|update|comment|review|merge)$/

/** Undefined for a command that has no message. A message that the call does not show has no `text`. */
export function messageOf(program: Program, read: ReadFile): Message | undefined {
  const [subcommand, verb] = operandValues(program)
  const fromFiles = (...flags: string[]): string[] =>
    optionValues(program, ...flags).map((path) => read(path) ?? UNKNOWN)
  if (program.name === 'git' && (subcommand === 'commit' || hasOption(program, '--message'))) {
    const paragraphs = [...optionValues(program, '--message'), ...fromFiles('--file')]
    if (paragraphs.length === 0 || hasOption(program, '--fixup', '--squash')) return {}
    return shownPartOf(joined([...paragraphs, trailersOf(program)]))
  }
  if (!PUBLISHES.test(`${program.name} ${subcommand} ${verb}`)) return undefined
  const [title] = optionValues(program, '--title', '--subject')
  const bodies = [
    ...optionValues(program, '--body', '--notes', '--description'),
    ...fromFiles('--body-file', '--notes-file'),
  ]
  const body = bodies.length > 0 ? joined(bodies) : UNKNOWN
  return known(title) === undefined ? { text: known(body), only: 'body' } : shownPartOf(joined([title ?? '', body]))
}

function shownPartOf(message: string): Message {
  if (!message.includes(UNKNOWN)) return { text: message }
  return { text: known(message.trimStart().split('\n', 1)[0]), only: 'title' }
}

function trailersOf(git: Program): string {
  const trailers = optionValues(git, '--trailer').map((trailer) => trailer.replace(/^([\w-]+)[=:] */, '$1: '))
  return [...trailers, ...(hasOption(git, '--signoff') ? [SIGN_OFF] : [])].join('\n')
}

function joined(paragraphs: string[]): string {
  return paragraphs.filter(Boolean).join('\n\n')
}
