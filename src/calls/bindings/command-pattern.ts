// Reads a command as a rule writes it. That is not quite shell: `<file>` is a placeholder, and no redirection.

import { memoized } from '../../events/memo.js'
import { type Command, readCommand } from '../actions/programs.js'
import type { Operator } from '../shell/script.js'

/** One command of a pattern, which may join several. */
export interface CommandPattern extends Command {
  /** What joins it to the one before. */
  operator?: Operator
  /** In the form that actions have them: `2> nul`. */
  redirects: string[]
}

const PLACEHOLDER = /<[A-Za-z][\w .|/:-]{0,40}(?<! )>|\{\{?[A-Za-z_][\w -]{0,40}\}\}?|(?<![\w./])(?:\.\.\.|…)(?![\w/])/g
/** `[options]` in a line of usage. */
const OPTIONAL = /(?<!\S)\[[^\s[\]][^[\]]{0,60}\](?:\.\.\.)?(?!\S)/g
const TOKEN = /(&&|\|\||[|;\n]|&(?!>))|([\d&]?(?:>>|>&|>|<<<|<<|<))|((?:"[^"]*"|'[^']*'|\\.|[^\s|&;<>])+)/g
const QUOTED = /"([^"]*)"|'([^']*)'|\\([\s"'$;|&])/g

export const parseCommandPattern = memoized((pattern): readonly CommandPattern[] => {
  const text = pattern
    .replaceAll('\\\n', ' ')
    .replace(/(?<!\S)# .*/g, '')
    .replace(OPTIONAL, '')
    .replace(PLACEHOLDER, '*')
  let current = { words: [] as string[], redirects: [] as string[], operator: undefined as Operator | undefined }
  const commands = [current]
  let awaitsTarget = false
  for (const [, operator, redirect, written = ''] of text.trim().matchAll(TOKEN)) {
    const word = written.replace(QUOTED, (_, double, single, escaped) => double ?? single ?? escaped)
    if (operator) {
      current = { words: [], redirects: [], operator: operator === '\n' ? ';' : (operator as Operator) }
      commands.push(current)
    } else if (redirect) current.redirects.push(redirect.replace(/^1/, ''))
    else if (awaitsTarget) current.redirects.push(`${current.redirects.pop()} ${word}`)
    else current.words.push(word)
    awaitsTarget = redirect !== undefined
  }
  return commands.map(({ words, ...rest }) => ({ ...readCommand(words), ...rest }))
})

/** It stands for any command at all. */
export function isAnyCommand({ programs: [program] }: CommandPattern): boolean {
  return program === undefined || program.name === '*'
}
