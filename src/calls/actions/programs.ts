// The programs that one command runs. `sudo uv run python -m pytest -x` runs four, each with its own arguments.

import { posix } from 'node:path'
import { INTERPRETER } from '../shell/programs.js'
import { ASSIGNMENT, WRAPPERS, type Wrapper, wrapperWords } from '../shell/unwrap.js'
import { type Arguments, readArguments } from './arguments.js'
import { flagsOf } from './flags.js'

export interface Program extends Arguments {
  /** As written, with its folder. */
  path: string
  /** Its file name. */
  name: string
  /** Its arguments as written, without those of a program that it runs. */
  args: readonly string[]
  /** It is an interpreter, and the next program is its script. */
  interprets?: boolean
}

export interface Command {
  /** Variables that are set for it, as `NAME=value`. */
  env: string[]
  /** From the outermost. */
  programs: Program[]
}

/** How many of the arguments are the program's own. The rest are a command that this runs. */
interface Split {
  own: number
  interprets?: boolean
}

export const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/

const MAX_PROGRAMS = 8
const UV_RUN_VALUED = [
  ...(WRAPPERS.get('uv run')?.valued ?? []),
  '--directory',
  '--with-requirements',
  '--only-group',
  '--no-group',
  '--index',
  '--index-url',
]
/** More than the failure learner takes off, since a rule about a command holds behind any of them. */
const ALL_WRAPPERS = new Map<string, Wrapper>([
  ...WRAPPERS,
  ...[
    'doas',
    'cross-env',
    'corepack',
    'caffeinate',
    'xvfb-run',
    'setsid',
    'winpty',
    'go tool',
    'rtk',
    'asdf exec',
    'pyenv exec',
    'rbenv exec',
  ].map((name): [string, Wrapper] => [name, {}]),
  ['uv run', { valued: UV_RUN_VALUED }],
  ['pixi run', { valued: ['-e', '--environment'] }],
  ['fnm exec', { valued: ['--using'] }],
  ['nvm exec', { skips: 1 }],
  ['volta run', { valued: ['--node', '--npm', '--pnpm', '--yarn'] }],
  ['coverage run', { valued: ['--source', '--rcfile', '--omit', '--include'] }],
  ['watch', { valued: ['-n'] }],
  ['direnv exec', { skips: 1 }],
  ['devbox run', { dashes: true }],
  ['dotenvx run', { dashes: true }],
  ['xargs', { valued: ['-I', '-n', '-P', '-d', '-L', '-a', '-s', '-E'] }],
])
/** Other names of subcommands: the programs that have one, the other name, and the usual one. */
const ALIASES: [programs: RegExp, alias: string, name: string][] = [
  [PACKAGE_MANAGER, 'i', 'install'],
  [PACKAGE_MANAGER, 'rm', 'remove'],
  [PACKAGE_MANAGER, 'uninstall', 'remove'],
  [/^npm$/, 'add', 'install'],
  [/^(?:npm|pnpm|composer)$/, 'run-script', 'run'],
  [/^(?:npm|pnpm|cargo)$/, 't', 'test'],
  [/^cargo$/, 'b', 'build'],
  [/^cargo$/, 'c', 'check'],
  [/^(?:cargo|mise)$/, 'r', 'run'],
]
/** They take `NAME=value` after the program as they do before it. */
const TAKES_VARIABLES = /^(?:g?make|just|task|rake)$/
const SCRIPT_FILE = /\.[cm]?[jt]sx?$/
export const SHELL = /^(?:ba|z|da)?sh$/
/** With one of these flags an interpreter runs no script. */
const NO_SCRIPT = { shell: /^-[a-z]*[cns]/, other: /^(?:-|-[a-z0]*[ceEpi](?:\..*)?|--eval|--print|--test|--check)$/ }
const INTERPRETER_VALUED = /^-(?:[WXrI]|[a-z]*o)$|^--(?:require|import|loader)$/

