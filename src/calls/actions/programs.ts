// The programs that one command runs. `sudo uv run python -m pytest -x` runs four, each with its own arguments.

import { posix } from 'node:path'
import { INTERPRETER, TASK_RUNNERS } from '../shell/programs.js'
import { ASSIGNMENT, wrapperWords } from '../shell/unwrap.js'
import { type Arguments, hasOption, readArguments } from './arguments.js'

export interface Program extends Arguments {
  /** As written, with its folder. */
  path: string
  /** Its file name. */
  name: string
  /** It is an interpreter, and the next program is its script. */
  interprets?: boolean
  /** It is an interpreter's script. */
  isScript?: boolean
}

export interface Command {
  /** Variables that are set for it, as `NAME=value`. */
  env: string[]
  /** From the outermost. */
  programs: Program[]
}

export const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/

const MAX_PROGRAMS = 8
const ALIASES = new Map([
  ['i', 'install'],
  ['t', 'test'],
  ['run-script', 'run'],
  ['rm', 'remove'],
  ['uninstall', 'remove'],
])
/** Commands of a package manager itself, which no script replaces: `bun test` is not `bun run test`. */
const BUILT_IN =
  /^(?:(?:npm|pnpm|bun|yarn) (?:install|ci|add|remove|update|upgrade|publish|pack|version|audit|link|exec|dlx|init|create)|bun (?:test|build|x)|pnpm deploy)$/
/** Runners that take a task's name with or without `run`. */
const OPTIONAL_RUN = /^(?:npm|pnpm|yarn|bun|turbo|mise|composer|nx)$/
/** They take `NAME=value` after the program as they do before it. */
const TAKES_VARIABLES = /^(?:g?make|just|task|rake)$/
const SCRIPT_FILE = /\.[cm]?[jt]sx?$/
const INTERPRETER_VALUED = /^-[WXrI]$|^--(?:require|import|loader)$/

export function readCommand(words: readonly string[]): Command {
  const command: Command = { env: [], programs: [] }
  let rest = words
  while (rest.length > 0 && command.programs.length < MAX_PROGRAMS) {
    const start = rest.findIndex((word) => !ASSIGNMENT.test(word))
    command.env.push(...(start < 0 ? rest : rest.slice(0, start)))
    if (start < 0) break
    rest = rest.slice(start)
    const { own, interprets } = ownWords(rest)
    const program = readProgram(rest.slice(0, own), command.env, own < rest.length)
    command.programs.push({ ...program, interprets, isScript: command.programs.at(-1)?.interprets })
    rest = rest.slice(own)
  }
  return command
}

/** A program's file name, which on Windows may be written with its extension. */
export function programName(path: string): string {
  return posix.basename(path.replaceAll('\\', '/')).replace(/\.(?:exe|cmd)$/i, '')
}

/** `python3.12` is a `python`, and `pip3` a `pip`. */
export function withoutVersion(name: string): string {
  return name.replace(/^(python|pip)[\d.]+$/, '$1')
}

/** How many of the words are the first program's own. The rest are a command that it runs. */
function ownWords([path = '', ...args]: readonly string[]): { own: number; interprets?: boolean } {
  const name = programName(path)
  const wrapped = wrapperWords([name, ...args])?.words.length
  if (wrapped) return { own: wrapped }
  const all = { own: args.length + 1 }
  if (name === 'xargs') return { own: 1 + firstOperand(name, args) }
  if (INTERPRETER.test(name) || name === 'py') return interpreterWords(args) ?? all
  if (name !== 'deno' && !PACKAGE_MANAGER.test(name)) return all
  // As in `pnpm --filter web exec tsc`, `yarn workspace web exec tsc` and `bun run tool.ts`.
  const first = firstOperand(name, args)
  const verb = args[first] === 'workspace' ? first + 2 : first
  const hasVerb = /^(?:exec|dlx|run)$/.test(args[verb] ?? '')
  const inner = hasVerb ? verb + 1 + firstOperand('', args.slice(verb + 1)) : verb
  if (hasVerb && args[verb] !== 'run') return { own: 1 + inner }
  return /^(?:bun|deno)$/.test(name) && SCRIPT_FILE.test(args[inner] ?? '') ? { own: 1 + inner, interprets: true } : all
}

