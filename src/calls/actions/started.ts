// The commands that another command starts, with arguments of its own making.

import { inlineScript } from '../shell/unwrap.js'
import { operandValues, optionValues } from './arguments.js'
import { UNKNOWN } from './expansion.js'
import type { Program } from './programs.js'

const EXEC = /^-(?:exec|execdir|ok)$/
const FIND_TEST = /^[-!(]/

/** Each is a list of words, or a script. `input` is what the command is given, if that is known. */
export function startedCommands(
  programs: Program[],
  words: string[],
  input: string | undefined,
): (string | string[])[] {
  const program = programs.at(-1)
  const xargs = programs.find(({ name }) => name === 'xargs')
  if (!program) return []
  const own = words.slice(words.lastIndexOf(program.path))
  if (xargs && xargs !== program) return [opened(withItems(own, xargs, input))]
  if (program.name === 'find') return foundCommands(words.slice(words.indexOf(program.path) + 1)).map(opened)
  if (program.name === 'eval') return [operandValues(program).join(' ')]
  return /^(?:ba|z)?sh$/.test(program.name) && program.operands.length === 0 && input ? [input] : []
}

/** A glob for all that `find` may print, from its first folder and its test of the name. */
export function foundPaths(args: string[]): string[] {
  const firstTest = args.findIndex((word) => FIND_TEST.test(word))
  const folders = firstTest < 0 ? args : args.slice(0, firstTest)
  // With an alternative or a negation, what is found need not have the name, and part of the folder may be left out.
  if (args.some((word) => /^(?:-o|-or|-not|!|-prune)$/.test(word))) return [UNKNOWN]
  const test = args.indexOf('-name')
  const name = test < 0 ? '*' : (args[test + 1] ?? '*')
  return (folders.length > 0 ? folders : ['.']).map((folder) => `${folder}/${name}`)
}

function foundCommands(args: string[]): string[][] {
  const found = foundPaths(args)
  const executed = args.flatMap((word, at) => {
    if (!EXEC.test(word)) return []
    const end = args.findIndex((later, index) => index > at && (later === ';' || later === '+'))
    const command = args.slice(at + 1, end < 0 ? undefined : end)
    return [command.flatMap((each) => (each === '{}' ? found : each.replaceAll('{}', UNKNOWN)))]
  })
  return args.includes('-delete') ? [...executed, ['unlink', ...found]] : executed
}

function withItems(words: string[], xargs: Program, input: string | undefined): string[] {
  const items = input?.split(/\s+/).filter(Boolean) ?? [UNKNOWN]
  const [mark] = optionValues(xargs, '-I')
  if (!mark) return [...words, ...items]
  return words.flatMap((word) => (word === mark ? items : word.replaceAll(mark, '$_')))
}

function opened(words: string[]): string | string[] {
  return inlineScript(words) ?? words
}
