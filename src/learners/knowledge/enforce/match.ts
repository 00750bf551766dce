// Matches the commands of a shell call against the command patterns of bindings.

import { posix } from 'node:path'
import { type CommandLine, readCommandLine } from '../../../calls/shell/command-line.js'
import { TASK_RUNNERS } from '../../../calls/shell/programs.js'
import { quote } from '../../../calls/shell/quote.js'
import { invocationsOf } from '../../../calls/shell/unwrap.js'
import type { Binding } from '../../../events/bindings.js'

/** One command of a call: its words, and each program that it runs. `sudo npm ci` runs both `sudo` and `npm`. */
export interface ParsedCommand {
  words: readonly string[]
  programs: Program[]
}

interface Program extends CommandLine {
  /** The program as typed: `python`, where `program` is the module that it runs. */
  typed: string
}

const ASSIGNMENT = /^[A-Za-z_]\w*=/
/** Stands for any argument in a rule, as in `git push <remote>`. */
const PLACEHOLDER = /(?<!\S)(?:<[\w .-]{1,40}>|\.\.\.|…)(?!\S)/g

// Other spellings of the same command. A missing entry only misses a hold, but a wrong one would cause a false hold.

const PACKAGE_MANAGERS = /^(?:npm|pnpm|bun|yarn)$/
const SUBCOMMANDS = new Map([
  ['i', 'install'],
  ['t', 'test'],
])

const LONG_FLAGS: [command: RegExp, short: string, long: string][] = [
  [/^(?:git (?:push|clean|checkout|add|tag|branch|rm)$|(?:rm|npm|docker) )/, '-f', '--force'],
  [/^git commit$/, '-n', '--no-verify'],
  [/^git commit$/, '-a', '--all'],
  [/^git commit$/, '-s', '--signoff'],
  [/^git add$/, '-A', '--all'],
  [/^rm /, '-r', '--recursive'],
  [/^rm /, '-R', '--recursive'],
  [/^(?:npm|pnpm|bun) /, '-g', '--global'],
  [/^(?:npm|pnpm) /, '-D', '--save-dev'],
  [/^jest /, '-i', '--runInBand'],
  [/^pytest /, '-x', '--exitfirst'],
  [/^(?:kubectl|helm) /, '-n', '--namespace'],
  [/^(?:docker compose|docker-compose down)$/, '-v', '--volumes'],
]

/** Programs whose long flags have one dash, so that `-race` is not four short flags. */
const ONE_DASH = /^(?:find|go|java|javac|terraform|tofu|xcodebuild|gcc|g\+\+|clang|ffmpeg|openssl|mvn) /

/** Commands of a package manager itself, which no script replaces: `bun test` is not `bun run test`. */
const BUILT_IN =
  /^(?:(?:npm|pnpm|bun|yarn) (?:install|ci|add|remove|update|publish|pack|version|audit|link)|bun (?:test|build)|pnpm deploy)$/

/** The commands that a shell call's steps run. Requests for help or a version do nothing, and are left out. */
export function parseCommands(steps: readonly { words: readonly string[] }[]): ParsedCommand[] {
  return steps.map(({ words }) => parseCommand(words)).filter((command) => !isHelpRequest(command))
}

function parseCommand(words: readonly string[]): ParsedCommand {
  const [invocation] = invocationsOf(commandText(words))
  const inner = words.length - (invocation?.words.length ?? words.length)
  const wrappers = [...(invocation?.wrappers ?? []), invocation?.via?.split(' ')[0]]
  const starts = words.flatMap((word, at) => (at === inner || (at < inner && wrappers.includes(word)) ? [at] : []))
  return { words, programs: starts.map((start) => parseProgram(words.slice(start))) }
}

function parseProgram(words: readonly string[]): Program {
  return {
    ...readCommandLine(words.map((value) => ({ value, dynamic: false }))),
    typed: posix.basename(words[0] ?? ''),
  }
}

function isHelpRequest({ programs }: ParsedCommand): boolean {
  const { program = '', flags = [], subcommands = [], operands = [] } = programs.at(-1) ?? {}
  const isBare = subcommands.length + operands.length === 0
  const own = flags.filter(({ reader }) => reader !== 'next').map(({ name }) => canonicalQuery(program, name))
  return own.includes('--help') || (isBare && own.includes('--version'))
}

/** Whether a short flag asks for help or the version. To most programs `-v` means verbose, and `-h` may be a host. */
function canonicalQuery(program: string, flag: string): string {
  if (!PACKAGE_MANAGERS.test(program) && program !== 'git') return flag
  return flag === '-h' ? '--help' : flag === '-v' ? '--version' : flag
}

