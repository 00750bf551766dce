// Whether a command counts as a run of a step that a rule asks for. A run that is not recognised causes a wrong hold,
// so runners, most flags and missing operands do not matter. A command counts unless it does something else.

import { hasOption, type Operand, type Option, operandValues, optionValues } from '../actions/arguments.js'
import { type Command, PACKAGE_MANAGER, type Program, readCommand, withoutVersion } from '../actions/programs.js'
import { isHelpRequest } from '../actions/read-only.js'
import { resolvePath } from '../paths.js'
import { INTERPRETER, SUBCOMMAND_DEPTH } from '../shell/programs.js'
import { afterSubcommands, isSameWord, plainPath, subcommandsOf, TAKES_TASKS } from './arguments.js'
import { matchesWildcard } from './glob.js'
import { impliedPrograms, OPTIONAL_RUN, withImplied } from './spellings.js'

/** Commands that do the same job as the last in their row. */
const SAME_JOB: string[][] = [
  ['pnpm', 'yarn', 'bun', 'npm'],
  ['npm ci', 'npm install'],
  ['cargo nextest run', 'cargo test'],
  ['vitest run', 'vitest'],
  ['docker-compose', 'docker compose'],
  ['podman', 'docker'],
  ['uv pip', 'pip'],
  ['prek', 'pre-commit'],
  ['gradlew', 'gradle'],
  ['mvnw', 'mvn'],
  ['gmake', 'make'],
  ['py.test', 'pytest'],
]
/** These choose what is worked on. Any other flag may have another value. */
const SELECTS =
  /^--(?:path|package|filter|workspace|project|manifest-path|directory|dir|prefix|cwd|file|config|target|bin|env|session)$/

/** What a command runs in the end, in its plainest spelling. `pnpm tsc` may be a script or a tool, so it gives both. */
export function stepPrograms({ programs }: Command): Program[] {
  const last = programs.at(-1)
  if (!last) return []
  const contained = commandInContainer(last) ?? commandInNixShell(last)
  if (contained) return stepPrograms(contained)
  const task =
    OPTIONAL_RUN.test(last.name) && last.operands[0]?.value === 'run'
      ? { ...last, operands: last.operands.slice(1) }
      : last
  return [task, ...impliedPrograms(task).slice(-1)].map(withImplied).map(plainest)
}

export function isRunOf(step: Command, command: Command, folder: string | undefined): boolean {
  const programs = stepPrograms(command)
  return stepPrograms(step).some((wanted) =>
    programs.some(
      (given) => !wanted.name.includes('*') && wanted.name === given.name && doesTheSame(wanted, given, folder),
    ),
  )
}

/** Whether two paths may name some of the same files. The second is also read from `folder`. */
export function overlap(one: string, other: string, folder?: string): boolean {
  const [wanted = '', ...given] = [one, other, resolvePath(other, folder)].map(
    (path) => `${plainPath(path.replace(/\.\.\.$|::.*|[^/]*[*$].*/s, '')) || '.'}/`,
  )
  return (
    wanted === './' ||
    given.some((each) => each === './' || `/${each}`.includes(`/${wanted}`) || wanted.startsWith(each))
  )
}

function plainest(program: Program): Program {
  let words = [withoutVersion(program.name), ...operandValues(program)]
  let { operands } = program
  for (const row of SAME_JOB) {
    const opening = row.map((each) => each.split(' ')).find((each) => each.every((word, at) => words[at] === word))
    if (!opening) continue
    const [name = '', ...subcommands] = row.at(-1)?.split(' ') ?? []
    operands = [...subcommands.map((value) => ({ value })), ...operands.slice(opening.length - 1)]
    words = [name, ...operands.map(({ value }) => value)]
  }
  if (program.name === 'nx') operands = nxTask(program).map((value) => ({ value }))
  return { ...program, name: words[0] ?? '', operands }
}

/** `nx run app:test` is `nx test app`, and `nx affected -t test` is `nx test`. */
function nxTask(nx: Program): string[] {
  const [verb, target = ''] = operandValues(nx)
  if (verb === 'run') return target.split(':', 2).reverse()
  return hasOption(nx, '--target') ? optionValues(nx, '--target') : operandValues(nx)
}

