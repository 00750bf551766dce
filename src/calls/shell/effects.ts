// What a command does to the world, as far as its words show.

import { CHANGES, partKey } from '../part.js'
import { creationChanges, locate, type PathContext } from '../paths.js'
import type { CommandLine } from './command-line.js'
import {
  BUILD_AND_TEST_PROGRAMS,
  BUILD_OR_TEST_WORD,
  EXIT_1_IS_ANSWER,
  READ_ONLY_GIT_COMMANDS,
  READ_ONLY_PROGRAMS,
  SQL_CLIENTS,
} from './programs.js'
import type { Word } from './script.js'
import type { Invocation } from './unwrap.js'

const SYSTEM_INSTALL =
  /^(?:(?:brew|apt|apt-get|dnf|yum|zypper|snap|choco|winget|scoop|conda|mamba|micromamba|pipx|gem|cargo|go|mise|asdf|volta|nvm|pyenv|uv tool) (?:install|use|link|upgrade|update|local|global)|apk add|corepack enable|rustup|pacman)\b/
const PACKAGE_INSTALL =
  /^(?:(?:npm|pnpm|yarn|bun) (?:install|i|ci|add|link|update)|yarn$|(?:pip3?|uv pip|poetry|pipenv|pdm|bundle|composer) (?:install|add|update|require)|uv (?:sync|add)|go (?:get|mod))\b/
const CHANGES_TASKS =
  /^npm (?:pkg|set-script|init)|^git (?:checkout|switch) (?!-[bc] )|^git (?:merge|pull|rebase|reset|cherry-pick|stash)|^(?:node|jq|python3?) .*package\.json/s
const CHANGES_TABLES =
  /migrat|alembic|\b(?:init|create|setup|seed)[-_]?(?:db|database|tables)|\bdb[: ](?:push|init|setup|reset|schema)/
const ADDS_COMMANDS = /^git config .*alias\.|^gh (?:extension|alias) |^(?:sudo )?(?:ln|install|cp|mv) .*\/bin\b/
const ACTIVATION = /^(?:source|\.|eval|(?:conda|micromamba|pyenv) activate|(?:nvm|fnm) use|alias)(?: |$)/
const SEARCH_PATH = /^(?:\w*PATH|VIRTUAL_ENV)=/
const PLAIN_PATH = /^[^\n]{1,200}$/
/** A command names few files that it writes; one that names more is working on a whole tree. */
const MAX_WRITTEN_PATHS = 12

/** Whether the command leaves the world as it was. */
export function isReadOnly(line: CommandLine, invocation: Invocation): boolean {
  const has = (pattern: RegExp): boolean => line.flags.some(({ name }) => pattern.test(name))
  if (invocation.writes.length > 0) return false
  if (line.program === 'git') return READ_ONLY_GIT_COMMANDS.has(line.subcommands[0] ?? '')
  if (line.program === 'sed') return !has(/^-[a-zA-Z]?i|^--in-place/)
  if (line.program === 'find') return !has(/^-(?:delete|exec)/)
  return invocation.words.length === 0 || READ_ONLY_PROGRAMS.has(line.program) || has(/^--(?:help|version)$/)
}

export function exit1IsAnswer({ program, subcommands }: CommandLine): boolean {
  return (
    EXIT_1_IS_ANSWER.has(program) ||
    (program === 'git' && /^(?:grep|diff|config|check-ignore)$/.test(subcommands[0] ?? ''))
  )
}

export function isBuildOrTest(line: CommandLine): boolean {
  return (
    BUILD_AND_TEST_PROGRAMS.has(line.program) || BUILD_OR_TEST_WORD.test(`${headOf(line)} ${line.script?.value ?? ''}`)
  )
}

/** What the command does to where later commands find their programs and modules, if anything. */
export function activation(line: CommandLine, invocation: Invocation): string | undefined {
  if (ACTIVATION.test(headOf(line))) return invocation.written.join(' ')
  const exports = line.program === 'export' || invocation.words.length === 0
  return exports ? invocation.written.find((word) => SEARCH_PATH.test(word)) : undefined
}

/** The settings before a command that move its search for programs or modules. */
export function searchPaths(invocation: Invocation): string[] {
  return invocation.env.filter((setting) => SEARCH_PATH.test(setting))
}

/** What the success of a command that is not read-only may have changed. */
export function changesOf(line: CommandLine, invocation: Invocation, paths: PathContext | undefined): string[] {
  const changes: string[] = [CHANGES.workspace, ...installChanges(line)]
  const text = invocation.written.join(' ')
  if (CHANGES_TASKS.test(text)) changes.push(CHANGES.scripts)
  if (CHANGES_TABLES.test(text) || isSqlScript(line, invocation)) changes.push(CHANGES.schema, CHANGES.tables)
  if (ADDS_COMMANDS.test(text) || isPipedInstaller(line, invocation)) changes.push(CHANGES.programs)
  if (!paths) return changes
  for (const path of writtenPaths(line, invocation).slice(0, MAX_WRITTEN_PATHS))
    changes.push(...creationChanges(locate(path, paths)))
  return changes
}

function installChanges(line: CommandLine): string[] {
  const head = headOf(line)
  if (!SYSTEM_INSTALL.test(head) && !PACKAGE_INSTALL.test(head)) return []
  // Python's packages put programs on PATH, and a list of them does not say which.
  const unnamed =
    /^(?:pip|uv pip)/.test(head) && line.flags.some(({ name }) => /^(?:-[re]|--requirement|--editable)$/.test(name))
  const global =
    unnamed || SYSTEM_INSTALL.test(head) || line.flags.some(({ name }) => name === '-g' || name === '--global')
  const named = line.operands.map(({ value }) => partKey('program', value.split(/[=@<>[]/)[0] ?? ''))
  return [CHANGES.packages, ...named, ...(global ? [CHANGES.programs] : [])]
}

function isSqlScript({ program, flags }: CommandLine, { reads }: Invocation): boolean {
  return SQL_CLIENTS.has(program) && (reads.length > 0 || flags.some(({ name }) => name === '-f' || name === '--file'))
}

/** The `sh` of `curl … | sh`. */
function isPipedInstaller({ program, script }: CommandLine, { stdin }: Invocation): boolean {
  return /^(?:ba|z)?sh$/.test(program) && !script && stdin === undefined
}

export function headOf({ program, subcommands }: CommandLine): string {
  return [program, ...subcommands].join(' ')
}

function writtenPaths(line: CommandLine, invocation: Invocation): string[] {
  const values = (words: Word[]): string[] => words.filter(({ dynamic }) => !dynamic).map(({ value }) => value)
  const targets = values(invocation.writes)
  if (READ_ONLY_PROGRAMS.has(line.program) || /^rm(?:dir)?$/.test(line.program)) return targets
  const operands = values(line.operands)
  const folder = operands.at(-1) ?? ''
  const copies =
    /^(?:cp|mv|ln)$/.test(line.program) && PLAIN_PATH.test(folder)
      ? operands.slice(0, -1).map((source) => `${folder}/${source.split('/').at(-1)}`)
      : []
  const attached = line.flags.map(({ value = '' }) => value).filter((value) => /[./]/.test(value))
  return [...new Set([...targets, ...operands, ...copies, ...attached].filter((path) => PLAIN_PATH.test(path)))]
}