/** The commands that match a pattern. A pattern of several, such as `curl | sh`, needs all of them in the call. */
export function matchingCommands(pattern: string, commands: readonly ParsedCommand[]): ParsedCommand[] {
  const found = parsePattern(pattern).map((words) => commands.filter((command) => matches(words, command)))
  return found.every((each) => each.length > 0) ? (found[0] ?? []) : []
}

function parsePattern(pattern: string): string[][] {
  const script = pattern.replace(PLACEHOLDER, '').trim()
  const parsed = invocationsOf(script).map(({ written }) => written)
  return parsed.length > 0 ? parsed : [script.split(/\s+/)]
}

function matches(pattern: readonly string[], { words, programs }: ParsedCommand): boolean {
  const start = pattern.findIndex((word) => !ASSIGNMENT.test(word))
  if (start < 0 || !pattern.slice(0, start).every((setting) => words.includes(setting))) return false
  const wanted = parseProgram(pattern.slice(start))
  return programs.some(
    (actual) => isSameProgram(wanted, actual) && hasArguments(wanted, actual) && hasFlags(wanted, actual),
  )
}

function isSameProgram(wanted: Program, actual: Program): boolean {
  if (wanted.module) return wanted.module === actual.module && wanted.typed === actual.typed
  if (wanted.script && posix.normalize(wanted.script.value) !== posix.normalize(actual.script?.value ?? ''))
    return false
  return wanted.typed === actual.typed || wanted.typed === actual.module
}

/** Subcommands must come first and in order. Operands may be anywhere. */
function hasArguments(wanted: Program, actual: Program): boolean {
  const [needed, given] = [positionals(wanted), positionals(actual)]
  const leading = needed.length - wanted.operands.length
  const anywhere = [...given, ...actual.selectors, ...actual.flags.map(({ value }) => value)]
  return needed.every((word, at) => (at < leading ? given[at] === word : anywhere.includes(word)))
}

function positionals({ program, subcommands, operands }: Program): string[] {
  const words = [...subcommands, ...operands.map(({ value }) => posix.normalize(value).replace(/(?<=.)\/$/, ''))]
  // As in `git -c core.pager=cat push`.
  while (program === 'git' && words[0]?.includes('=')) words.shift()
  if (TASK_RUNNERS.has(program) && words[0] === 'run' && words[1] && !BUILT_IN.test(`${program} ${words[1]}`))
    words.shift()
  return words.map((word, at) => (at === 0 && PACKAGE_MANAGERS.test(program) && SUBCOMMANDS.get(word)) || word)
}

function hasFlags(wanted: Program, actual: Program): boolean {
  const command = `${actual.program} ${positionals(actual)[0]}`
  const given = actual.flags.flatMap(({ name, value }) =>
    canonicalFlags(command, name).map((each) => ({ each, value })),
  )
  return wanted.flags.every(({ name, value }) => {
    // A value that could also be an operand has already been checked by `hasArguments`.
    const isChecked = wanted.operands.some((each) => each.value === value) || wanted.subcommands.includes(value ?? '')
    return canonicalFlags(command, name).every((flag) =>
      given.some(({ each, value: found }) => each === flag && (isChecked || (value ?? found) === found)),
    )
  })
}

/** The flags that one word stands for: `-rf` of `rm` is `--recursive` and `--force`. */
function canonicalFlags(command: string, flag: string): string[] {
  const isJoined = /^-[a-zA-Z]{2,5}$/.test(flag) && !ONE_DASH.test(command)
  return (isJoined ? [...flag.slice(1)].map((letter) => `-${letter}`) : [flag]).map(
    (each) => LONG_FLAGS.find(([owner, short]) => short === each && owner.test(command))?.[2] ?? each,
  )
}

/** Whether running `command` is a case of `pattern`. */
export function patternCovers(pattern: string, command: string): boolean {
  return matchingCommands(pattern, parsePattern(command).map(parseCommand)).length > 0
}

/** The command pattern that a binding may hold. */
export function heldCommand(binding: Binding): string {
  if (binding.type === 'check') return ''
  return binding.type === 'order' ? binding.before : binding.command
}

/** The program under which a binding is indexed. */
export function boundProgram(binding: Binding): string {
  return posix.basename(parsePattern(heldCommand(binding))[0]?.find((word) => !ASSIGNMENT.test(word)) ?? '')
}

/** Words as a shell command. An assignment is not quoted, since it would then be taken for a program. */
export function commandText(words: readonly string[]): string {
  return words.map((word) => (ASSIGNMENT.test(word) ? word : quote(word))).join(' ')
}
