// Follows a shell script command by command, with the folder, the branch and the variables that each one sees.

import { checkoutOf, isAbsolute, type PathContext } from '../paths.js'
import { pathsIn } from '../shell/index.js'
import { ASSIGNMENT, type Invocation, invocationsOf } from '../shell/unwrap.js'
import type { Action, Effect } from './action.js'
import { operandValues } from './arguments.js'
import { commandEffects, enter, type Run, type ShellState } from './command.js'
import { expandCommand, expandWord, inputOf, substitutionsOf, UNKNOWN, Variables } from './expansion.js'
import { type Program, readCommand } from './programs.js'
import { outputOf, redirectsOf } from './streams.js'

/** Commands that start commands are followed this deep. */
const MAX_DEPTH = 3
/** A command in a `for` loop is read once for each of the loop's first values. */
const MAX_TURNS = 16
const MAX_EXPORTED = 16
/** Loops and inner commands multiply, so they are read up to this many characters in all. */
const MAX_EXTRA_CHARS = 20_000
const COST_OF_COMMAND = 100
/** Where people keep worktrees inside a checkout. Each is on a branch of its own. */
const MAY_BE_WORKTREE = /(?:^|\/)(?:\.\w[^/]*|(?:work)?trees)\//

/** `branch` is that of the checkout at `home`, the session's folder. The script runs at `start`. */
export function shellActions(script: string, home: PathContext, start: PathContext, branch?: string): Action[] {
  const effects = new ScriptReader(home, branch).script(script, start, 0)
  return invocationsOf(script).flatMap(({ waitsFor }, step) =>
    (effects[step] ?? []).map((effect) => ({ ...effect, step, ...(waitsFor.length > 0 && { waitsFor }) })),
  )
}

class ScriptReader implements ShellState {
  readonly exported: string[] = []
  readonly written = new Map<string, string | undefined>()
  private readonly variables = new Variables()
  private charsLeft = MAX_EXTRA_CHARS

  constructor(
    private readonly home: PathContext,
    public branch: string | undefined,
  ) {}

  isHome(paths: PathContext | undefined): boolean {
    const top = this.topOf(this.home)
    if (paths === undefined || this.topOf(paths) !== top) return false
    return paths.cwd === this.home.cwd || !MAY_BE_WORKTREE.test(paths.cwd?.slice(top?.length) ?? '')
  }

  /** The effects of each of a script's commands. */
  script(script: string, start: PathContext | undefined, depth: number): Effect[][] {
    const pathsBySubshell = new Map([['', start]])
    let previousPaths: PathContext | undefined
    let output: string | undefined
    return invocationsOf(script).map((command) => {
      const paths = pathsIn(command.subshells, pathsBySubshell)
      const piped = command.operator === '|' ? output : undefined
      output = undefined
      return this.turnsOf(command).flatMap((turn, at) => {
        if (at + depth > 0 && !this.canAfford(command.written, command.stdin)) return []
        for (const [name, value] of [...turn, ...this.factsAt(paths)]) this.variables.set(name, value)
        const run = this.expand(command, paths, piped)
        const program = run.programs.at(-1)
        const inner = this.substituted(command, paths, depth)
        this.assign(run.words, program)
        output = run.output
        if (program && /^(?:cd|pushd|popd)$/.test(program.name)) {
          const [folder] = operandValues(program)
          const goesBack = folder === '-' || program.name === 'popd'
          pathsBySubshell.set(command.subshells.join(), goesBack ? previousPaths : enter(folder, paths))
          previousPaths = paths
        }
        // The step's own command comes first, unless it only sets a variable.
        return program ? [...this.effects(run, depth), ...inner] : [...inner, ...this.effects(run, depth)]
      })
    })
  }

  private effects(run: Run, depth: number): Effect[] {
    const { effects, started, paths } = commandEffects(run, this)
    if (depth >= MAX_DEPTH || this.charsLeft <= 0) return effects
    const inner = started.flatMap((command) => {
      if (typeof command === 'string')
        return this.canAfford([command]) ? this.script(command, paths, depth + 1).flat() : []
      if (!this.canAfford(command)) return []
      return this.effects({ words: command, shown: command, ...readCommand(command), paths, redirects: [] }, depth + 1)
    })
    return [...effects, ...inner.map(asInner)]
  }

