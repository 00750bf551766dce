// Whether a command is a case of a command pattern: the same program, with at least the pattern's arguments.

import { posix } from 'node:path'
import type { Action, RunAction } from '../actions/action.js'
import { operandValues } from '../actions/arguments.js'
import { type Command, impliedProgram, type Program, readCommand, withoutVersion } from '../actions/programs.js'
import { listsByDefault, onlyLooks } from '../actions/read-only.js'
import { shellActions } from '../actions/shell.js'
import { resolvePath } from '../paths.js'
import { quote } from '../shell/quote.js'
import { ASSIGNMENT } from '../shell/unwrap.js'
import { hasArguments } from './arguments.js'
import { type CommandPattern, isAnyCommand, parseCommandPattern } from './command-pattern.js'
import { matchesWildcard } from './glob.js'
import { isRunOf, stepName, stepPrograms } from './step.js'

export interface MatchOptions {
  /** The pattern names a step that is owed, which any way of running it counts for. */
  asStep?: boolean
  /** All the actions of the call, for a pattern that joins several commands. */
  siblings?: readonly Action[]
}

const commands = new WeakMap<RunAction, Command>()

export function matchesCommand(
  pattern: string,
  action: RunAction,
  options: MatchOptions & { bare?: boolean },
): boolean {
  const chain = parseCommandPattern(pattern)
  if (options.asStep) return matchesStep(chain, action)
  const at = subjectOf(chain)
  const subject = chain[at]
  if (!subject || !matchesOne(subject, action, options.bare)) return false
  const runs = (options.siblings ?? []).filter((each): each is RunAction => each.kind === 'run' && !each.inner)
  return (
    chain.length === 1 ||
    (!action.inner && isLinked(chain, at, action, runs, -1) && isLinked(chain, at, action, runs, 1))
  )
}

/** Whether running `command` is a case of `pattern`. */
export function commandCovers(pattern: string, command: string): boolean {
  const start = { checkouts: [] }
  const siblings = shellActions(command.replace(/<([\w .|/:-]+)>/g, "'<$1>'"), start, start, undefined)
  return siblings.some(
    (action) => action.kind === 'run' && matchesCommand(pattern, { ...action, readOnly: false }, { siblings }),
  )
}

/** Words as a shell command. The name in an assignment is not quoted, since it would then be taken for a program. */
export function commandText(words: readonly string[]): string {
  return words.map((word) => (ASSIGNMENT.test(word) ? word.replace(/(?<==).+/s, quote) : quote(word))).join(' ')
}

/** The names under which the rules that a command could match are indexed. */
export function commandKeys(action: RunAction): string[] {
  const programs = [...withImplied(commandOf(action).programs), ...stepPrograms(commandOf(action))]
  return programs.flatMap(({ name }) => [name, withoutVersion(name), stepName(name)])
}

/** The first is the pattern's first program. One with `*` stands for any. */
export function commandPatternKeys(pattern: string): string[] {
  const chain = parseCommandPattern(pattern)
  const [subject, step] = [chain[subjectOf(chain)], stepOf(chain)]
  const names = [chain[0]?.programs[0], subject?.programs.at(-1)].map((program) => program?.name ?? '*')
  const stepNames = step ? stepPrograms(step).slice(0, 1) : []
  return [...names, ...stepNames.map(({ name }) => stepName(name))]
}

function commandOf(action: RunAction): Command {
  const command = commands.get(action) ?? readCommand([...(action.env ?? []), ...action.words])
  commands.set(action, command)
  return command
}

/** The command that a chain is about: `make` in `cd web && make`. */
function subjectOf(chain: readonly CommandPattern[]): number {
  const named = chain.findIndex((each) => !isAnyCommand(each) && each.programs[0]?.name !== 'cd')
  return Math.max(0, named >= 0 ? named : chain.findIndex((each) => !isAnyCommand(each)))
}

/** Agents often run the commands of a chain one by one, so its last stands for all. What that is piped to does not count. */
function stepOf(chain: readonly CommandPattern[]): CommandPattern | undefined {
  return (
    chain.findLast(
      ({ operator, programs: [first] }) => first && first.name !== 'cd' && operator !== '|' && operator !== '||',
    ) ?? chain[0]
  )
}

function matchesStep(chain: readonly CommandPattern[], action: RunAction): boolean {
  const step = stepOf(chain)
  if (!step || isSpared(step, action)) return false
  return matchesOne(step, action) || isRunOf(step, commandOf(action), action.folder)
}

