// Whether a program is given the arguments that a pattern names.

import { posix } from 'node:path'
import type { Operand, Option } from '../actions/arguments.js'
import type { Program } from '../actions/programs.js'
import { COMMAND_GROUPS, SUBCOMMAND_DEPTH } from '../shell/programs.js'
import { matchesWildcard } from './glob.js'

/** Their operands are tasks, which may stand in any order. */
export const TAKES_TASKS = /^(?:g?make|just|task|rake|mvnw?|gradlew?|turbo|ninja)$/
const SUBCOMMAND = /^[\p{L}*][\p{L}\d:_*-]*$/u
/** An unknown program's leading words are taken for subcommands, which only narrows a rule. */
const UNKNOWN_DEPTH = 2

/** Subcommands must come first and in order. Operands and flags may be anywhere. With `bare` there is no other operand. */
export function hasArguments(wanted: Program, given: Program, bare: boolean): boolean {
  const subcommands = subcommandsOf(wanted)
  const rest = afterSubcommands(subcommands, given.operands)
  if (!rest || !wanted.options.every((option) => hasOption(option, wanted, given))) return false
  const operands = wanted.operands.slice(subcommands.length).map(({ value }) => value)
  const values = [...rest.map(({ value }) => value), ...given.options.flatMap(({ value }) => value ?? [])]
  if (!operands.every((operand) => operand === '*' || values.some((value) => isSameWord(operand, value)))) return false
  return !bare || rest.every(({ value }) => operands.some((operand) => isSameWord(operand, value)))
}

/** The operands of a pattern that say what the program is to do. */
export function subcommandsOf({ name, operands }: Program): string[] {
  if (name === '*' || TAKES_TASKS.test(name)) return []
  const known = SUBCOMMAND_DEPTH.get(name)
  const depth = (known ?? UNKNOWN_DEPTH) + (COMMAND_GROUPS.has(`${name} ${operands[0]?.value}`) ? 1 : 0)
  const end = operands.findIndex(
    ({ value, mayBeValue, afterDashes }, at) =>
      at >= depth ||
      afterDashes ||
      !SUBCOMMAND.test(value) ||
      value === '*' ||
      (mayBeValue && (known === undefined || at > 0)),
  )
  return operands.slice(0, end < 0 ? undefined : end).map(({ value }) => value)
}

/** The operands that follow these subcommands, if they are the first. The value of a flag may stand before one. */
export function afterSubcommands(
  subcommands: string[],
  operands: Operand[],
  isSame = matchesWildcard,
): Operand[] | undefined {
  let at = 0
  for (const subcommand of subcommands) {
    while (operands[at]?.mayBeValue && !isSame(subcommand, operands[at]?.value ?? '')) at++
    const operand = operands[at++]
    if (!operand || !isSame(subcommand, operand.value)) return undefined
  }
  return operands.slice(at)
}

/** A path may be spelled in several ways. */
export function isSameWord(wanted: string, given: string): boolean {
  return matchesWildcard(wanted, given) || matchesWildcard(plainPath(wanted), plainPath(given))
}

export function plainPath(word: string): string {
  return word.includes('/') ? posix.normalize(word).replace(/(?<=.)\/$/, '') : word
}

function hasOption(option: Option, wanted: Program, given: Program): boolean {
  // That `run` was written is only noted, since `pnpm run lint` is `pnpm lint`.
  if (option.name === 'run') return true
  // A pattern for any program cannot know the long form of a flag, nor which flags take a value.
  const value = wanted.name === '*' ? (option.value ?? option.next) : option.value
  return given.options.some(
    (each) =>
      each.name !== '' &&
      matchesWildcard(option.name, each.name) &&
      (value === undefined || value === '*' || isSameWord(value, each.value ?? each.next ?? '')),
  )
}
