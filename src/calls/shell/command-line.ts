import { posix } from 'node:path'
import { flagsOf } from '../actions/flags.js'
import {
  COMMAND_GROUPS,
  INTERPRETER,
  isAmong,
  OWN_SELECTORS,
  PACKAGE_CHOICES,
  REMOTE_COMMANDS,
  SELECTORS,
  SUBCOMMAND_DEPTH,
  SYSTEM_TOOLS,
  TASK_RUNNERS,
} from './programs.js'
import type { Word } from './script.js'

export interface Flag {
  name: string
  /** What follows `=`, else the next word, which may as well be an operand. */
  value?: string
  /** Who reads it: the interpreter, the command, or whatever the command hands on to after `--`. */
  reader: 'interpreter' | 'command' | 'next'
  /** Its value is one of the command's `selectors`. */
  selects?: boolean
}

/** A command's words, sorted by what they are. */
export interface CommandLine {
  /** The program's file name; for `python -m pytest`, the module. */
  program: string
  subcommands: string[]
  /** The projects or packages that flags choose, as in `pnpm --filter web` or `pnpm -r`. */
  selectors: string[]
  flags: Flag[]
  operands: Word[]
  /** What an interpreter runs: a file, a module, or code from the command line. */
  script?: Word
  module?: string
  code?: string
}

/** An unknown program's leading words may be subcommands. Taking them as such only narrows a rule. */
const UNKNOWN_DEPTH = 2
export const SUBCOMMAND = /^[A-Za-z\u0080-\uffff][\w:\u0080-\uffff-]*$/
const FLAG = /^--?[A-Za-z]/
/** Flags whose value is no operand. */
const VALUED_FLAGS: Record<string, RegExp> = {
  grep: /^-[ABCmef]$|^--(?:include|exclude|exclude-dir)$/,
  rg: /^-[ABCmefgtTr]$|^--(?:glob|type|max-count|max-depth|context|replace)$/,
  head: /^-[nc]$/,
  tail: /^-[nc]$/,
  tree: /^-[LIP]$/,
  stat: /^-[cf]$/,
  sort: /^-[kto]$/,
  awk: /^-[Fvf]$/,
  sed: /^-[ef]$/,
  du: /^-d$/,
  git: /^-a?m$|^--message$/,
}
const HAS_WORKSPACES = /^(?:npm|pnpm|yarn|bun|deno)$/
const INTERPRETER_VALUED = /^-[WXrI]$|^--(?:require|import|loader)$/

export function readCommandLine(words: Word[]): CommandLine {
  const program = posix.basename(words[0]?.value ?? '')
  const line: CommandLine = { program, subcommands: [], selectors: [], flags: [], operands: [] }
  const rest = program === 'yarn' ? asYarnFlags(words.slice(1)) : words.slice(1)
  readArguments(line, INTERPRETER.test(program) ? readInterpreter(line, rest) : rest)
  if (isImpliedRun(line)) line.subcommands.unshift('run')
  return line
}

/** The program with its subcommands: `git stash pop`. */
export function headOf({ program, subcommands }: CommandLine): string {
  return [program, ...subcommands].join(' ')
}

export function hasFlag({ flags }: CommandLine, pattern: RegExp): boolean {
  return flags.some(({ name }) => pattern.test(name))
}

/** `npm test` is `npm run test`. */
function isImpliedRun({ program, subcommands: [first = ''] }: CommandLine): boolean {
  if (program === 'npm') return first === 'test' || first === 'start'
  return (program === 'pnpm' || program === 'yarn') && /^(?:test|start|build|lint|dev|typecheck)$|:/.test(first)
}

/** Yarn chooses packages by subcommands, where the other package managers have flags. */
function asYarnFlags(words: Word[]): Word[] {
  const [first, second] = words.map(({ value }) => value)
  const flag = (value: string): Word => ({ value, dynamic: false })
  if (first === 'workspace' && words.length > 2) return [flag('--workspace'), ...words.slice(1)]
  if (first !== 'workspaces' || (second !== 'foreach' && second !== 'run')) return words
  return [flag('--workspaces'), ...words.slice(second === 'run' ? 1 : 2)]
}

/** Reads up to the script, module or code, and returns the words that are meant for it. */
function readInterpreter(line: CommandLine, words: Word[]): Word[] {
  for (let index = 0, word = words[0]; word; word = words[++index]) {
    const next = words[index + 1]?.value
    if (word.value === '-m' && next) {
      line.module = line.program = next
      return words.slice(index + 2)
    }
    if (/^(?:-[cep]|--eval|--print)$/.test(word.value)) {
      line.code = next
      return []
    }
    if (word.value === '-') return []
    if (!FLAG.test(word.value)) {
      line.script = word
      return words.slice(index + 1)
    }
    line.flags.push({ name: word.value.split('=')[0] ?? '', reader: 'interpreter' })
    if (INTERPRETER_VALUED.test(word.value)) index++
  }
  return []
}

function readArguments(line: CommandLine, words: Word[]): void {
  const known = SUBCOMMAND_DEPTH.get(line.program)
  const valued = Object.hasOwn(VALUED_FLAGS, line.program) ? VALUED_FLAGS[line.program] : undefined
  let depth = known ?? UNKNOWN_DEPTH
  let forwarded = false
  for (let index = 0, word = words[0]; word; word = words[++index]) {
    const expectsSubcommand = line.subcommands.length < depth && line.operands.length === 0 && !forwarded
    if (word.value === '--' && !forwarded) forwarded = true
    else if (FLAG.test(word.value) && !(forwarded && SYSTEM_TOOLS.has(line.program))) {
      const [name = '', attached] = word.value.split(/=(.*)/s)
      const value = attached ?? words[index + 1]?.value
      const head = headOf(line)
      const isGeneral = SELECTORS.has(name) && (expectsSubcommand || TASK_RUNNERS.has(line.program))
      const selects = known !== undefined && !forwarded && (isGeneral || isAmong(OWN_SELECTORS, `${head} ${name}`))
      line.flags.push({
        name,
        value: attached ?? (value?.startsWith('-') ? undefined : value),
        reader: forwarded ? 'next' : 'command',
        selects,
      })
      if (selects) line.selectors.push(value ?? '')
      else if (!forwarded && HAS_WORKSPACES.test(line.program))
        line.selectors.push(...PACKAGE_CHOICES.filter(([flag]) => flag.test(name)).map(([, packages]) => packages))
      // Else the value would pass for the subcommand, as in `git -c color.ui=never log`.
      const precedesSubcommand = expectsSubcommand && known !== undefined && flagsOf(head).get(name)?.takes === 'value'
      if (attached === undefined && (selects || precedesSubcommand || valued?.test(name))) index++
    } else if (expectsSubcommand && SUBCOMMAND.test(word.value) && (known !== undefined || line.flags.length === 0)) {
      if (line.subcommands.push(word.value) === 1 && COMMAND_GROUPS.has(headOf(line))) depth++
    } else if (isAmong(REMOTE_COMMANDS, headOf(line))) return
    else if (!/^[-+]\d+$/.test(word.value)) line.operands.push(word)
  }
}
