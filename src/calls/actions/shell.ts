// What a shell script does. It is read command by command, with the folder, branch and variables that each one sees.

import type { Redirection } from 'unbash'
import { checkoutOf, isAbsolute, locate, type PathContext } from '../paths.js'
import { pathsIn, within } from '../shell/index.js'
import { SQL_CLIENTS } from '../shell/programs.js'
import { wordOf } from '../shell/script.js'
import { ASSIGNMENT, type Invocation, invocationsOf } from '../shell/unwrap.js'
import type { Action, Effect, RunAction } from './action.js'
import { hasOption, operandValues, optionValues } from './arguments.js'
import { expandText, expandWord, inputOf, known, substitutionsOf, UNKNOWN } from './expansion.js'
import type { FileUse } from './file-change.js'
import { branchesOf, switchOf } from './git.js'
import { messageOf } from './message.js'
import { type Program, readCommand } from './programs.js'
import { isHelpRequest, onlyLooks } from './read-only.js'
import { fileUsesOf } from './shell-files.js'
import { readScript } from './sql.js'
import { startedCommands } from './started.js'

/** One command, with its words expanded. */
interface Run {
  words: string[]
  /** Missing after a `cd` to somewhere unknown. */
  paths: PathContext | undefined
  /** The text that it is given, if the script shows it. */
  input?: string
  depth: number
}

const MAX_DEPTH = 3
/** A `for` loop is read once for each of its first values. */
const MAX_TURNS = 16
const MAX_WORDS = 100
const MAX_WORD_CHARS = 200
const KEPT_OF_LONG_WORD = 40
/** With these a program runs as if it had been started in another folder. */
const FOLDER_FLAGS = new Map([
  ['git', '-C'],
  ['go', '-C'],
  ['make', '--directory'],
  ['uv', '--directory'],
  ['npm', '--prefix'],
  ['pnpm', '--dir'],
  ['yarn', '--cwd'],
  ['bun', '--cwd'],
])

/** `branch` is that of the checkout at `home`, the session's folder. The script runs at `start`. */
export function shellActions(
  script: string,
  home: PathContext,
  start: PathContext,
  branch: string | undefined,
): Action[] {
  return new ScriptReader(home, branch)
    .read(script, start, 0)
    .flatMap(({ effects, waitsFor }, step) =>
      effects.map((effect) => ({ ...effect, step, ...(waitsFor.length > 0 && { waitsFor }) })),
    )
}

class ScriptReader {
  private readonly variables = new Map([['HOME', '~']])
  private readonly exported: string[] = []
  /** The text of each file that the script has written. */
  private readonly written = new Map<string, string | undefined>()
  /** The current branch of each checkout, where it is known. */
  private readonly branches = new Map<string | undefined, string | undefined>()

  constructor(start: PathContext, branch: string | undefined) {
    this.branches.set(checkoutAt(start), branch)
  }

  read(script: string, start: PathContext | undefined, depth: number): { effects: Effect[]; waitsFor: number[] }[] {
    const pathsBySubshell = new Map([['', start]])
    let printed: string | undefined
    return invocationsOf(script).map((command) => {
      const paths = pathsIn(command.subshells, pathsBySubshell)
      this.variables.set('PWD', paths?.cwd ?? UNKNOWN)
      const piped = command.operator === '|' ? printed : undefined
      const effects = turnsOf(command, this.variables).flatMap((turn) => {
        for (const [name, value] of turn) this.variables.set(name, value)
        const run = {
          words: this.expand(command),
          paths,
          input: inputOf(command.redirects, this.variables) ?? piped,
          depth,
        }
        const program = readCommand(run.words).programs.at(-1)
        printed = program && printedBy(program, run.input)
        const effects = [...this.substituted(command, run), ...this.effects(run, command, printed)]
        if (program && /^(?:cd|pushd|popd)$/.test(program.name))
          pathsBySubshell.set(command.subshells.join(), enter(operandValues(program)[0], paths))
        this.assign(run.words, program)
        return effects
      })
      return { effects, waitsFor: command.waitsFor }
    })
  }

  /** The command's words with its variables and wrappers, as the programs receive them. */
  private expand({ env, assigned, outerWords, written }: Invocation): string[] {
    const own = written.slice(0, written.length - outerWords.length).filter((word) => ASSIGNMENT.test(word))
    const values = new Map(own.map((setting, at) => [setting, assigned[at]]))
    const settings = [...new Set([...env, ...own])].map((setting) => {
      const value = values.get(setting)
      return value ? setting.slice(0, setting.indexOf('=') + 1) + expandText(value, this.variables) : setting
    })
    const sudo = written[0] === 'sudo' && outerWords[0]?.value !== 'sudo' ? ['sudo'] : []
    return [...settings, ...sudo, ...outerWords.flatMap((word) => expandWord(word, this.variables))]
  }