function interpreterWords(args: string[]): { own: number; interprets?: boolean } | undefined {
  for (let at = 0, word = args[0]; word !== undefined; word = args[++at]) {
    if (word === '-m') return { own: at + 2 }
    if (/^(?:-|-[a-z]*[ceEpi](?:\..*)?|--eval|--print|--test|--check|-n)$/.test(word)) return undefined
    if (!word.startsWith('-')) return { own: at + 1, interprets: true }
    if (INTERPRETER_VALUED.test(word)) at++
  }
  return undefined
}

/** The index of the first argument that is neither a flag nor a flag's value. */
function firstOperand(name: string, args: string[]): number {
  const index = args.findIndex(
    (word, at) =>
      !word.startsWith('-') &&
      readArguments(name, args.slice(Math.max(0, at - 1), at + 1)).operands.at(-1)?.value === word,
  )
  return index < 0 ? args.length : index
}

/** Variables among its arguments are added to `env`. */
function readProgram([path = '', ...args]: readonly string[], env: string[], isWrapper: boolean): Program {
  const name = programName(path)
  const isVariable = (word: string): boolean => (isWrapper || TAKES_VARIABLES.test(name)) && ASSIGNMENT.test(word)
  env.push(...args.filter(isVariable))
  const words = args
    .filter((word) => !isVariable(word))
    // A toolchain stands before the subcommand, as a flag would.
    .map((word, at) => (at === 0 && name === 'cargo' ? word.replace(/^\+/, '--toolchain=') : word))
  const program: Program = { path, name, ...readArguments(name, words) }
  if (TASK_RUNNERS.has(name)) nameTask(program)
  if (name === 'git') addImpliedFlags(program)
  return program
}

/** Makes `pnpm run lint` into `pnpm lint`, and `npm i` into `npm install`. */
function nameTask({ name, operands, options }: Program): void {
  if (name === 'yarn' && operands[0]?.value === 'workspace' && operands.length > 2)
    options.push({ name: '--workspace', value: operands.splice(0, 2)[1]?.value })
  const [first, second] = operands
  if (!first) return
  if (PACKAGE_MANAGER.test(name)) first.value = ALIASES.get(first.value) ?? first.value
  const isImplied = second && !second.value.includes('*') && !BUILT_IN.test(`${name} ${second.value}`)
  if (first.value !== 'run' || !isImplied || !OPTIONAL_RUN.test(name)) return
  operands.shift()
  options.push({ name: 'run' })
}

/** Git has other ways to say some flags. */
function addImpliedFlags(git: Program): void {
  const [subcommand, ...rest] = git.operands.map(({ value }) => value)
  const implied: [boolean, string[]][] = [
    [subcommand === 'push' && rest.some((refspec) => refspec.startsWith('+')), ['--force']],
    [subcommand === 'push' && rest.some((refspec) => /^:./.test(refspec)), ['--delete']],
    [subcommand === 'branch' && hasOption(git, '-D'), ['--delete', '--force']],
    [subcommand === 'branch' && hasOption(git, '--delete') && hasOption(git, '--force'), ['-D']],
  ]
  for (const [applies, names] of implied) if (applies) git.options.push(...names.map((name) => ({ name })))
}

/** The tool that a package manager runs if the project has no script of that name, as in `pnpm tsc`. */
export function impliedProgram(program: Program): Program | undefined {
  const { name, operands, options } = program
  const [first, ...rest] = operands
  if (!first || !/^(?:pnpm|yarn|bun)$/.test(name) || BUILT_IN.test(`${name} ${first.value}`)) return undefined
  return { path: first.value, name: first.value, operands: rest, options: options.filter(({ name }) => name !== 'run') }
}
