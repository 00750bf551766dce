// Whether a command is a case of a command pattern: the same program, with at least the pattern's arguments.

import { posix } from 'node:path'
import type { Action, RunAction } from '../actions/action.js'
import { operandValues } from '../actions/arguments.js'
import { type Command, type Program, readCommand, SHELL, withoutVersion } from '../actions/programs.js'
import { isHelpRequest, listsByDefault, onlyLooks } from '../actions/read-only.js'
import { resolvePath } from '../paths.js'
import { quote } from '../shell/quote.js'
import { ASSIGNMENT } from '../shell/unwrap.js'
import { hasArguments, subcommandsOf } from './arguments.js'
import { type CommandPattern, isAnyCommand, parseCommandPattern } from './command-pattern.js'
import { matchesWildcard } from './glob.js'
import { impliedOperands, impliedPrograms } from './spellings.js'
import { isRunOf, overlap, stepPrograms } from './step.js'

export interface MatchOptions {
  /** The pattern names a step that is owed, and any way of running it counts. */
  asStep?: boolean
  /** All the actions of the call, for a pattern that joins several commands. */
  siblings?: readonly Action[]
}

/** The commands of a pattern, in order. */
type Chain = readonly CommandPattern[]

interface GivenCommand extends Command {
  /** Its programs, and those that the last may run. */
  candidates: Program[]
}

const commands = new WeakMap<RunAction, GivenCommand>()

export function matchesCommand(pattern: string, action: RunAction, options: MatchOptions, bare = false): boolean {
  const chain = parseCommandPattern(pattern)
  if (options.asStep) return matchesStep(chain, action)
  const at = subjectOf(chain)
  const subject = chain[at]
  if (!subject || !matchesOne(subject, action, bare)) return false
  if (chain.length === 1) return true
  const runs = (options.siblings ?? []).filter((each): each is RunAction => each.kind === 'run' && !each.inner)
  return !action.inner && isLinked(chain, at, action, runs, -1) && isLinked(chain, at, action, runs, 1)
}

/** Whether running `command` is a case of `pattern`. The command may itself be a pattern. */
export function commandCovers(pattern: string, command: string): boolean {
  const siblings = parseCommandPattern(command).map((each, step): RunAction => {
    const { redirects, operator, background } = each
    const words = each.words.map((word) => word.replaceAll('\\*', '*'))
    return {
      kind: 'run',
      step,
      words,
      redirects,
      operator,
      background,
      readOnly: namesLookingForm(each),
      asksHelp: isHelpRequest(each.programs),
    }
  })
  return siblings.some((action) => matchesCommand(pattern, action, { siblings }))
}

export function isSameCommand(one: string, other: string): boolean {
  return commandCovers(one, other) && commandCovers(other, one)
}

/** Words as a shell command. The name in an assignment is not quoted, since it would then be taken for a program. */
export function commandText(words: readonly string[]): string {
  return words.map((word) => (ASSIGNMENT.test(word) ? word.replace(/(?<==).+/s, quote) : quote(word))).join(' ')
}

/** Every name by which a pattern could know one of a command's programs. */
export function programNames(action: RunAction): string[] {
  const command = commandOf(action)
  return [...command.candidates, ...stepPrograms(command)].flatMap((program) => {
    const names = [program.name, withoutVersion(program.name), posix.basename(program.path)]
    if (!names.includes('git')) return names
    // The value of a flag may stand before the subcommand.
    const last = program.operands.findIndex(({ mayBeValue }) => !mayBeValue)
    return [...names, ...program.operands.slice(0, last + 1 || undefined).map(({ value }) => `git ${value}`)]
  })
}

