import { posix } from 'node:path'
import { type CommandLine, readCommandLine } from '../../../calls/shell/command-line.js'
import { TASK_RUNNERS } from '../../../calls/shell/programs.js'
import { invocationsOf } from '../../../calls/shell/unwrap.js'
import { canonicalFlags, canonicalQuery, canonicalSubcommand, isBuiltIn } from './spellings.js'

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
export function commandOf(words: readonly string[]): Command {
  const [invocation] = invocationsOf(words.map(quoted).join(' '))
  const inner = words.length - (invocation?.words.length ?? words.length)
  const wrappers = [...(invocation?.wrappers ?? []), invocation?.via?.split(' ')[0]]
  const starts = words.flatMap((word, at) => (at === inner || (at < inner && wrappers.includes(word)) ? [at] : []))
  return { words, layers: starts.map((start) => layerOf(words.slice(start))) }
}

/** The program under which a binding's command is filed. */
export function programOf(pattern: string): string {
  return posix.basename(patternsOf(pattern)[0]?.find((word) => !ASSIGNMENT.test(word)) ?? '')
}

/** The commands that do what a binding names. A pattern of several, like `curl | sh`, needs all of them in the call. */
export function matching(pattern: string, commands: readonly Command[]): Command[] {
  const found = patternsOf(pattern).map((words) => commands.filter((command) => matches(words, command)))
  return found.every((each) => each.length > 0) ? (found[0] ?? []) : []
}

/** Whether running `command` is a case of `pattern`. */
export function covers(pattern: string, command: string): boolean {
  return matching(pattern, patternsOf(command).map(commandOf)).length > 0
}

/** `npm --version` and `git push --help` do nothing. */
export function onlyAsks({ layers }: Command): boolean {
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
