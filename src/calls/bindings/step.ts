// Whether a command counts as a run of a step that a rule asks for. A run that is not recognised causes a wrong hold, so
// runners, most flags and missing operands do not matter. A command counts unless it does something else.

import { type Option, operandValues } from '../actions/arguments.js'
import { type Command, impliedProgram, PACKAGE_MANAGER, type Program, withoutVersion } from '../actions/programs.js'
import { resolvePath } from '../paths.js'
import { afterSubcommands, isSameWord, plainPath, subcommandsOf, TAKES_TASKS } from './arguments.js'
import { matchesWildcard } from './glob.js'

/** Programs that do the same job, by the name of the first. */
const SAME_JOB = new Map([
  ['pnpm', 'npm'],
  ['yarn', 'npm'],
  ['bun', 'npm'],
  ['gradlew', 'gradle'],
  ['mvnw', 'mvn'],
  ['gmake', 'make'],
  ['podman', 'docker'],
  ['py.test', 'pytest'],
])

export function stepName(name: string): string {
  return SAME_JOB.get(name) ?? withoutVersion(name)
}

/** What a command runs in the end, behind its wrappers. `pnpm tsc` may be a script or a tool, so it gives both. */
export function stepPrograms({ programs }: Command): Program[] {
  const last = programs.at(-1)
  const implied = last && impliedProgram(last)
  return [last ?? [], implied ?? []].flat()
}

export function isRunOf(step: Command, command: Command, folder: string | undefined): boolean {
  return stepPrograms(step).some((wanted) =>
    stepPrograms(command).some(
      (given) => matchesWildcard(stepName(wanted.name), stepName(given.name)) && doesTheSame(wanted, given, folder),
    ),
  )
}

function doesTheSame(wanted: Program, given: Program, folder: string | undefined): boolean {
  if (wanted.name === '*' || isOtherScript(wanted, given, folder)) return false
  if (wanted.options.some((option) => isContradicted(option, given))) return false
  const tasks = operandValues(wanted)
  if (TAKES_TASKS.test(wanted.name))
    return tasks.every((task) => operandValues(given).some((each) => isSameTask(task, each)))
  const subcommands = subcommandsOf(wanted)
  const rest = afterSubcommands(
    subcommands,
    given.operands,
    PACKAGE_MANAGER.test(wanted.name) || wanted.name === 'mise' ? isSameTask : undefined,
  )
  if (!rest) return false
  const [needed, named] = [wanted.operands.slice(subcommands.length), rest].map((operands) =>
    operands.filter(({ mayBeValue }) => !mayBeValue).map(({ value }) => value),
  )
  return !needed?.length || !named?.length || needed.some((one) => named.some((other) => overlap(one, other, folder)))
}

/** `test:ci` is a kind of `test`, and Gradle's `:app:test` is one project's. */
function isSameTask(wanted: string, given: string): boolean {
  return matchesWildcard(wanted, given) || given.startsWith(`${wanted}:`) || given.endsWith(`:${wanted}`)
}

/** Two scripts of one name in different folders. A tool is the same wherever it is installed. */
function isOtherScript(wanted: Program, given: Program, folder: string | undefined): boolean {
  if (!wanted.name.includes('.') || folder === undefined) return false
  const [one, other] = [`/${plainPath(wanted.path).replace(/^(?:\.\.\/)+/, '')}`, `/${resolvePath(given.path, folder)}`]
  return !matchesWildcard(`*${one}`, other) && !one.endsWith(other)
}

/** These choose what is worked on. Any other flag may have another value. */
const SELECTS =
  /^--(?:path|package|filter|workspace|project|manifest-path|directory|dir|prefix|cwd|file|config|target|bin|env)$/

function isContradicted({ name, value, next }: Option, given: Program): boolean {
  const wanted = value ?? next
  if (wanted === undefined || !SELECTS.test(name)) return false
  const values = given.options.flatMap((option) => (option.name === name ? (option.value ?? option.next ?? []) : []))
  return values.length > 0 && !values.some((each) => isSameWord(wanted, each) || overlap(wanted, each, undefined))
}

/** Whether two operands may name some of the same files. */
function overlap(one: string, other: string, folder: string | undefined): boolean {
  const [wanted, ...given] = [one, other, resolvePath(other, folder)].map(
    (path) => `${plainPath(path.replace(/\.\.\.$|\*.*|\$.*/s, '')) || '.'}/`,
  )
  return (
    wanted === './' ||
    given.some((each) => each === './' || `/${each}`.includes(`/${wanted}`) || wanted?.startsWith(each))
  )
}