/** A command that matches the pattern has one of these among its `programNames`. Undefined if it may be any command. */
export function patternNames(pattern: string): string[] | undefined {
  const chain = parseCommandPattern(pattern)
  const subcommand = gitSubcommand(chain)
  if (subcommand) return [`git ${subcommand}`]
  const namesOf = (command: CommandPattern | undefined): string[] =>
    (command ? namedPrograms(command) : []).map(({ name }) => name).filter((name) => !name.includes('*'))
  const step = stepOf(chain)
  const [subjects, steps] = [namesOf(chain[subjectOf(chain)]), namesOf(step)]
  if (!step || subjects.length === 0 || steps.length === 0 || isPipeToShell(step)) return undefined
  const others = [...(chain[0]?.programs.slice(0, 1) ?? []), ...stepPrograms(step)].map(({ name }) => name)
  return [...others.filter((name) => !name.includes('*')), ...subjects, ...steps]
}

/** So many rules are about git that each of its subcommands has a name of its own. */
function gitSubcommand(chain: Chain): string | undefined {
  const [program, ...others] = chain.flatMap(({ programs }) => programs)
  const [subcommand] = program?.name === 'git' && others.length === 0 ? subcommandsOf(program) : []
  return subcommand?.includes('*') ? undefined : subcommand
}

function commandOf(action: RunAction): GivenCommand {
  const known = commands.get(action)
  if (known) return known
  const command = readCommand([...(action.env ?? []), ...action.words])
  const given = {
    ...command,
    candidates: [...command.programs, ...command.programs.slice(-1).flatMap(impliedPrograms)],
  }
  commands.set(action, given)
  return given
}

/** The command that a chain is about: `make` in `cd web && make`. */
function subjectOf(chain: Chain): number {
  const named = chain.findIndex((each) => !isAnyCommand(each) && !isCd(each))
  return Math.max(0, named >= 0 ? named : chain.findIndex(isCd))
}

/** Agents often run the commands of a chain one by one, so its last stands for all. What that is piped to does not count. */
function stepOf(chain: Chain): CommandPattern | undefined {
  const isStep = (each: CommandPattern): boolean =>
    !isAnyCommand(each) && !isCd(each) && !each.operator?.startsWith('|')
  return chain.findLast(isStep) ?? chain[subjectOf(chain)]
}

function isCd({ programs: [program] }: CommandPattern): boolean {
  return program?.name === 'cd'
}

function matchesStep(chain: Chain, action: RunAction): boolean {
  const step = stepOf(chain)
  const program = step?.programs.at(-1)
  if (!step || isHelpRequest(step.programs) !== Boolean(action.asksHelp)) return false
  if (action.readOnly && !action.asksHelp && program && !onlyLooks(program)) return false
  const folder = chain.find(isCd)?.words[1]
  if (folder && action.folder && !isCd(step) && !overlap(folder, action.folder) && !overlap(action.folder, folder))
    return false
  return matchesOne(step, action) || isRunOf(step, commandOf(action), action.folder)
}

/** Whether the call goes on from `from` as the pattern does, backwards or forwards. Other commands may stand between. */
function isLinked(chain: Chain, at: number, from: RunAction, runs: RunAction[], way: 1 | -1): boolean {
  const wanted = chain[at + way]
  if (!wanted) return true
  const operator = chain[Math.max(at, at + way)]?.operator
  // Between named commands, `&&` and `;` both say that one follows the other.
  const isExact = (operator !== '&&' && operator !== ';') || chain.some(isAnyCommand)
  const runAt = (step: number): RunAction | undefined => runs.find((run) => run.step === step)
  for (let step = from.step + way, next = runAt(step); next; step += way, next = runAt(step)) {
    const link = runAt(Math.max(step, step - way))?.operator
    if (isExact ? link !== operator : link === '||') return false
    const isShell = isPipeToShell(wanted) && commandOf(next).programs.some(({ name }) => SHELL.test(name))
    if (isShell || matchesOne(wanted, next)) return isLinked(chain, at + way, next, runs, way)
  }
  return false
}

/** A rule about `curl | sh` is about any shell. */
function isPipeToShell({ operator, words }: CommandPattern): boolean {
  return operator === '|' && words.length === 1 && SHELL.test(words[0] ?? '')
}