/** Whether the chain goes on from `from` as the pattern does, backwards or forwards. Other commands may stand between. */
function isLinked(
  chain: readonly CommandPattern[],
  at: number,
  from: RunAction,
  runs: RunAction[],
  way: 1 | -1,
): boolean {
  const wanted = chain[at + way]
  if (!wanted) return true
  const operator = chain[Math.max(at, at + way)]?.operator
  for (let step = from.step + way; ; step += way) {
    const link = runs.find((run) => run.step === Math.max(step, step - way))?.operator
    const next = runs.find((run) => run.step === step)
    const isExact = operator === '|' || operator === '||' || operator === '&' || chain.some(isAnyCommand)
    if (!next || (isExact ? link !== operator : link === '||')) return false
    if (matchesOne(wanted, next) && isLinked(chain, at + way, next, runs, way)) return true
    // If the nearest command of a kind does not lead on, no later one does.
    if (matchesOne(wanted, next)) return false
  }
}

function matchesOne(pattern: CommandPattern, action: RunAction, bare?: boolean): boolean {
  const { env, programs } = commandOf(action)
  if (isSpared(pattern, action)) return false
  if (!pattern.env.every((wanted) => env.some((given) => matchesWildcard(wanted, given)))) return false
  if (!pattern.redirects.every((wanted) => action.redirects?.some((given) => isSameRedirect(wanted, given))))
    return false
  const given = withImplied(programs)
  let next = 0
  // A script is the same script by any interpreter.
  const named = pattern.programs.filter(
    (program, at) => !program.interprets || program.options.length > 0 || pattern.programs[at + 1]?.name.includes('*'),
  )
  return named.every((wanted) => {
    const isLast = wanted === named.at(-1)
    const matches = (program: Program, at: number): boolean =>
      at >= next &&
      isSameProgram(wanted, program, action.folder) &&
      hasArguments(wanted, withTargets(program, given[at + 1], action), isLast && bare === true)
    next = given.findIndex(matches) + 1
    return next > 0
  })
}

/** A form that only looks is no case of a command, unless the pattern names such a form, or the whole program. */
function isSpared({ programs }: CommandPattern, { readOnly }: RunAction): boolean {
  const wanted = programs.at(-1)
  if (!readOnly || !wanted || wanted.name === '*') return false
  const isWholeProgram = wanted.options.length === 0 && operandValues(wanted).every((value) => value === '*')
  return !isWholeProgram && (!onlyLooks(wanted) || listsByDefault(wanted))
}

function withImplied(programs: Program[]): Program[] {
  const last = programs.at(-1)
  const implied = last && impliedProgram(last)
  return implied ? [...programs, implied] : programs
}

/** An interpreter has its script as an operand, and a push the branch that it goes to, though it may not name that. */
function withTargets(program: Program, next: Program | undefined, { branch }: RunAction): Program {
  const [subcommand, remote = 'origin'] = operandValues(program)
  const isPush = program.name === 'git' && subcommand === 'push' && branch !== undefined
  const targets = isPush ? [remote, branch] : program.interprets && next ? [next.path] : []
  return { ...program, options: [...program.options, ...targets.map((value) => ({ name: '', value }))] }
}

/** A pattern with a folder matches a path that ends so. */
function isSameProgram(wanted: Program, given: Program, folder: string | undefined): boolean {
  if (![given.name, withoutVersion(given.name)].some((name) => matchesWildcard(wanted.name, name))) return false
  if (!wanted.path.includes('/')) return true
  if (!given.path.includes('/') && !given.isScript && !given.name.includes('.')) return false
  const ending = posix.normalize(wanted.path).replace(/^(?:\.\.\/|~\/|\/)+/, '')
  return matchesWildcard(`*/${ending}`, `/${resolvePath(given.path, folder)}`)
}

/** `>` stands for every way to send output to a file, and an operator alone for any target. */
function isSameRedirect(wanted: string, given: string): boolean {
  const [operator = '', target = '*'] = wanted.split(/ (.*)/s)
  const [givenOperator = '', givenTarget = ''] = given.split(/ (.*)/s)
  if (operator.startsWith('<<')) return givenOperator.replace('-', '') === operator
  // With a target, the rule is about where output goes, from whichever stream.
  const ways = target === '*' ? /^&?>[>|]?$/ : /^[\d&]?>[>|]?$/
  const isSameOperator = operator === '>' ? ways.test(givenOperator) : operator === givenOperator
  if (target === '*') return isSameOperator && givenTarget !== '/dev/null'
  return isSameOperator && matchesWildcard(target.toLowerCase(), givenTarget.toLowerCase())
}
