import { posix } from 'node:path'
import { CHANGES, type Part, part, partKey } from '../part.js'
import { existingPathParts, locate, type PathContext } from '../paths.js'
import type { CommandLine, Flag } from './command-line.js'
import { headOf, searchPaths } from './effects.js'
import { BUILTINS, PATTERN_READERS, READERS, STANDALONE, SYSTEM_TOOLS, TASK_RUNNERS } from './programs.js'
import type { Word } from './script.js'
import type { Invocation } from './unwrap.js'

/** What the earlier commands of a script mean for this one. */
export interface ScriptState {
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
const IMPORT = /(?:^|;)[ \t]*(?:import|from) +([A-Za-z_]\w*)|(?:require\(|import\(| from )['"]([@\w][\w@/.-]*)['"]/gm

/** The parts of one command. */
export function commandParts(line: CommandLine, invocation: Invocation, state: ScriptState): Part[] {
  const [first] = invocation.words
  if (!first || first.dynamic) return []
  const where = state.paths ? locate('.', state.paths).id : '?'
  const script = line.script && state.paths ? locate(line.script.value, state.paths).id : line.script?.value
  const head = [script ? `${first.value} ${script}` : line.program, ...line.subcommands].join(' ')
  // A project's own tasks mean something else in each folder and package.
  const place = [where, ...line.selectors].filter((name) => name !== '.').join(' ')
  const task = TASK_RUNNERS.has(line.program) && place ? `${head} in ${place}` : head
  const upgrades = upgradesOf(line, first)
  const parts = [
    ...programParts(first, invocation, state),
    ...moduleParts(line, invocation, state),
    ...pathParts(line, invocation, state),
    ...subcommandParts(line, script, place, upgrades),
  ]
  for (const flag of line.flags.slice(0, MAX_FLAGS)) {
    const isInterpreters = flag.reader === 'interpreter'
    parts.push(
      ...flagParts(flag, line, isInterpreters ? first.value : task, isInterpreters ? [CHANGES.programs] : upgrades),
    )
  }
  const placed = place ? `${head} in ${place}` : head
  parts.push(
    ...operandParts(line, placed, state),
    part('command', placed, headOf(line), { invalidatedBy: [CHANGES.packages] }),
  )
  const { changes } = state
  for (const each of parts)
    if (changes.has(each.key) || each.invalidatedBy?.some((change) => changes.has(change))) each.unsure = true
  return parts
}

/** The changes after which a program may accept other flags and subcommands. */
function upgradesOf({ program, script }: CommandLine, first: Word): string[] {
  if (script || /^(?!\/).*\//.test(first.value)) return [CHANGES.workspace]
  if (SYSTEM_TOOLS.has(program) || STANDALONE.has(program)) return [CHANGES.programs]
  // Plugins add flags, and a task's flags are those of whatever it runs.
  return [CHANGES.programs, CHANGES.packages, ...(TASK_RUNNERS.has(program) ? [CHANGES.scripts] : [])]
}

function programParts(first: Word, invocation: Invocation, state: ScriptState): Part[] {
  const found = (name: string, via: string | undefined): Part[] => {
    if (BUILTINS.has(name)) return []
    const context = contextOf(invocation, state, via)
    return [
      part('program', name + context, name, {
        local: true,
        generated: via !== undefined,
        invalidatedBy: context ? [CHANGES.programs, CHANGES.packages] : [CHANGES.programs],
        probe: context ? undefined : { program: name },
      }),
    ]
  }
  const wrappers = invocation.wrappers.flatMap((name) => found(name, undefined))
  if (!first.value.includes('/')) return [...wrappers, ...found(first.value, invocation.via)]
  if (!state.paths) return wrappers
  const { id, outside } = locate(first.value, state.paths)
  const traits = { local: outside, invalidatedBy: [partKey('path', id)], unsure: state.wrote }
  return [...wrappers, part('program', outside || id.includes('/') ? id : `./${id}`, first.value, traits)]
}

/** The modules that a program needs. One that handles errors may only be probing for them. */
export function importsOf(code: string): string[] {
  return /\b(?:try|except|catch)\b/.test(code) ? [] : [...code.matchAll(IMPORT)].map(([, py, js]) => py ?? js ?? '')
}

function moduleParts(line: CommandLine, invocation: Invocation, state: ScriptState): Part[] {
  const interpreter = invocation.words[0]?.value ?? ''
  if (!/python|node|tsx|bun/.test(interpreter)) return []
  const code = line.code ?? (line.script || line.module ? '' : (invocation.stdin ?? ''))
  const where = state.paths ? locate('.', state.paths).id : '?'
  const owner = `${interpreter}${contextOf(invocation, state, invocation.via)}${where === '.' ? '' : ` in ${where}`}`
  return [...new Set(line.module ? [line.module] : importsOf(code))].slice(0, MAX_OPERANDS).map((name) =>
    part('module', `${name} for ${owner}`, name, {
      owner,
      local: true,
      // It may as well be a file of the project.
      invalidatedBy: [
        CHANGES.packages,
        ...['', '.py'].map((ending) => partKey('path', posix.join(where, name.replaceAll('.', '/') + ending))),
      ],
      unsure: state.wrote,
    }),
  )
}

function pathParts(line: CommandLine, invocation: Invocation, { paths, wrote }: ScriptState): Part[] {
  if (!paths) return []
  // These ask whether the path is there.
  const probing = invocation.silenced || line.program === 'find'
  const program = invocation.words.slice(0, 1).filter(({ value }) => value.includes('/'))
  const required = [...program, ...(line.script ? [line.script] : []), ...invocation.reads, ...requiredOperands(line)]
    .filter(({ dynamic, value }) => !dynamic && /^[^-]/.test(value))
    .slice(0, MAX_OPERANDS)
  return required.flatMap(({ value }) => existingPathParts(locate(value, paths), wrote || probing))
}

function requiredOperands({ program, operands, flags }: CommandLine): Word[] {
  const has = (pattern: RegExp): boolean => flags.some(({ name }) => pattern.test(name))
  if (program === 'rm' && has(/^-[a-zA-Z]{0,4}f|^--force/)) return []
  if (READERS.has(program)) return operands
  if (program === 'cp' || program === 'mv') return operands.slice(0, -1)
  if (program === 'find') return operands.slice(0, flags[0]?.value === operands[0]?.value ? 0 : 1)
  if (!PATTERN_READERS.has(program) || has(/^--(?:arg|raw|slurp)/)) return []
  // BSD sed takes an empty word after -i.
  const rest = operands.filter(({ value }) => value !== '')
  return has(/^-[ef]$|^--files$/) && program !== 'jq' ? rest : rest.slice(1)
}

function subcommandParts(
  line: CommandLine,
  script: string | undefined,
  place: string,
  invalidatedBy: string[],
): Part[] {
  if (line.flags.some(({ name }) => name === '--if-present')) return []
  const isTask = TASK_RUNNERS.has(line.program)
  return line.subcommands.map((name, index) => {
    const owner = [script ?? line.program, ...line.subcommands.slice(0, index)].join(' ')
    return isTask
      ? part('script', `${owner} ${name}${place && ` in ${place}`}`, name, {
          owner,
          invalidatedBy: index > 0 ? [CHANGES.scripts] : invalidatedBy,
        })
      : part('subcommand', `${owner} ${name}`, name, { owner, invalidatedBy })
  })
}

function flagParts({ name, value, reader }: Flag, line: CommandLine, head: string, invalidatedBy: string[]): Part[] {
  const owner = reader === 'next' ? `${head} --` : head
  const local = SYSTEM_TOOLS.has(line.program)
  const traits = { owner, local, invalidatedBy }
  const joined = local && line.program !== 'find' && /^-[a-zA-Z]{2,6}$/.test(name)
  const names = joined ? [name, ...[...name.slice(1)].map((letter) => `-${letter}`)] : [name]
  const parts = names.map((each) => part('flag', `${owner} ${each}`, each, traits))
  if (value === undefined || value.length > MAX_OPERAND_CHARS) return parts
  return [
    ...parts,
    part('option', `${owner} ${name}=${value}`, value, { owner: `${owner} ${name}`, local, invalidatedBy }),
  ]
}

function operandParts({ program, operands, flags }: CommandLine, owner: string, { paths, wrote }: ScriptState): Part[] {
  // What these name need not exist.
  if (operands.length === 0 || /^(?:touch|mkdir|tee|ln|cp|mv|xargs)$/.test(program)) return []
  // A flag can change what an operand is for, as in `git checkout -b` or `rm -r`.
  const command = [owner, ...flags.map(({ name }) => name).sort()].join(' ').slice(0, MAX_OPERAND_CHARS)
  return operands
    .filter(({ value }) => value !== '' && value.length <= MAX_OPERAND_CHARS && !value.includes('$'))
    .slice(0, MAX_OPERANDS)
    .map(({ value }) => {
      const { id = value, absolute } = paths ? locate(value, paths) : {}
      return part('operand', `${command} ${value.startsWith('/') ? id : value}`, value, {
        owner,
        unsure: wrote,
        // Git's operands are branches and commits too, which most of its commands can make.
        invalidatedBy: program === 'git' ? [CHANGES.workspace] : [partKey('path', id), CHANGES.packages],
        probe: absolute ? { path: absolute } : undefined,
      })
    })
}

function contextOf(invocation: Invocation, state: ScriptState, via: string | undefined): string {
  const context = [...state.activated, ...searchPaths(invocation), ...(via ? [via] : [])]
  return context.length > 0 ? ` under ${context.join(', ')}` : ''
}
