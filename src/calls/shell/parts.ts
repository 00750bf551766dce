import { posix } from 'node:path'
import { CHANGES, type Part, part, partKey } from '../part.js'
import { existingPathParts, locate, type PathContext } from '../paths.js'
import { hasFlag, headOf } from './command-line.js'
import { setsSearchPath } from './effects.js'
import {
  BASH_BUILTINS,
  BUILTINS,
  isAmong,
  ORDERED_OPERANDS,
  PATTERN_READERS,
  READERS,
  STANDALONE,
  SYSTEM_TOOLS,
  TASK_RUNNERS,
} from './programs.js'
import type { Word } from './script.js'
import { type Invocation, isInOtherShell } from './unwrap.js'

/** What the earlier commands of a script mean for this one. */
export interface ScriptState {
  /** Tells apart the shells of one machine. */
  shell: string
  /** Missing after a `cd` to somewhere unknown. */
  paths: PathContext | undefined
  /** What moved the search for programs and modules, such as an activated environment. */
  activated: string[]
  /** An earlier command may have created any file. */
  wrote: boolean
  changes: ReadonlySet<string>
}

/** These bound the look-ups that one command costs. */
const MAX_FLAGS = 48
const MAX_OPERANDS = 12
const MAX_OPERAND_CHARS = 200
/** A test's name, or Go's wildcard for the packages below a folder. */
const AFTER_PATH = /(?<=.)(?:::.*|\/\.\.\.)$/s
const IMPORT = /(?:^|;)[ \t]*(?:import|from) +([A-Za-z_]\w*)|(?:require\(|import\(| from )['"]([@\w][\w@/.-]*)['"]/gm

/** What the parts of one command belong to. */
interface Owner {
  /** The program, or the interpreter with its script, and the subcommands. */
  head: string
  /** Names the folder and package, as ` in web`, since a project's own tasks mean something else in each. */
  place: string
  /** The same, without the package. */
  folder: string
  /** The changes after which the program may accept other flags and subcommands. */
  upgrades: string[]
}

/** The parts of one command. */
export function commandParts(command: Invocation, state: ScriptState): Part[] {
  const { paths, changes } = state
  const [first] = command.words
  if (!first || first.dynamic) return []
  const folder = paths ? locate('.', paths).id : '?'
  const script = command.script && paths ? locate(command.script.value, paths).id : command.script?.value
  const head = [script ? `${first.value} ${script}` : command.program, ...command.subcommands].join(' ')
  const place = placeOf([folder, ...command.selectors])
  const owner = { head, place, folder: placeOf([folder]), upgrades: upgradesOf(command, first.value) }
  const parts = [
    ...programParts(command, first.value, state),
    ...moduleParts(command, first.value, folder, state),
    ...pathParts(command, state),
    ...subcommandParts(command, script ?? command.program, owner),
    ...flagParts(command, first.value, owner, state),
    ...operandParts(command, head + owner.place, state),
    part('command', head + owner.place, headOf(command), { invalidatedBy: [CHANGES.packages] }),
  ]
  for (const each of parts)
    if (changes.has(each.key) || each.invalidatedBy?.some((change) => changes.has(change))) each.unsure = true
  return parts
}

function placeOf(names: string[]): string {
  const place = names.filter((name) => name !== '.').join(' ')
  return place && ` in ${place}`
}

function upgradesOf({ program, script }: Invocation, executable: string): string[] {
  if (script || /^(?!\/).*\//.test(executable)) return [CHANGES.workspace]
  if (SYSTEM_TOOLS.has(program) || STANDALONE.has(program)) return [CHANGES.programs]
  // Plugins add flags, and a task's flags are those of whatever it runs.
  return [CHANGES.programs, CHANGES.packages, ...(TASK_RUNNERS.has(program) ? [CHANGES.scripts] : [])]
}

function programParts(command: Invocation, executable: string, state: ScriptState): Part[] {
  const found = (name: string, via?: string): Part[] => {
    if (BUILTINS.has(name)) return []
    // A shell that the command starts has builtins of its own.
    if (BASH_BUILTINS.has(name))
      return isInOtherShell(command) ? [] : [part('program', `${name} in ${state.shell}`, name, { local: true })]
    const context = searchContext(command, state, via)
    const invalidatedBy: string[] = context ? [CHANGES.programs, CHANGES.packages] : [CHANGES.programs]
    const probe = context ? undefined : { program: name }
    const place = context || inPowerShell(state)
    if (place !== context) invalidatedBy.push(partKey('program', name))
    return [part('program', name + place, name, { local: true, generated: via !== undefined, invalidatedBy, probe })]
  }
  const wrappers = command.wrappers.flatMap((name) => found(name))
  if (!executable.includes('/')) return [...wrappers, ...found(executable, command.via)]
  if (!state.paths) return wrappers
  const { id, outside } = locate(executable, state.paths)
  const traits = { local: outside, invalidatedBy: [partKey('path', id)], unsure: state.wrote }
  return [...wrappers, part('program', outside || id.includes('/') ? id : `./${id}`, executable, traits)]
}

/** Beside Git Bash on one machine, PowerShell lacks its programs, and has aliases such as `ls` with other flags. */
function inPowerShell({ shell }: ScriptState): string {
  return /powershell|pwsh/i.test(shell) ? ` in ${shell}` : ''
}

/** The modules that a program needs. One that handles errors may only be probing for them. */
export function importsOf(code: string): string[] {
  return /\b(?:try|except|catch)\b/.test(code) ? [] : [...code.matchAll(IMPORT)].map(([, py, js]) => py ?? js ?? '')
}

function moduleParts(command: Invocation, interpreter: string, folder: string, state: ScriptState): Part[] {
  if (!/python|node|tsx|bun/.test(interpreter)) return []
  const { module, code, script, stdin = '', via } = command
  const names = module ? [module] : importsOf(code ?? (script ? '' : stdin))
  const owner = `${interpreter}${searchContext(command, state, via)}${folder === '.' ? '' : ` in ${folder}`}`
  return [...new Set(names)].slice(0, MAX_OPERANDS).map((name) => {
    // It may as well be a file of the project.
    const files = ['', '.py'].map((ending) => partKey('path', posix.join(folder, name.replaceAll('.', '/') + ending)))
    const invalidatedBy = [CHANGES.packages, ...files]
    return part('module', `${name} for ${owner}`, name, { owner, local: true, invalidatedBy, unsure: state.wrote })
  })
}

function pathParts(command: Invocation, { paths, wrote }: ScriptState): Part[] {
  if (!paths) return []
  const { program, words, script, reads, silenced } = command
  // These ask whether the path is there.
  const probing = silenced || program === 'find'
  const executable = words.slice(0, 1).filter(({ value }) => value.includes('/'))
  return [...executable, ...(script ? [script] : []), ...reads, ...requiredOperands(command)]
    .filter(({ dynamic, value }) => !dynamic && /^[^-]/.test(value))
    .slice(0, MAX_OPERANDS)
    .flatMap(({ value }) => existingPathParts(locate(value, paths), wrote || probing))
}

function requiredOperands(command: Invocation): Word[] {
  const { program, operands, flags } = command
  if (program === 'rm' && hasFlag(command, /^-[a-zA-Z]{0,4}f|^--force/)) return []
  if (READERS.has(program)) return operands
  if (program === 'cp' || program === 'mv') return operands.slice(0, -1)
  if (program === 'find') return operands.slice(0, flags[0]?.value === operands[0]?.value ? 0 : 1)
  if (!PATTERN_READERS.has(program) || hasFlag(command, /^--(?:arg|raw|slurp)/)) return []
  // BSD sed takes an empty word after -i.
  const rest = operands.filter(({ value }) => value !== '')
  return hasFlag(command, /^-[ef]$|^--files$/) && program !== 'jq' ? rest : rest.slice(1)
}

function subcommandParts(command: Invocation, runs: string, { place, upgrades }: Owner): Part[] {
  if (hasFlag(command, /^--if-present$/)) return []
  const isTask = TASK_RUNNERS.has(command.program)
  return command.subcommands.map((name, index) => {
    const owner = [runs, ...command.subcommands.slice(0, index)].join(' ')
    const traits = { owner, invalidatedBy: isTask && index > 0 ? [CHANGES.scripts] : upgrades }
    return part(isTask ? 'script' : 'subcommand', `${owner} ${name}${isTask ? place : ''}`, name, traits)
  })
}

function flagParts(command: Invocation, interpreter: string, of: Owner, state: ScriptState): Part[] {
  const { program, flags } = command
  const { paths, wrote } = state
  const task = TASK_RUNNERS.has(program) ? of.head + of.place : of.head
  const local = SYSTEM_TOOLS.has(program)
  const place = local ? inPowerShell(state) : ''
  return flags.slice(0, MAX_FLAGS).flatMap(({ name, value, reader, selects }) => {
    const owner = selects ? of.head + of.folder : { interpreter, command: task, next: `${task} --` }[reader]
    const invalidatedBy = reader === 'interpreter' ? [CHANGES.programs] : of.upgrades
    const joined = local && program !== 'find' && /^-[a-zA-Z]{2,6}$/.test(name)
    const names = joined ? [name, ...[...name.slice(1)].map((letter) => `-${letter}`)] : [name]
    const parts = names.map((each) => part('flag', `${owner} ${each}${place}`, each, { owner, local, invalidatedBy }))
    if (value === undefined || value.length > MAX_OPERAND_CHARS) return parts
    // A value may be a file, or a name that the project's manifest defines.
    const definedBy = [CHANGES.scripts, partKey('path', paths ? locate(value, paths).id : value)]
    const traits = { owner: `${owner} ${name}`, local, unsure: wrote, invalidatedBy: [...invalidatedBy, ...definedBy] }
    return [...parts, part('option', `${owner} ${name}=${value}`, value, traits)]
  })
}

function operandParts(command: Invocation, owner: string, { paths, wrote }: ScriptState): Part[] {
  const { program, operands, flags } = command
  // What these name need not exist.
  if (operands.length === 0 || /^(?:touch|mkdir|tee|ln|cp|mv|xargs)$/.test(program)) return []
  // A flag can change what an operand is for, as in `git checkout -b` or `rm -r`.
  const form = [owner, ...flags.map(({ name }) => name).sort()].join(' ').slice(0, MAX_OPERAND_CHARS)
  const values = operands.map(({ value }) => value).slice(0, MAX_OPERANDS)
  const isOrdered = isAmong(ORDERED_OPERANDS, headOf(command))
  return values.flatMap((value, at) => {
    if (value === '' || value.length > MAX_OPERAND_CHARS || value.includes('$')) return []
    const file = value.replace(AFTER_PATH, '')
    const { id = file, absolute } = paths ? locate(file, paths) : {}
    const operand = value.startsWith('/') ? id + value.slice(file.length) : value
    const words = isOrdered ? [...values.slice(0, at), operand, ...(at < values.length - 1 ? ['…'] : [])] : [operand]
    const definedBy = [partKey('path', id), CHANGES.packages, ...(TASK_RUNNERS.has(program) ? [CHANGES.scripts] : [])]
    return part('operand', `${form} ${words.join(' ')}`, value, {
      owner,
      unsure: wrote,
      // Git's operands are branches and commits too, which most of its commands can make.
      invalidatedBy: program === 'git' ? [CHANGES.workspace] : definedBy,
      probe: absolute ? { path: absolute } : undefined,
    })
  })
}

/** What makes a command look for programs and modules elsewhere than usual, as ` under uv run`. */
function searchContext({ env }: Invocation, { activated }: ScriptState, via: string | undefined): string {
  const context = [...activated, ...env.filter(setsSearchPath), ...(via ? [via] : [])]
  return context.length > 0 ? ` under ${context.join(', ')}` : ''
}