/** The command after the container's name in `docker compose exec app pytest`. */
function commandInContainer(program: Program): Command | undefined {
  if (!/^(?:docker|podman|docker-compose)$/.test(program.name)) return undefined
  const operands = operandValues(program)
  const verb = operands[0] === 'compose' ? 1 : 0
  const command = /^(?:exec|run)$/.test(operands[verb] ?? '') ? operands[verb + 2] : undefined
  if (command === undefined) return undefined
  const container = program.args.indexOf(operands[verb + 1] ?? '')
  return readCommand(program.args.slice(program.args.indexOf(command, container + 1)))
}

function commandInNixShell({ name, args }: Program): Command | undefined {
  const flag = name === 'nix' ? args.findIndex((word) => word === '-c' || word === '--command') : -1
  return flag < 0 ? undefined : readCommand(args.slice(flag + 1))
}

function doesTheSame(wanted: Program, given: Program, folder: string | undefined): boolean {
  if (isOtherScript(wanted, given, folder) || wanted.options.some((option) => isContradicted(option, given)))
    return false
  // With no script, an interpreter's flag says what it does, as in `node --test`.
  const mode = INTERPRETER.test(wanted.name) ? wanted.options[0] : undefined
  if (mode && !hasOption(given, mode.name) && !isHelpRequest([wanted])) return false
  if (TAKES_TASKS.test(wanted.name)) {
    // Agents often run the tasks of `make fmt lint` one by one.
    const tasks = operandValues(wanted).filter((task, _, all) => task !== 'clean' || all.length === 1)
    return tasks.length === 0 || tasks.some((task) => operandValues(given).some((each) => isSameTask(task, each)))
  }
  const subcommands = subcommandsOf(wanted)
  const runsTasks = PACKAGE_MANAGER.test(wanted.name) || OPTIONAL_RUN.test(wanted.name) || wanted.name === 'deno'
  const rest = afterSubcommands(subcommands, given.operands, runsTasks ? isSameTask : undefined)
  if (rest) return sharesOperand(wanted.operands.slice(subcommands.length), rest, folder)
  // The leading words of a program that is not known may be paths, as in `oxlint src`, and may then be left out.
  if (SUBCOMMAND_DEPTH.has(wanted.name)) return false
  const shared = wanted.operands.findIndex(({ value }, at) => value !== given.operands[at]?.value)
  return sharesOperand(wanted.operands.slice(shared, shared + 1), given.operands.slice(shared), folder)
}

function sharesOperand(wanted: Operand[], given: Operand[], folder: string | undefined): boolean {
  const [needed = [], named = []] = [wanted, given].map((operands) => operands.filter(({ mayBeValue }) => !mayBeValue))
  if (needed.length === 0 || named.length === 0) return true
  return needed.some((one) => given.some((other) => isSamePlace(one.value, other.value, folder)))
}

/** A wildcard at an end of a path only allows for its spelling, so `*crates/a*` is not `crates/b`. */
function isSamePlace(wanted: string, given: string, folder?: string): boolean {
  const path = /^(?:\*\/?)?([^*]+\/[^*/]+)\*?$/.exec(wanted)?.[1] ?? wanted
  return isSameWord(wanted, given) || overlap(path, given, folder)
}

/** `test:ci` is a kind of `test`, and Gradle's `:app:test` is one project's. */
function isSameTask(wanted: string, given: string): boolean {
  return (
    matchesWildcard(wanted, given) ||
    given.startsWith(`${wanted}:`) ||
    (given.startsWith(':') && given.endsWith(`:${wanted}`))
  )
}

/** Two scripts of one name in different folders. A tool is the same wherever it is installed. */
function isOtherScript(wanted: Program, given: Program, folder: string | undefined): boolean {
  if (!wanted.name.includes('.') || folder === undefined) return false
  const one = `/${plainPath(wanted.path).replace(/^(?:\.\.\/)+/, '')}`
  const other = `/${resolvePath(given.path, folder)}`
  return !matchesWildcard(`*${one}`, other) && !one.endsWith(other)
}

function isContradicted({ name, value, next }: Option, given: Program): boolean {
  const wanted = value ?? next
  if (wanted === undefined || !SELECTS.test(name)) return false
  const values = given.options.flatMap((option) => (option.name === name ? (option.value ?? option.next ?? []) : []))
  const core = wanted.replace(/^\*+\/?|\*+$/g, '')
  return (
    values.length > 0 && !values.some((each) => isSameWord(wanted, each) || overlap(core, each) || overlap(each, core))
  )
}
