// The commands that another command starts, with arguments of its own making.

import { inlineScript } from '../shell/unwrap.js'
import { operandValues, optionValues } from './arguments.js'
import { MAX_WORDS, UNKNOWN } from './expansion.js'
import type { Program } from './programs.js'

interface Starter {
  programs: Program[]
  words: string[]
  input?: string
}

const EXEC = /^-(?:exec|execdir|ok)$/
const FIND_TEST = /^[-!(]/
/** With an alternative or a negation, what is found need not have the name that is tested. */
const FIND_LOGIC = /^(?:-o|-or|-not|!|-prune)$/
/** Of the commands of one `find`, and of the items that `xargs` is given. */
const MAX_ITEMS = 32

/** Each is a list of words, or a script. */
export function startedCommands({ programs, words, input }: Starter): (string | string[])[] {
  const program = programs.at(-1)
  if (!program) return []
  const wordsFrom = ({ path }: Program): string[] => words.slice(words.indexOf(path))
  const args = wordsFrom(program).slice(1)
  const at = programs.findIndex(({ name }) => name === 'xargs')
  const [xargs, started] = [programs[at], programs[at + 1]]
  if (xargs && started) {
    // A runner stays, since `uv run ruff` may be what a rule advises in place of `ruff`.
    const first = inlineScript(wordsFrom(program)) === undefined ? started : program
    return [opened(withItems(wordsFrom(first), xargs, input))]
  }
  switch (program.name) {
    case 'find':
      return foundCommands(args).map(opened)
    case 'eval':
      return [args.join(' ')]
    case 'cmd':
    case 'pwsh':
    case 'powershell': {
      const flag = args.findIndex((word) => /^(?:\/\/?c|-c(?:ommand)?)$/i.test(word))
      return flag < 0 ? [] : [args.slice(flag + 1).join(' ')]
    }
    default:
      return /^(?:ba|z)?sh$/.test(program.name) && operandValues(program).length === 0 && input ? [input] : []
  }
}

/** Globs for all that `find` may print, from its folders and its test of the name. */
export function foundPaths(args: string[]): string[] {
  if (args.some((word) => FIND_LOGIC.test(word))) return [UNKNOWN]
  const firstTest = args.findIndex((word) => FIND_TEST.test(word))
  const folders = firstTest < 0 ? args : args.slice(0, firstTest)
  const name = args.includes('-name') ? args[args.indexOf('-name') + 1] : UNKNOWN
  return (folders.length > 0 ? folders : ['.']).slice(0, MAX_ITEMS).map((folder) => `${folder}/${name}`)
}

function foundCommands(args: string[]): string[][] {
  const found = foundPaths(args)
  const starts = args.flatMap((word, at) => (EXEC.test(word) ? at + 1 : [])).slice(0, MAX_ITEMS)
  return starts.map((start) => {
    const end = args.findIndex((word, at) => at > start && (word === ';' || word === '+'))
    const command = args.slice(start, end < 0 ? undefined : end)
    return command.flatMap((word) => (word === '{}' ? found : word.replaceAll('{}', UNKNOWN)))
  })
}

function withItems(words: string[], xargs: Program, input: string | undefined): string[] {
  const items = input?.trim().split(/\s+/, MAX_ITEMS) ?? [UNKNOWN]
  const [mark] = optionValues(xargs, '-I')
  if (!mark) return [...words, ...items]
  return words.flatMap((word) => (word === mark ? items : word.replaceAll(mark, UNKNOWN)))
}

function opened(words: string[]): string | string[] {
  return inlineScript(words) ?? words.slice(0, MAX_WORDS)
}