function matchesOne(pattern: CommandPattern, action: RunAction, bare = false): boolean {
  const { env } = commandOf(action)
  const hasRedirect = (wanted: string): boolean =>
    (action.redirects ?? []).some((given) => isSameRedirect(wanted, given))
  return (
    hasPrograms(namedPrograms(pattern), action, bare) &&
    pattern.env.every((wanted) => env.some((given) => matchesWildcard(wanted, given))) &&
    pattern.redirects.every(hasRedirect) &&
    (!pattern.background || action.background === true) &&
    !isSpared(pattern, action)
  )
}

/** The pattern's programs must be among those given, in order. */
function hasPrograms(named: Program[], action: RunAction, bare: boolean): boolean {
  const { programs, candidates: given } = commandOf(action)
  let next = 0
  return named.every((wanted) => {
    const matches = (program: Program, at: number): boolean => {
      if (at < next || (wanted.interprets && !program.interprets)) return false
      if (!isSameProgram(wanted, program, given[at - 1], action.folder)) return false
      // An interpreter has its script as an operand.
      const implied = program.interprets ? [given[at + 1]?.path ?? ''] : impliedOperands(program, action.branch)
      const isBare = bare && wanted === named.at(-1)
      // `xargs` adds operands, and the command that it starts is an action of its own.
      if (isBare && (at < programs.length - 1 || programs.some(({ name }) => name === 'xargs'))) return false
      return hasArguments(wanted, program, { bare: isBare, implied })
    }
    next = given.findIndex(matches) + 1
    return next > 0
  })
}

/** A script is the same script by any interpreter, so that is left out, unless the pattern is about it. */
function namedPrograms({ programs }: CommandPattern): Program[] {
  return programs.filter(
    ({ interprets, options }, at) => !interprets || options.length > 0 || programs[at + 1]?.name.includes('*'),
  )
}

/** A form that only looks is no case of a command, unless the pattern names such a form, or the whole program. */
function isSpared(pattern: CommandPattern, { readOnly, asksHelp }: RunAction): boolean {
  const wanted = pattern.programs.at(-1)
  if (!wanted || !readOnly) return false
  // To `echo` or `grep`, a flag of other programs is only text.
  if (wanted.name === '*') return wanted.options.length > 0
  if (asksHelp) return !isHelpRequest(pattern.programs)
  const isWholeProgram = wanted.options.length === 0 && operandValues(wanted).every((value) => /^\*+$/.test(value))
  return !isWholeProgram && !namesLookingForm(pattern)
}

function namesLookingForm({ programs }: CommandPattern): boolean {
  const program = programs.at(-1)
  return program !== undefined && onlyLooks(program) && !listsByDefault(program)
}

/** A pattern with a folder matches a path that ends so, and never a program that is found on PATH. */
function isSameProgram(
  wanted: Program,
  given: Program,
  outer: Program | undefined,
  folder: string | undefined,
): boolean {
  if (![given.name, withoutVersion(given.name)].some((name) => matchesWildcard(wanted.name, name))) return false
  if (!wanted.path.includes('/') || wanted.path.startsWith('@')) return true
  if (!/[/.]/.test(given.path) && !outer?.interprets) return false
  const ending = posix.dirname(posix.normalize(wanted.path)).replace(/^(?:\.\.?(?:\/|$)|~\/?|\/)+/, '')
  return ending === '' || matchesWildcard(`*/${ending}`, `/${posix.dirname(resolvePath(given.path, folder))}`)
}

/** `>` stands for every way to send output to a file, and an operator alone for any target. */
function isSameRedirect(wanted: string, given: string): boolean {
  const [operator = '', target = '*'] = wanted.split(/ (.*)/s)
  const [givenOperator = '', givenTarget = ''] = given.split(/ (.*)/s)
  if (operator.startsWith('<<')) return givenOperator.replace('-', '') === operator
  const isAnyTarget = /^\*+$/.test(target)
  // With a target, the rule is about where output goes, from whichever stream.
  const ways = isAnyTarget ? /^&?>[>|]?$/ : /^[\d&]?>[>|]?$/
  if (operator === '>' ? !ways.test(givenOperator) : operator !== givenOperator) return false
  if (isAnyTarget) return operator !== '>' || givenTarget !== '/dev/null'
  return matchesWildcard(target.toLowerCase(), givenTarget.toLowerCase())
}
