// What one shell command does, once its words are expanded.

import { fromHome, isAbsolute, locate, type PathContext } from '../paths.js'
import { within } from '../shell/index.js'
import { SQL_CLIENTS } from '../shell/programs.js'
import type { Effect, RunAction } from './action.js'
import { operandValues, optionValues } from './arguments.js'
import { type ExpandedWords, known, UNKNOWN } from './expansion.js'
import { type FileUse, looksLikeFile } from './file-change.js'
import { branchesOf, switchOf } from './git.js'
import { messageOf } from './message.js'
import { type Program, readCommand } from './programs.js'
import { isHelpRequest, onlyLooks } from './read-only.js'
import { fileUsesOf } from './shell-files.js'
import { readScript } from './sql.js'
import { startedCommands } from './started.js'
import { type Redirect, redirectUses } from './streams.js'

export interface Run extends ExpandedWords, Pick<RunAction, 'operator' | 'background'> {
  programs: Program[]
  redirects: Redirect[]
  /** Missing after a `cd` to somewhere unknown. */
  paths: PathContext | undefined
  /** The text that it is given, and the text that it prints, if the script shows them. */
  input?: string
  output?: string
}

/** What the earlier commands of a script have left behind. */
export interface ShellState {
  /** The current branch of the session's checkout. */
  branch: string | undefined
  /** As `NAME=value`. */
  exported: readonly string[]
  /** The text of each file that the script has written. */
  written: Map<string, string | undefined>
  /** Whether a folder is in the session's checkout. */
  isHome(paths: PathContext | undefined): boolean
}

interface CommandEffects {
  effects: Effect[]
  /** The commands that it starts, as words or as a script, and where it does so. */
  started: (string | string[])[]
  paths: PathContext | undefined
}

/** A session's actions are stored, so a message or a script among the words is cut to its opening. */
const MAX_WORD_CHARS = 200
const KEPT_OF_LONG_WORD = 40
/** With these a program runs as if it had been started in another folder. */
const FOLDER_FLAGS = new Map([
  ['git', '-C'],
  ['go', '-C'],
  ['make', '--directory'],
  ['patch', '--directory'],
  ['uv', '--directory'],
  ['npm', '--prefix'],
  ['pnpm', '--dir'],
  ['yarn', '--cwd'],
  ['bun', '--cwd'],
])
/** They may run a database's client somewhere else. */
const REMOTE_RUNNER = /^(?:docker|docker-compose|podman|kubectl|ssh)$/

/** Also updates `state`. */
export function commandEffects(run: Run, state: ShellState): CommandEffects {
  const { programs, input } = run
  const paths = programs.reduce(enterByFlag, run.paths)
  const place = { folder: paths && locate('.', paths).id, branch: state.isHome(paths) ? state.branch : undefined }
  if (isHelpRequest(programs))
    return { effects: [{ ...place, ...runAction(run, state), readOnly: true, asksHelp: true }], started: [], paths }
  const files = [
    ...located(fileUsesOf(programs, input), paths),
    ...located(redirectUses(run.redirects, run.output), run.paths),
  ]
  const writes = files.filter(({ kind }) => kind !== 'read' && kind !== 'commit')
  const action = { ...runAction(run, state), ...(writes.length > 0 && { readOnly: undefined }) }
  const git = programs.at(-1)?.name === 'git' ? programs.at(-1) : undefined
  const branches = git ? new Set(branchesOf(git, place.branch)) : [place.branch]

  if (state.isHome(paths)) action.switchesTo = switchOf(programs.at(-1))
  if (action.switchesTo !== undefined) state.branch = action.switchesTo || undefined
  for (const { kind, path, text } of writes) state.written.set(path, kind === 'create' ? text : undefined)

  const effects = [...[...branches].map((branch) => ({ ...action, branch })), ...files, ...statementsOf(run)]
  return { effects: effects.map((effect) => ({ ...place, ...effect })), started: startedCommands(run), paths }
}

/** Where `cd` leads. */
export function enter(folder: string | undefined, paths: PathContext | undefined): PathContext | undefined {
  if (folder === undefined || folder.includes('*') || folder.includes(UNKNOWN)) return undefined
  if (!paths && !isAbsolute(folder)) return undefined
  return within(fromHome(folder, paths?.cwd), paths ?? { checkouts: [] })
}

function enterByFlag(paths: PathContext | undefined, program: Program): PathContext | undefined {
  const folders = optionValues(program, FOLDER_FLAGS.get(program.name) ?? '')
  return folders.reduce((from, folder) => enter(folder, from), paths)
}

function runAction(run: Run, { exported, written }: ShellState): Effect<RunAction> {
  const { shown, paths, input, operator, background } = run
  const program = run.programs.at(-1)
  const read = (path: string): string | undefined =>
    /^(?:-|\/dev\/stdin)$/.test(path) ? input : paths && written.get(locate(path, paths).id)
  const redirects = run.redirects.map(({ operator, target }) => `${operator} ${shortened(target)}`.trim())
  const commandLine = [...shown, ...redirects].join(' ').replaceAll(UNKNOWN, '…')
  return {
    kind: 'run',
    words: shown.map(shortened),
    readOnly: (program && onlyLooks(program)) || undefined,
    env: exported.length > 0 ? exported.map(shortened) : undefined,
    operator,
    background,
    redirects: redirects.length > 0 ? redirects : undefined,
    ...((program && messageOf(program, read)) ?? { text: commandLine }),
  }
}

/**
 * What is not known of a path's end becomes `…`, which only a wildcard matches. A path whose start is not known is
 * left out.
 */
function located(uses: FileUse[], paths: PathContext | undefined): FileUse[] {
  return uses.flatMap(({ kind, path, text, recursive }) => {
    const isPlaced = !path.startsWith(UNKNOWN) && (paths !== undefined || isAbsolute(path))
    if (!isPlaced || /^(?:\/dev\/|nul$|-?$)/i.test(path)) return []
    const { id } = locate(fromHome(path.replaceAll(UNKNOWN, '…'), paths?.cwd), paths ?? { checkouts: [] })
    return { kind, path: id, text: known(text), recursive: (recursive && !looksLikeFile(id)) || undefined }
  })
}

function statementsOf({ programs, words, input }: Run): Effect[] {
  const program = programs.at(-1)
  // A container may be named after its client, so the last such word is the program.
  const remote = REMOTE_RUNNER.test(program?.name ?? '') ? words.findLastIndex((word) => SQL_CLIENTS.has(word)) : -1
  const client = remote < 0 ? program : readCommand(words.slice(remote)).programs[0]
  if (!client || !SQL_CLIENTS.has(client.name)) return []
  const takesOperands = client.name === 'sqlite3' || client.name === 'duckdb'
  const operands = takesOperands ? operandValues(client).filter((value) => /\s/.test(value)) : []
  return [...optionValues(client, '--command', '--execute'), ...operands, ...(input ? [input] : [])]
    .flatMap((sql) => readScript(sql).flat())
    .map((operation) => ({ kind: 'sql', ...operation, text: known(operation.text) }))
}

function shortened(word: string): string {
  const isLong = word.length > MAX_WORD_CHARS || word.includes('\n')
  const kept = isLong ? `${word.slice(0, KEPT_OF_LONG_WORD).split('\n')[0]} …` : word
  return kept.replaceAll(UNKNOWN, '…')
}
