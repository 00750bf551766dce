import { isRecord } from '../../events/json.js'
import { isDestructiveWord, type ParsedInput, textField, wordsOfName } from '../family.js'
import { CHANGES, type Step } from '../part.js'
import { isAbsolute, locate, type PathContext, resolvePath } from '../paths.js'
import { sqlSteps } from '../sql/index.js'
import { tokenize } from '../sql/tokens.js'
import { shapeParts } from './call-shape.js'
import { hasFlag } from './command-line.js'
import { constructParts } from './constructs.js'
import { activation, changesOf, exit1IsAnswer, isBuildOrTest, isReadOnly } from './effects.js'
import { commandParts, type ScriptState } from './parts.js'
import { SQL_CLIENTS } from './programs.js'
import { quote } from './quote.js'
import { type Invocation, inlineScript, invocationsOf } from './unwrap.js'

const SHELL_WORDS = new Set('bash sh zsh shell powershell terminal exec execute run command cmd process'.split(' '))
const STATEMENT = /^\s*(?:select|insert|update|delete|with|create|alter|drop)\s/i

/** Tools that run a command line. */
export function parseShellCall(tool: string, input: unknown): ParsedInput | undefined {
  const request = shellRequest(tool, input)
  if (!request) return undefined
  const { script, folder } = request
  const enter = (paths: PathContext): PathContext => (folder ? within(folder, paths) : paths)
  return {
    family: 'shell',
    text: script,
    canonicalInput: script,
    folder: (paths) => locate('.', enter(paths)).id,
    invalidatedBy: () => [CHANGES.workspace],
    steps: (paths) => shellSteps(shellOf(tool, input), script, enter(paths)),
  }
}

/** The script of a shell tool's call, and the folder that the call asks to run it in. */
export function shellRequest(tool: string, input: unknown): { script: string; folder?: string } | undefined {
  const script = wordsOfName(tool).some((word) => SHELL_WORDS.has(word)) ? scriptOf(input)?.trim() : undefined
  if (script === undefined) return undefined
  return { script, folder: textField(input, ['workdir', 'cwd', 'dir_path', 'directory', 'working_directory']) }
}

function scriptOf(input: unknown): string | undefined {
  const command = isRecord(input)
    ? (input.command ?? input.cmd ?? input.keystrokes ?? (input.params ? undefined : input.input))
    : input
  if (typeof command === 'string') return command
  if (!Array.isArray(command) || !command.every((word) => typeof word === 'string')) return undefined
  return inlineScript(command) ?? command.map(quote).join(' ')
}

/** On one machine each tool may run another shell, and some tools let each call choose. */
function shellOf(tool: string, input: unknown): string {
  const argv = isRecord(input) ? input.command : input
  const named = Array.isArray(argv) && inlineScript(argv) !== undefined ? String(argv[0]) : textField(input, ['shell'])
  return named ? `${tool}/${named.split(/[\\/]/).at(-1)}` : tool
}

function shellSteps(shell: string, script: string, start: PathContext): Step[] {
  const pathsBySubshell = new Map<string, PathContext | undefined>([['', start]])
  const changes = new Set<string>()
  const state: ScriptState = { shell, paths: start, activated: [], wrote: false, changes }
  const commands = invocationsOf(script)
  const constructs = constructParts(script, commands, shell)
  return commands.map((command, index) => {
    const { program, subshells, selectors } = command
    const paths = pathsIn(subshells, pathsBySubshell)
    // `git -C dir` reads its paths from there.
    state.paths = program === 'git' && selectors[0] && paths ? within(selectors[0], paths) : paths
    const step = commandStep(command, state)
    step.parts.push(...(constructs[index] ?? []))
    step.folder = paths && locate('.', paths).id
    if (/^(?:cd|pushd|popd)$/.test(program)) pathsBySubshell.set(subshells.join(), afterCd(command, paths))
    const activated = activation(command)
    // As the last command, it is meant for later calls in the same shell.
    if (activated && index === commands.length - 1) step.changes.push(CHANGES.programs, CHANGES.packages)
    if (activated) state.activated = [...state.activated, activated]
    else state.wrote ||= !step.readOnly
    for (const change of step.changes) changes.add(change)
    return step
  })
}

function commandStep(command: Invocation, state: ScriptState): Step {
  const { program, subcommands } = command
  const readOnly = isReadOnly(command)
  const queries = embeddedSql(command)
  const deletes = [program, ...subcommands].some(isDestructiveWord) || hasFlag(command, /^--?delete$/)
  const own = commandParts(command, state)
  return {
    words: command.written,
    parts: [...queries.flatMap(({ parts }) => parts), ...own, ...shapeParts(command, own, state.paths)],
    role: command.role,
    changes: readOnly ? [] : [...changesOf(command, state.paths), ...queries.flatMap(({ changes }) => changes)],
    readOnly: readOnly || (queries.length > 0 && queries.every((query) => query.readOnly)),
    edits: command.writes.length > 0 || command.stdin !== undefined || /^(?:sed|touch|tee|rm|mv)$/.test(program),
    destructive: deletes || queries.some((query) => query.destructive),
    writes: (!readOnly && /^(?:mv|sed|chmod|chown)$/.test(program)) || queries.some((query) => query.writes),
    silenced: command.silenced,
    exit1IsAnswer: exit1IsAnswer(command),
    isBuildOrTest: isBuildOrTest(command),
  }
}

/** SQL given to a database client. The client's other words stand for the database. */
function embeddedSql({ program, written, stdin }: Invocation): Step[] {
  const sql = SQL_CLIENTS.has(program) && (written.find((word) => STATEMENT.test(word)) ?? stdin)
  if (!sql) return []
  const isVariable = (word: string, at: number): boolean =>
    word.includes('=') && /^(?:-v|--set|--variable)$/.test(written[at - 1] ?? '')
  const database = written.filter((word, at) => word !== sql && !/^-[^=]*$/.test(word) && !isVariable(word, at))
  return sqlSteps(tokenize(sql), database.join(' '))
}

/** Where a command runs: where the innermost of its subshells that has moved is now. */
export function pathsIn(
  subshells: number[],
  pathsBySubshell: Map<string, PathContext | undefined>,
): PathContext | undefined {
  for (let depth = subshells.length; ; depth--) {
    const key = subshells.slice(0, depth).join()
    if (pathsBySubshell.has(key)) return pathsBySubshell.get(key)
  }
}

function afterCd({ operands: [target] }: Invocation, paths: PathContext | undefined): PathContext | undefined {
  if (!target || target.dynamic || target.value === '-') return undefined
  if (!paths && !isAbsolute(target.value)) return undefined
  return within(target.value, paths ?? { checkouts: [] })
}

export function within(folder: string, { cwd, checkouts }: PathContext): PathContext {
  return { cwd: resolvePath(folder, cwd), checkouts }
}
