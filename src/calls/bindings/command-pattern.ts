// Reads a command as a rule writes it. That is not quite shell: `<file>` is a placeholder, and no redirection.

import { memoized } from '../../events/memo.js'
import type { RunAction } from '../actions/action.js'
import { type Command, readCommand } from '../actions/programs.js'
import type { Operator } from '../shell/script.js'

/** A command as an action has it. In its words, `*` is any text or no word at all, and `**` is any one word. */
type Written = Pick<RunAction, 'words' | 'operator' | 'background'> & { redirects: string[] }

/** One command of a pattern, which may join several. */
export type CommandPattern = Written & Command

const PLACEHOLDER = /<[^\s<>&(][^<>&\n]{0,40}(?<! )>|(?<![$@])\{\{?[A-Za-z_][\w -]{0,40}\}\}?/g
const ELLIPSIS = /(?<![\w./])(?:\.\.\.|…)(?![\w/])/g
/** `[options]` in a line of usage. */
const OPTIONAL = /(?<!\S)\[[^\s[\]][^[\]]{0,60}\](?:\.\.\.)?(?!\S)/g
const COMMENT = /(?<!\S)# .*/g
const TOKEN = /(&&|\|\||[|;\n]|&(?!>))|([\d&]?(?:>>|>&|>|<<<|<<|<))|((?:"[^"]*"|'[^']*'|\\.|[^\s|&;<>])+)/g
const QUOTED = /"([^"]*)"|'([^']*)'|\\([\s"'$;|&])/g

export const parseCommandPattern = memoized((pattern): readonly CommandPattern[] => {
  const text = pattern
    .replaceAll('\\\n', ' ')
    .replace(COMMENT, '')
    .replace(OPTIONAL, '')
    .replace(PLACEHOLDER, '**')
    .replace(ELLIPSIS, '*')
  return splitCommands(text.trim()).map((written) => {
    // A placeholder in first place, as in `<tool> --force`, stands for any program.
    const words = written.words.map((word, at) => (at === 0 && word === '**' ? '*' : word))
    return { ...written, ...readCommand(words) }
  })
})

/** It stands for any command at all. */
export function isAnyCommand({ programs: [program] }: CommandPattern): boolean {
  return program === undefined || program.name === '*'
}

function splitCommands(text: string): Written[] {
  let current: Written = { words: [], redirects: [] }
  const commands = [current]
  let awaitsTarget = false
  for (const { 1: operator, 2: redirect, 3: written = '', index } of text.matchAll(TOKEN)) {
    const word = written.replace(QUOTED, (_, double, single, escaped) => double ?? single ?? escaped)
    if (operator === '&' && index === text.length - 1) current.background = true
    else if (operator) {
      current = { words: [], redirects: [], operator: operator === '\n' ? ';' : (operator as Operator) }
      commands.push(current)
    } else if (redirect) current.redirects.push(redirect.replace(/^1/, ''))
    else if (awaitsTarget) current.redirects.push(`${current.redirects.pop()} ${word}`)
    else current.words.push(word)
    awaitsTarget = redirect !== undefined
  }
  return commands
}