export function readCommand(words: readonly string[]): Command {
  const command: Command = { env: [], programs: [] }
  let rest = words
  while (rest.length > 0 && command.programs.length < MAX_PROGRAMS) {
    const start = rest.findIndex((word) => !ASSIGNMENT.test(word))
    command.env = command.env.concat(start < 0 ? rest : rest.slice(0, start))
    if (start < 0) break
    const [path = '', ...args] = rest.slice(start)
    const name = programName(path)
    const { own, interprets } = split(name, args) ?? { own: args.length }
    const takesVariables = own < args.length || TAKES_VARIABLES.test(name)
    const isVariable = (word: string): boolean => takesVariables && ASSIGNMENT.test(word)
    const ownArgs = args.slice(0, own)
    command.env = command.env.concat(ownArgs.filter(isVariable))
    command.programs.push({
      ...readProgram(
        path,
        ownArgs.filter((word) => !isVariable(word)),
      ),
      interprets,
    })
    rest = args.slice(own)
  }
  return command
}

function readProgram(path: string, args: readonly string[]): Program {
  const name = programName(path)
  // A toolchain stands before the subcommand, as a flag would.
  const words = args.map((word, at) => (at === 0 && name === 'cargo' ? word.replace(/^\+/, '--toolchain=') : word))
  const { options, operands } = readArguments(name, words)
  if (name === 'yarn' && operands[0]?.value === 'workspace' && operands.length > 2)
    options.push({ name: '--workspace', value: operands.splice(0, 2)[1]?.value })
  const [first] = operands
  const alias = ALIASES.find(([programs, alias]) => alias === first?.value && programs.test(name))
  if (first && alias) first.value = alias[2]
  return { path, name, args, options, operands }
}

/** `python3.12` is a `python`, and `pip3` a `pip`. */
export function withoutVersion(name: string): string {
  return name.replace(/^(python|pip)[\d.]+$/, '$1')
}

/** Without the extension that Windows allows, or the version that `npx` and `uvx` do. */
function programName(path: string): string {
  return posix.basename(path.replaceAll('\\', '/')).replace(/\.(?:exe|cmd)$|(?<=.)(?:@|==).*/i, '')
}

function split(name: string, args: string[]): Split | undefined {
  if (INTERPRETER.test(name) || name === 'py') return splitInterpreter(name, args)
  // Flags may stand before the verb, as in `pnpm --filter web exec tsc`.
  const verb = ALL_WRAPPERS.has(name) ? 0 : verbIndex(name, args)
  const wrapped = wrapperWords([name, ...args.slice(verb)], ALL_WRAPPERS)
  if (wrapped) return { own: verb + wrapped.words.length - 1 }
  if (name !== 'bun' && name !== 'deno') return undefined
  const script = args[verb] === 'run' ? verb + 1 + verbIndex(name, args.slice(verb + 1)) : verb
  return SCRIPT_FILE.test(args[script] ?? '') ? { own: script, interprets: true } : undefined
}

function splitInterpreter(name: string, args: string[]): Split | undefined {
  const noScript = SHELL.test(name) ? NO_SCRIPT.shell : NO_SCRIPT.other
  for (let at = 0, word = args[0]; word !== undefined; word = args[++at]) {
    if (word === '-m') return { own: at + 1 }
    if (noScript.test(word)) return undefined
    if (!word.startsWith('-')) return { own: at, interprets: true }
    if (INTERPRETER_VALUED.test(word)) at++
  }
  return undefined
}

/** The index of the first argument that is neither a flag nor a flag's value. */
function verbIndex(name: string, args: string[]): number {
  let at = name === 'yarn' && args[0] === 'workspace' ? 2 : 0
  while (args[at]?.startsWith('-')) at += flagsOf(name).get(args[at] ?? '')?.takes === 'value' ? 2 : 1
  return at
}