  /** What the commands in `$(…)` do. The `cat` that only hands on a here-document is left out. */
  private substituted({ outerWords, assigned }: Invocation, paths: PathContext | undefined, depth: number): Effect[] {
    if (depth >= MAX_DEPTH || this.charsLeft <= 0) return []
    return [...assigned, ...outerWords]
      .flatMap(({ parts }) => substitutionsOf(parts))
      .filter((script) => !/^\s*cat\s*<<-?\s*\S+\n/.test(script))
      .flatMap((script) => this.script(script, paths, depth + 1).flat())
      .map(asInner)
  }

  private expand(command: Invocation, paths: PathContext | undefined, piped: string | undefined): Run {
    const { operator, background } = command
    const { words, shown } = expandCommand(command, this.variables)
    const { programs } = readCommand(words)
    const input = inputOf(command.redirects, this.variables) ?? piped
    const output = outputOf(programs, words, input)
    const redirects = redirectsOf(command.redirects, this.variables)
    return { words, shown, programs, paths, input, output, redirects, operator, background }
  }

  /** Takes the cost of a command that is read a second time, or inside another, from what is left. */
  private canAfford(words: readonly string[], input = ''): boolean {
    if (this.charsLeft > 0) this.charsLeft -= COST_OF_COMMAND + words.join(' ').length + input.length
    return this.charsLeft > 0
  }

  private assign(words: string[], program: Program | undefined): void {
    if (program?.name === 'read') for (const name of operandValues(program)) this.variables.set(name, UNKNOWN)
    if (program && !/^(?:export|local|declare|readonly)$/.test(program.name)) return
    for (const setting of words.filter((word) => ASSIGNMENT.test(word))) {
      const [name = '', value = ''] = setting.split(/=(.*)/s)
      this.variables.set(name, value)
      if (program?.name === 'export' && this.exported.length < MAX_EXPORTED) this.exported.push(setting)
    }
  }

  /** The values of the loops' variables at each turn. */
  private turnsOf({ loops }: Invocation): [string, string][][] {
    let turns: [string, string][][] = [[]]
    for (const { name, values } of loops) {
      const expanded = values.slice(0, MAX_TURNS).flatMap((word) => expandWord(word, this.variables))
      const settings = (expanded.length > 0 ? expanded.slice(0, MAX_TURNS) : [UNKNOWN]).map(
        (value): [string, string] => [name, value],
      )
      turns = turns.flatMap((turn) => settings.map((setting) => [...turn, setting])).slice(0, MAX_TURNS)
    }
    return turns
  }

  /** What a script can ask about where it is. */
  private factsAt(paths: PathContext | undefined): [string, string][] {
    const folder = paths?.cwd && isAbsolute(paths.cwd) ? paths.cwd : UNKNOWN
    const branch = (this.isHome(paths) && this.branch) || UNKNOWN
    return [
      ['PWD', folder],
      ['$(pwd)', folder],
      ['$(git rev-parse --show-toplevel)', (paths?.cwd && checkoutOf(paths.cwd, paths.checkouts)) || UNKNOWN],
      ['$(git branch --show-current)', branch],
      ['$(git rev-parse --abbrev-ref HEAD)', branch],
    ]
  }

  /** Where no checkout is known, the session's folder stands for its top. */
  private topOf({ cwd = '.', checkouts }: PathContext): string | undefined {
    const isBelowHome = isAbsolute(cwd) ? cwd.startsWith(`${this.home.cwd}/`) : !cwd.startsWith('..')
    return checkoutOf(cwd, checkouts) ?? (isBelowHome ? this.home.cwd : cwd)
  }
}

/** A command that another one starts is no link of the call's own chain. */
function asInner(effect: Effect): Effect {
  return effect.kind === 'run' ? { ...effect, operator: undefined, inner: true } : effect
}