  private assign(words: string[], program: Program | undefined): void {
    if (program && !/^(?:export|local|declare|readonly)$/.test(program.name)) return
    for (const setting of words.filter((word) => ASSIGNMENT.test(word))) {
      const [name = '', value = ''] = setting.split(/=(.*)/s)
      this.variables.set(name, value)
      if (program?.name === 'export') this.exported.push(shortened(setting))
    }
  }

  /** What the commands in `$(…)` do. Nothing waits for them to succeed. */
  private substituted({ outerWords, assigned }: Invocation, { paths, depth }: Run): Effect[] {
    if (depth >= MAX_DEPTH) return []
    return [...assigned, ...outerWords]
      .flatMap(({ parts }) => substitutionsOf(parts))
      .flatMap((script) => this.read(script, paths, depth + 1))
      .flatMap(({ effects }) => effects.map(asInner))
  }

  private effects(run: Run, command?: Invocation, printed?: string): Effect[] {
    const { programs } = readCommand(run.words)
    if (isHelpRequest(programs)) return []
    const paths = programs.reduce(enterByFlag, run.paths)
    const checkout = checkoutAt(paths)
    const place = { folder: paths && locate('.', paths).id, branch: paths && this.branches.get(checkout) }
    const redirected = redirectUses(command?.redirects ?? [], printed, this.variables)
    const files = [...located(fileUsesOf(programs, run.input), paths), ...located(redirected, run.paths)]
    const runs = this.runs(run, programs, place.branch, command).map((action) => ({
      ...place,
      ...action,
      readOnly: (action.readOnly && files.every(({ kind }) => kind === 'read')) || undefined,
    }))
    const switchesTo = runs[0]?.switchesTo
    if (switchesTo !== undefined) this.branches.set(checkout, switchesTo || undefined)
    for (const { kind, path, text } of files)
      if (kind !== 'read') this.written.set(path, kind === 'create' ? text : undefined)
    const started = run.depth < MAX_DEPTH ? startedCommands(programs, run.words, run.input) : []
    return [
      ...runs,
      ...[...files, ...statementsOf(programs, run)].map((effect) => ({ ...place, ...effect })),
      ...started.flatMap((words) => this.started(words, { paths, depth: run.depth + 1 })).map(asInner),
    ]
  }

  private started(command: string | string[], { paths, depth }: Omit<Run, 'words'>): Effect[] {
    if (typeof command !== 'string') return this.effects({ words: command, paths, depth })
    return this.read(command, paths, depth).flatMap(({ effects }) => effects)
  }

  private runs(run: Run, programs: Program[], current: string | undefined, command?: Invocation): Effect<RunAction>[] {
    const program = programs.at(-1)
    const git = program?.name === 'git' ? program : undefined
    const read = (path: string): string | undefined =>
      /^(?:-|\/dev\/stdin)$/.test(path) ? run.input : run.paths && this.written.get(locate(path, run.paths).id)
    const redirects = (command?.redirects ?? []).map(redirectText)
    const action: Effect<RunAction> = {
      kind: 'run',
      words: run.words.slice(0, MAX_WORDS).map(shortened),
      readOnly: program && onlyLooks(program),
      switchesTo: git && switchOf(git),
      env: this.exported.length > 0 ? [...this.exported] : undefined,
      operator: command?.operator,
      redirects: redirects.length > 0 ? redirects : undefined,
      ...((program && messageOf(program, read)) ?? {
        text: [...(command?.written ?? run.words), ...redirects].join(' '),
      }),
    }
    return (git ? [...new Set(branchesOf(git, current))] : [current]).map((branch) => ({ ...action, branch }))
  }
}

/** The values of the loops' variables at each turn. */
function turnsOf({ loops }: Invocation, variables: Map<string, string>): [string, string][][] {
  let turns: [string, string][][] = [[]]
  for (const { name, values } of loops) {
    const each = values.flatMap((word) => expandWord(word, variables))
    turns = turns
      .flatMap((turn) =>
        (each.length > 0 ? each : [UNKNOWN]).map((value): [string, string][] => [...turn, [name, value]]),
      )
      .slice(0, MAX_TURNS)
  }
  return turns
}

function checkoutAt(paths: PathContext | undefined): string | undefined {
  return paths?.cwd && (checkoutOf(paths.cwd, paths.checkouts) ?? paths.cwd)
}

