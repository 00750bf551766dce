// What a command does to the world, as far as its words show.

import { substitutionsOf } from '../actions/expansion.js'
import { commandOnlyLooks } from '../actions/read-only.js'
import { CHANGES, partKey } from '../part.js'
import { creationChanges, locate, type PathContext } from '../paths.js'
import { hasFlag, headOf } from './command-line.js'
import {
  BUILD_AND_TEST_PROGRAMS,
  BUILD_AND_TEST_WORDS,
  type Commands,
  EXIT_1_IS_ANSWER,
  isAmong,
  SQL_CLIENTS,
} from './programs.js'
import type { Word } from './script.js'
import { type Invocation, invocationsOf } from './unwrap.js'

const SYSTEM_VERB = /^ (?:install|use|link|upgrade|update|local|global)\b/
const SYSTEM_INSTALL: Commands = {
  'brew, apt, apt-get, dnf, yum, zypper, snap, choco, winget, scoop, conda, mamba, micromamba': SYSTEM_VERB,
  'pipx, gem, cargo, go, mise, asdf, volta, nvm, pyenv, uv tool': SYSTEM_VERB,
  'apk add, corepack enable, rustup, pacman': /^(?!\w)/,
}
const PACKAGE_INSTALL: Commands = {
  'npm, pnpm, yarn, bun': /^ (?:install|i|ci|add|link|update)\b/,
  'pip, pip3, uv pip, poetry, pipenv, pdm, bundle, composer': /^ (?:install|add|update|require)\b/,
  'uv sync, uv add, go get, go mod': /^(?!\w)/,
  yarn: /^$/,
}
const CHANGES_TASKS: Commands = {
  npm: /^ (?:pkg|set-script|init)/,
  git: /^ (?:(?:checkout|switch) (?!-[bc] )|merge|pull|rebase|reset|cherry-pick|stash)/,
}
const ADDS_COMMANDS: Commands = {
  'git config': /^ .*alias\./,
  'gh extension, gh alias': /^ /,
  'ln, install, cp, mv, sudo ln, sudo install, sudo cp, sudo mv': /^ .*\/bin\b/,
}
const ACTIVATION: Commands = {
  'source, ., eval, alias, conda activate, micromamba activate, pyenv activate, nvm use, fnm use': /^(?: |$)/,
}
const CHANGES_TABLES =
  /migrat|alembic|\b(?:init|create|setup|seed)[-_]?(?:db|database|tables)|\bdb[: ](?:push|init|setup|reset|schema)/
const PLAIN_PATH = /^[^\n]{1,200}$/
/** A command names few files that it writes; one that names more is working on a whole tree. */
const MAX_WRITTEN_PATHS = 12

/** Whether the command leaves the world as it was. */
export function isReadOnly(command: Invocation): boolean {
  const { writes, outerWords, assigned } = command
  if (writes.length > 0 || !looks(command)) return false
  // As in `url=$(gh pr create)`.
  const substituted = [...assigned, ...outerWords].flatMap(({ parts }) => substitutionsOf(parts))
  return substituted.every((script) => invocationsOf(script).every(isReadOnly))
}

function looks({ words }: Invocation): boolean {
  return commandOnlyLooks(words.map(({ value }) => value))
}

export function exit1IsAnswer({ program, subcommands: [first = ''] }: Invocation): boolean {
  return program === 'git' ? /^(?:grep|diff|config|check-ignore)$/.test(first) : EXIT_1_IS_ANSWER.has(program)
}

export function isBuildOrTest(command: Invocation): boolean {
  const { program, script } = command
  // A folder's name keeps its slash, and so does not count.
  const words = `${headOf(command)} ${script?.value ?? ''}`.match(/[^-:_./\s]+\/?/g) ?? []
  return BUILD_AND_TEST_PROGRAMS.has(program) || words.some((word) => BUILD_AND_TEST_WORDS.has(word))
}

/** What the command does to where later commands find their programs and modules, if anything. */
export function activation(command: Invocation): string | undefined {
  const { program, words, written } = command
  if (isAmong(ACTIVATION, headOf(command))) return written.join(' ')
  return program === 'export' || words.length === 0 ? written.find(setsSearchPath) : undefined
}

/** Whether a `NAME=value` moves the search for programs or modules. */
export function setsSearchPath(setting: string): boolean {
  return /^(?:\w*PATH|VIRTUAL_ENV)=/.test(setting)
}

/** What the success of a command that is not read-only may have changed. */
export function changesOf(command: Invocation, paths: PathContext | undefined): string[] {
  const created = (path: string): string[] => (paths ? creationChanges(locate(path, paths)) : [])
  const acts = !looks(command)
  const files = [...literals(command.writes), ...(acts ? writtenOperands(command) : [])]
  const plain = [...new Set(files)].filter((path) => PLAIN_PATH.test(path)).slice(0, MAX_WRITTEN_PATHS)
  return [CHANGES.workspace, ...(acts ? broadChanges(command) : []), ...plain.flatMap(created)]
}

function broadChanges(command: Invocation): string[] {
  const { program, script, stdin, code = stdin ?? '', reads, written } = command
  const text = written.join(' ')
  const isSqlScript = SQL_CLIENTS.has(program) && (reads.length > 0 || hasFlag(command, /^(?:-f|--file)$/))
  // The `sh` of `curl … | sh`.
  const isPipedInstaller = /^(?:ba|z)?sh$/.test(program) && !script && stdin === undefined
  // Of code that writes files, `mapCodeContents` keeps this name as a statement of its own.
  const editsManifest = code.split('; ').includes('package.json')
  const changes = installChanges(command)
  if (isAmong(CHANGES_TASKS, text) || editsManifest) changes.push(CHANGES.scripts)
  if (CHANGES_TABLES.test(text) || isSqlScript) changes.push(CHANGES.schema, CHANGES.tables)
  if (isAmong(ADDS_COMMANDS, text) || isPipedInstaller) changes.push(CHANGES.programs)
  return changes
}

function installChanges(command: Invocation): string[] {
  const head = headOf(command)
  if (!isAmong(SYSTEM_INSTALL, head) && !isAmong(PACKAGE_INSTALL, head)) return []
  // Python's packages put programs on PATH, and a list of them does not say which.
  const unnamed = /^(?:pip|uv pip)/.test(head) && hasFlag(command, /^(?:-[re]|--requirement|--editable)$/)
  const global = unnamed || isAmong(SYSTEM_INSTALL, head) || hasFlag(command, /^(?:-g|--global)$/)
  const named = command.operands.map(({ value }) => partKey('program', value.split(/[=@<>[]/)[0] ?? ''))
  return [CHANGES.packages, ...named, ...(global ? [CHANGES.programs] : [])]
}

function literals(words: Word[]): string[] {
  return words.filter(({ dynamic }) => !dynamic).map(({ value }) => value)
}

function writtenOperands({ program, operands, flags }: Invocation): string[] {
  if (/^rm(?:dir)?$/.test(program)) return []
  const named = literals(operands)
  const folder = named.at(-1) ?? ''
  const sources = /^(?:cp|mv|ln)$/.test(program) && PLAIN_PATH.test(folder) ? named.slice(0, -1) : []
  const copies = sources.map((source) => `${folder}/${source.split('/').at(-1)}`)
  const attached = flags.map(({ value = '' }) => value).filter((value) => /[./]/.test(value))
  return [...named, ...copies, ...attached]
}
