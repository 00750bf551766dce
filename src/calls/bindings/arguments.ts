// Whether a program is given the arguments that a pattern names.

import { posix } from 'node:path'
import { type Operand, type Option, optionValues } from '../actions/arguments.js'
import type { Program } from '../actions/programs.js'
import { COMMAND_GROUPS, SUBCOMMAND_DEPTH } from '../shell/programs.js'
import { matchesWildcard } from './glob.js'
import { withImplied, withoutRun } from './spellings.js'

interface ArgumentOptions {
  /** It may have no operand that the pattern lacks. */
  bare?: boolean
  /** Operands that it has in effect, though they are not among its own words. */
  implied: string[]
}

/** Their operands are tasks, which may stand in any order. */
export const TAKES_TASKS = /^(?:g?make|just|task|rake|mvnw?|gradlew?|turbo|ninja)$/
const SUBCOMMAND = /^[A-Za-z\u0080-\uffff][\w:*\u0080-\uffff-]*$/
/** An unknown program's leading words are taken for subcommands, which only narrows a rule. */
const UNKNOWN_DEPTH = 2
/** They choose what is worked on, as an operand does, so a command that has one is not bare. */
const NARROWING_FLAGS = '-k -m -run --testNamePattern --test --tests --package --filter --workspace --project'.split(
  ' ',
)
/** Their values stand for no operand: a message only mentions what it holds, and a folder is where the command runs. */
const NO_OPERAND = /^(?:--(?:message|title|body|directory)|-C)$/

/** Subcommands must come first and in order. Operands and flags may be anywhere. */
export function hasArguments(wanted: Program, given: Program, options: ArgumentOptions): boolean {
  // A bare pattern is about the command as it is typed.
  const actual = options.bare ? given : withImplied(given)
  if (!wanted.options.every((option) => hasOption(option, wanted, actual))) return false
  return hasOperands(wanted, actual, options) || hasOperands(withoutRun(wanted), withoutRun(actual), options)
}

/** The operands of a pattern that say what the program is to do. */
export function subcommandsOf({ name, operands }: Program): string[] {
  if (name === '*' || TAKES_TASKS.test(name)) return []
  const known = SUBCOMMAND_DEPTH.get(name)
  const depth = (known ?? UNKNOWN_DEPTH) + (COMMAND_GROUPS.has(`${name} ${operands[0]?.value}`) ? 1 : 0)
  const isSubcommand = ({ value, mayBeValue, afterDashes }: Operand, at: number): boolean =>
    at < depth && !afterDashes && SUBCOMMAND.test(value) && (!mayBeValue || (known !== undefined && at === 0))
  const end = operands.findIndex((operand, at) => !isSubcommand(operand, at))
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
  return /[/$]/.test(word) ? posix.normalize(word.replace(/^\$HOME\b/, '~')).replace(/(?<=.)\/$/, '') : word
}

function hasOperands(wanted: Program, given: Program, { bare, implied }: ArgumentOptions): boolean {
  const subcommands = subcommandsOf(wanted)
  const rest = afterSubcommands(subcommands, given.operands)?.map(({ value }) => value)
  if (!rest) return false
  const operands = wanted.operands.slice(subcommands.length).map(({ value }) => value)
  // A pattern may leave out the flag that a value belongs to.
  const flagValues = given.options.flatMap(({ name, value }) => (NO_OPERAND.test(name) ? [] : (value ?? [])))
  const isGiven = (operand: string): boolean =>
    operand === '*' ||
    [...rest, ...implied, ...(operand === '**' ? [] : flagValues)].some((value) => isSameWord(operand, value))
  if (!operands.every(isGiven)) return false
  const named = [...operands, ...optionValues(wanted, ...NARROWING_FLAGS)]
  const extra = [...rest, ...optionValues(given, ...NARROWING_FLAGS)]
  return !bare || extra.every((value) => named.some((operand) => isSameWord(operand, value)))
}

function hasOption({ name, value }: Option, wanted: Program, given: Program): boolean {
  // `--` only sets apart what follows it, unless the pattern names nothing there, like `git checkout -- <file>`.
  if (name === '--' && wanted.args.slice(wanted.args.indexOf('--') + 1).some((word) => !/^\*+$/.test(word))) return true
  return given.options.some(
    (each) =>
      [each.name, each.typed ?? each.name].some((spelling) => matchesWildcard(name, spelling)) &&
      (value === undefined || isSameWord(value, each.value ?? each.next ?? '')),
  )
}
