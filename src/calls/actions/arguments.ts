// Sorts a program's arguments by what they mean, so that `-rf`, `-r -f` and `--recursive --force` are the same. The
// failure learner needs them as they were typed, and so has its own reader in `shell/command-line.ts`.

import { SYSTEM_TOOLS } from '../shell/programs.js'
import { type FlagSpec, flagsOf } from './flags.js'

export interface Option {
  /** In its long form, if it has a known one. */
  name: string
  /** The short form, if that is how it was written. */
  typed?: string
  value?: string
  /** The operand after a flag that is not known, which may as well be its value. */
  next?: string
}

export interface Operand {
  value: string
  /** It follows a flag that is not known, and may be its value. */
  mayBeValue?: boolean
  /** It follows `--`. */
  afterDashes?: boolean
}

export interface Arguments {
  options: Option[]
  /** Subcommands too. */
  operands: Operand[]
}

const MAX_SUBCOMMAND_CHARS = 20
const MAX_CLUSTER = 12
const FLAG = /^--?[A-Za-z\d*][^\s=]*(?:=|$)|^-[A-Za-z]/
/** Their long flags have one dash, so that `-race` is not four short flags. */
const ONE_DASH =
  /^(?:find|go|gofmt|javac?|terraform|tofu|xcodebuild|gcc|g\+\+|clang|ffmpeg|openssl|mvnw?|gradlew?|sqlite3|tsc)$/
/** They also take such a flag with two. */
const EITHER_DASH = /^(?:go|terraform|tofu)$/
const WINDOWS_PROGRAM =
  /^(?:taskkill|tasklist|cmd|del|erase|rd|rmdir|dir|xcopy|robocopy|reg|sc|shutdown|msbuild|findstr)$/i
/** Git Bash needs the slash doubled. */
const WINDOWS_FLAG = /^(?:\/\/?|-)([A-Za-z?]+)(?::(.*))?$/
/** PowerShell's commands, whose flags are words in any case. */
const CMDLET = /^[A-Z][a-z]+-[A-Z]|^(?:pwsh|powershell)$/

export function readArguments(program: string, words: readonly string[]): Arguments {
  const options: Option[] = []
  const operands: Operand[] = []
  const specOf = (flag: string): FlagSpec | undefined => {
    const subcommand = operands[0]?.value
    // Git's own flags stand only before the subcommand, and mean something else after it.
    const general = program === 'git' && subcommand ? undefined : flagsOf(program).get(flag)
    return (subcommand && flagsOf(`${program} ${subcommand.slice(0, MAX_SUBCOMMAND_CHARS)}`).get(flag)) || general
  }
  let afterDashes = false
  let unknown: Option | undefined
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? ''
    // What follows `--` is files to these, and further arguments to a runner.
    const isOperand = afterDashes && (program === 'git' || SYSTEM_TOOLS.has(program))
    const flags = isOperand ? [] : splitFlags(program, word, specOf)
    const last = flags.at(-1)
    const spec = last && specOf(last.name)
    if (word === '--' && !afterDashes) {
      afterDashes = true
      options.push({ name: word })
    } else if (last) {
      if (spec?.takes === 'value') last.value ??= words[++at]
      for (const flag of flags) options.push(flag)
    } else {
      operands.push({ value: word, mayBeValue: unknown !== undefined, afterDashes })
      if (unknown) unknown.next = word
    }
    unknown = last && !spec && last.value === undefined ? last : undefined
  }
  return { options, operands }
}

export function hasOption({ options }: Arguments, ...names: string[]): boolean {
  return options.some(({ name }) => names.includes(name))
}

/** The values that these options are given, in order. */
export function optionValues({ options }: Arguments, ...names: string[]): string[] {
  return options.flatMap(({ name, value }) => (names.includes(name) && value !== undefined ? value : []))
}

export function operandValues({ operands }: Arguments): string[] {
  return operands.map(({ value }) => value)
}

/** The flags that one word stands for, which is none if it is an operand. */
function splitFlags(program: string, word: string, specOf: (flag: string) => FlagSpec | undefined): Option[] {
  const windows = WINDOWS_PROGRAM.test(program) && WINDOWS_FLAG.exec(word)
  if (windows) return [{ name: `/${windows[1]?.toLowerCase()}`, value: windows[2] }]
  if (!FLAG.test(word)) return []
  const [flag = '', value] = (EITHER_DASH.test(program) ? word.replace(/^--/, '-') : word).split(/=(.*)/s)
  if (CMDLET.test(program)) return [{ name: flag.toLowerCase(), value }]
  const spec = specOf(flag)
  if (spec || !isCluster(program, flag)) return [{ name: spec?.name ?? flag, typed: flag, value }]
  const flags: Option[] = []
  for (let at = 1; at < word.length; at++) {
    const typed = `-${word[at]}`
    const { name = typed, takes } = specOf(typed) ?? {}
    const rest = word.slice(at + 1)
    if (takes || at > MAX_CLUSTER || /^[^A-Za-z]/.test(rest))
      return [...flags, { name, typed, value: rest || undefined }]
    flags.push({ name, typed })
  }
  return flags
}

/** Whether a word with one dash is short flags, of which the last may have its value attached. */
function isCluster(program: string, flag: string): boolean {
  const isSignal = /^(?:p?kill|killall)$/.test(program) && /^-[A-Z]+$/.test(flag)
  if (!/^-[A-Za-z0]./s.test(flag) || ONE_DASH.test(program) || isSignal) return false
  return SYSTEM_TOOLS.has(program) || flagsOf(program).size > 0 || /^-[a-zA-Z]{2,3}$/.test(flag)
}
