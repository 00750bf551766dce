import { posix } from 'node:path'
import { type CommandLine, readCommandLine } from '../../../calls/shell/command-line.js'
import { TASK_RUNNERS } from '../../../calls/shell/programs.js'
import { invocationsOf } from '../../../calls/shell/unwrap.js'

/** One command of a call: its words, and each program that it runs. `sudo npm ci` runs both `sudo` and `npm`. */
export interface Command {
  words: readonly string[]
  layers: Layer[]
}

interface Layer extends CommandLine {
  /** The program as typed: `python`, where `program` is the module that it runs. */
  typed: string
}

const ASSIGNMENT = /^[A-Za-z_]\w*=/
/** Stands for any argument in a rule, as in `git push <remote>`. */
const PLACEHOLDER = /(?<!\S)(?:<[\w .-]{1,40}>|\.\.\.|…)(?!\S)/g

/** Takes apart the words of one step of a shell call. */
export function parseCommand(words: readonly string[]): Command {
  const [invocation] = invocationsOf(words.map(quoted).join(' '))
  const inner = words.length - (invocation?.words.length ?? words.length)
  const wrappers = [...(invocation?.wrappers ?? []), invocation?.via?.split(' ')[0]]
  const starts = words.flatMap((word, at) => (at === inner || (at < inner && wrappers.includes(word)) ? [at] : []))
  return { words, layers: starts.map((start) => layerOf(words.slice(start))) }
}

/** The program under which a binding's command is filed. */
export function boundProgram(pattern: string): string {
  return posix.basename(patternsOf(pattern)[0]?.find((word) => !ASSIGNMENT.test(word)) ?? '')
}

/** The commands that do what a binding names. A pattern of several, like `curl | sh`, needs all of them in the call. */
export function matchingCommands(pattern: string, commands: readonly Command[]): Command[] {
  const found = patternsOf(pattern).map((words) => commands.filter((command) => matches(words, command)))
  return found.every((each) => each.length > 0) ? (found[0] ?? []) : []
}

/** Whether running `command` is a case of `pattern`. */
export function patternCovers(pattern: string, command: string): boolean {
  return matchingCommands(pattern, patternsOf(command).map(parseCommand)).length > 0
}

/** `npm --version` and `git push --help` do nothing. */
export function isHelpRequest({ layers }: Command): boolean {
  const { program = '', flags = [], subcommands = [], operands = [] } = layers.at(-1) ?? {}
  const isBare = subcommands.length + operands.length === 0
  const own = flags.filter(({ reader }) => reader !== 'next').map(({ name }) => canonicalQuery(program, name))
  return own.includes('--help') || (isBare && own.includes('--version'))
}

/** A word as a shell would need it. */
export function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word) || ASSIGNMENT.test(word)) return word
  return `'${word.replaceAll("'", "'\\''")}'`
}

function patternsOf(pattern: string): string[][] {
  const script = pattern.replace(PLACEHOLDER, '').trim()
  const parsed = invocationsOf(script).map(({ written }) => written)
  return parsed.length > 0 ? parsed : [script.split(/\s+/)]
}

function layerOf(words: readonly string[]): Layer {
  return {
    ...readCommandLine(words.map((value) => ({ value, dynamic: false }))),
    typed: posix.basename(words[0] ?? ''),
  }
}

function matches(pattern: readonly string[], { words, layers }: Command): boolean {
  const start = pattern.findIndex((word) => !ASSIGNMENT.test(word))
  if (start < 0 || !pattern.slice(0, start).every((setting) => words.includes(setting))) return false
  const wanted = layerOf(pattern.slice(start))
  return layers.some((layer) => isSameProgram(wanted, layer) && hasArguments(wanted, layer) && hasFlags(wanted, layer))
}

function isSameProgram(wanted: Layer, layer: Layer): boolean {
  if (wanted.module) return wanted.module === layer.module && wanted.typed === layer.typed
  if (wanted.script && posix.normalize(wanted.script.value) !== posix.normalize(layer.script?.value ?? '')) return false
  return wanted.typed === layer.typed || wanted.typed === layer.module
}

/** Subcommands must come first and in order; operands may stand anywhere. */
function hasArguments(wanted: Layer, layer: Layer): boolean {
  const [needed, given] = [argumentsOf(wanted), argumentsOf(layer)]
  const leading = needed.length - wanted.operands.length
  const anywhere = [...given, ...layer.selectors, ...layer.flags.map(({ value }) => value)]
  return needed.every((word, at) => (at < leading ? given[at] === word : anywhere.includes(word)))
}

function argumentsOf({ program, subcommands, operands }: Layer): string[] {
  const words = [...subcommands, ...operands.map(({ value }) => posix.normalize(value).replace(/(?<=.)\/$/, ''))]
  // As in `git -c core.pager=cat push`.
  while (program === 'git' && words[0]?.includes('=')) words.shift()
  if (TASK_RUNNERS.has(program) && words[0] === 'run' && words[1] && !isBuiltIn(program, words[1])) words.shift()
  return words.map((word, at) => (at === 0 ? canonicalSubcommand(program, word) : word))
}

function hasFlags(wanted: Layer, layer: Layer): boolean {
  const command = `${layer.program} ${argumentsOf(layer)[0]}`
  const given = layer.flags.flatMap(({ name, value }) => canonicalFlags(command, name).map((each) => ({ each, value })))
  return wanted.flags.every(({ name, value }) => {
    // A value that may as well be an operand has been looked for among those.
    const needed =
      wanted.operands.some((operand) => operand.value === value) || wanted.subcommands.includes(value ?? '')
        ? undefined
        : value
    return canonicalFlags(command, name).every((flag) =>
      given.some(({ each, value: found }) => each === flag && (needed ?? found) === found),
    )
  })
}

// Other spellings of the same request. A gap here costs a hold; a wrong entry would cause a false one.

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

/** Their long flags have one dash, so `-race` is not four short ones. */
const ONE_DASH = /^(?:find|go|java|javac|terraform|tofu|xcodebuild|gcc|g\+\+|clang|ffmpeg|openssl|mvn) /

/** Commands of a package manager itself, which a script of the same name does not replace. */
const BUILT_IN =
  /^(?:(?:npm|pnpm|bun|yarn) (?:install|ci|add|remove|update|publish|pack|version|audit|link)|bun (?:test|build)|pnpm deploy)$/

/** Whether `bun run test` and `bun test` are different things. */
export function isBuiltIn(program: string, word: string): boolean {
  return BUILT_IN.test(`${program} ${word}`)
}

/** Whether a short flag asks for help or the version. To most programs `-v` means verbose, and `-h` may be a host. */
export function canonicalQuery(program: string, flag: string): string {
  if (!PACKAGE_MANAGERS.test(program) && program !== 'git') return flag
  return flag === '-h' ? '--help' : flag === '-v' ? '--version' : flag
}

export function canonicalSubcommand(program: string, word: string): string {
  return (PACKAGE_MANAGERS.test(program) && SUBCOMMANDS.get(word)) || word
}

/** The flags that one word stands for: `-rf` of `rm` is `--recursive` and `--force`. */
export function canonicalFlags(command: string, flag: string): string[] {
  const isJoined = /^-[a-zA-Z]{2,5}$/.test(flag) && !ONE_DASH.test(command)
  return (isJoined ? [...flag.slice(1)].map((letter) => `-${letter}`) : [flag]).map(
    (each) => LONG_FLAGS.find(([owner, short]) => short === each && owner.test(command))?.[2] ?? each,
  )
}