function enter(folder: string | undefined, paths: PathContext | undefined): PathContext | undefined {
  if (folder === undefined || folder === '-' || folder.includes('*') || !known(folder)) return undefined
  return paths || isAbsolute(folder) ? within(folder, paths ?? { checkouts: [] }) : undefined
}

function enterByFlag(paths: PathContext | undefined, program: Program): PathContext | undefined {
  const folders = optionValues(program, FOLDER_FLAGS.get(program.name) ?? '')
  return folders.reduce((from, folder) => enter(folder, from), paths)
}

/** A glob stays in a path, and so does an unknown ending, as `*`. It then matches only a rule that covers all that it could be. */
function located(uses: FileUse[], paths: PathContext | undefined): FileUse[] {
  return uses.flatMap((use) => {
    const path = use.path.replaceAll(UNKNOWN, '*')
    if (use.path.startsWith(UNKNOWN) || /^(?:\/dev\/|nul$|-?$)/i.test(path) || !(paths || isAbsolute(path))) return []
    return { ...use, path: locate(path, paths ?? { checkouts: [] }).id, text: use.text?.replaceAll(UNKNOWN, '') }
  })
}

function redirectUses(
  redirects: readonly Redirection[],
  printed: string | undefined,
  variables: Map<string, string>,
): FileUse[] {
  return redirects.flatMap((redirect): FileUse[] => {
    if (redirect.type !== 'Redirect' || !redirect.target || redirect.operator.endsWith('&')) return []
    const path = expandText(wordOf(redirect.target), variables)
    if (redirect.operator === '<') return [{ kind: 'read', path }]
    const text = descriptorOf(redirect) === '2' ? undefined : printed
    return [{ kind: redirect.operator.endsWith('>>') ? 'edit' : 'create', path, text }]
  })
}

function redirectText(redirect: Redirection): string {
  const target = redirect.type === 'Redirect' ? shortened(redirect.target?.value ?? '') : ''
  return `${descriptorOf(redirect)}${redirect.operator} ${target}`.trim()
}

function descriptorOf({ descriptor }: Redirection): string {
  return descriptor?.type === 'FileDescriptor' && descriptor.value > 1 ? String(descriptor.value) : ''
}

/** What a program prints, where its words or its input show that. */
function printedBy(program: Program, input: string | undefined): string | undefined {
  const operands = operandValues(program)
  const unescaped = (text: string): string => text.replaceAll('\\n', '\n').replaceAll('\\t', '\t')
  if (program.name === 'tee' || (program.name === 'cat' && operands.length === 0)) return input
  if (program.name === 'echo') return hasOption(program, '-e') ? unescaped(operands.join(' ')) : operands.join(' ')
  if (program.name !== 'printf') return undefined
  const [format = '', ...values] = operands
  const lines = [unescaped(format).replace(/%[sd]/g, () => values.shift() ?? '')]
  return [...lines, ...values].join(values.length > 0 ? '\n' : '')
}

function statementsOf(programs: Program[], { words, input }: Run): Effect[] {
  const start = words.findIndex((word) => SQL_CLIENTS.has(word.slice(word.lastIndexOf('/') + 1)))
  // The client may run in a container, or on another machine.
  const isRun = programs.some(
    ({ name }) => SQL_CLIENTS.has(name) || /^(?:docker|docker-compose|podman|kubectl|ssh)$/.test(name),
  )
  const client = start >= 0 && isRun ? readCommand(words.slice(start)).programs[0] : undefined
  if (!client) return []
  const operands = /^(?:sqlite3|duckdb)$/.test(client.name)
    ? operandValues(client).filter((value) => /\s/.test(value))
    : []
  const scripts = [...optionValues(client, '--command', '--execute'), ...operands, ...(input ? [input] : [])]
  return scripts
    .flatMap((sql) => readScript(sql).flat())
    .map((operation) => ({ kind: 'sql', ...operation, text: known(operation.text) }))
}

/** A command that another one starts is no link of the call's own chain. */
function asInner(effect: Effect): Effect {
  return effect.kind === 'run' ? { ...effect, operator: undefined, inner: true } : effect
}

/** A session's actions are stored, so a message or a script among the words is cut to its opening. */
function shortened(word: string): string {
  const isLong = word.length > MAX_WORD_CHARS || word.includes('\n')
  const kept = isLong ? `${word.slice(0, KEPT_OF_LONG_WORD).split('\n')[0]} …` : word
  return kept.replaceAll(UNKNOWN, '$?')
}
