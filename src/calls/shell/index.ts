import { isRecord } from '../../events/json.js'
import { isDrastic, type ParsedInput, textField, wordsOfName } from '../family.js'
import { CHANGES, type Step } from '../part.js'
import { isAbsolute, locate, type PathContext, resolvePath } from '../paths.js'
import { sqlSteps } from '../sql/index.js'
import { tokenize } from '../sql/tokens.js'
import { type CommandLine, readCommandLine } from './command-line.js'
import { activation, answersNo, changesOf, checksWork, onlyLooks } from './effects.js'
import { commandParts, type Setting } from './parts.js'
import { SQL_CLIENTS } from './programs.js'
import { type Invocation, inlineScript, invocationsOf } from './unwrap.js'

const SHELL_WORDS = new Set('bash sh zsh shell terminal exec execute run command cmd process'.split(' '))
const STATEMENT = /^\s*(?:select|insert|update|delete|with|create|alter|drop)\s/i

/** Tools that run a command line. */
export function recogniseShell(tool: string, input: unknown): ParsedInput | undefined {
  const script = wordsOfName(tool).some((word) => SHELL_WORDS.has(word)) ? scriptOf(input)?.trim() : undefined
  if (script === undefined) return undefined
  const folder = textField(input, ['workdir', 'cwd', 'dir_path', 'directory', 'working_directory'])
  const enter = (layout: PathContext): PathContext => (folder ? within(folder, layout) : layout)
  return {
    family: 'shell',
    text: script,
    essence: script,
    folder: (layout) => locate('.', enter(layout)).id,
    invalidatedBy: () => [CHANGES.workspace],
    steps: (layout) => shellSteps(script, enter(layout)),
  }
}

function scriptOf(input: unknown): string | undefined {
  const command = isRecord(input)
    ? (input.command ?? input.cmd ?? input.keystrokes ?? (input.params ? undefined : input.input))
    : input
  if (typeof command === 'string') return command
  if (!Array.isArray(command) || !command.every((word) => typeof word === 'string')) return undefined
  const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)
  return inlineScript(command) ?? command.map(quoted).join(' ')
}

function shellSteps(script: string, start: PathContext): Step[] {
  const layouts = new Map<string, PathContext | undefined>([['', start]])
  const changes = new Set<string>()
  const setting: Setting = { layout: start, activated: [], wrote: false, changes }
  return invocationsOf(script).map((invocation, index, all) => {
    const line = readCommandLine(invocation.words)
    const layout = layoutIn(invocation.subshells, layouts)
    setting.layout = movedBySelector(line, layout)
    const step = commandStep(line, invocation, setting)
    if (/^(?:cd|pushd|popd)$/.test(line.program)) layouts.set(invocation.subshells.join(), afterCd(line, layout))
    const activated = activation(line, invocation)
    // On its own it is meant for the calls to come, in a shell that lasts.
    if (activated && index === all.length - 1) step.changes.push(CHANGES.programs, CHANGES.packages)
    if (activated) setting.activated = [...setting.activated, activated]
    else setting.wrote ||= !step.readOnly
    for (const change of step.changes) changes.add(change)
    return step
  })
}

function commandStep(line: CommandLine, invocation: Invocation, setting: Setting): Step {
  const looks = onlyLooks(line, invocation)
  const queries = embeddedSql(line, invocation)
  const parts = commandParts(line, invocation, setting)
  const changes = looks ? [] : changesOf(line, invocation, setting.layout)
  if (queries.length > 0) {
    parts.unshift(...queries.flatMap((query) => query.parts))
    if (!looks) changes.push(...queries.flatMap((query) => query.changes))
  }
  return {
    words: invocation.written,
    parts,
    role: invocation.role,
    changes,
    readOnly: looks || (queries.length > 0 && queries.every((query) => query.readOnly)),
    edits:
      invocation.writes.length > 0 || invocation.stdin !== undefined || /^(?:sed|touch|tee|rm|mv)$/.test(line.program),
    destructive:
      [line.program, ...line.subcommands].some(isDrastic) ||
      line.flags.some(({ name }) => /^--?delete$/.test(name)) ||
      queries.some((query) => query.destructive),
    writes: (!looks && /^(?:mv|sed|chmod|chown)$/.test(line.program)) || queries.some((query) => query.writes),
    silenced: invocation.silenced,
    exit1IsAnswer: answersNo(line),
    isBuildOrTest: checksWork(line),
  }
}

/** SQL given to a database client. The client's other words stand for the database. */
function embeddedSql(line: CommandLine, { written, stdin }: Invocation): Step[] {
  const sql = SQL_CLIENTS.has(line.program) && (written.find((word) => STATEMENT.test(word)) ?? stdin)
  if (!sql) return []
  const isVariable = (word: string, at: number): boolean =>
    word.includes('=') && /^(?:-v|--set|--variable)$/.test(written[at - 1] ?? '')
  const database = written.filter((word, at) => word !== sql && !/^-[^=]*$/.test(word) && !isVariable(word, at))
  return sqlSteps(tokenize(sql), database.join(' '))
}

function layoutIn(subshells: number[], layouts: Map<string, PathContext | undefined>): PathContext | undefined {
  for (let depth = subshells.length; ; depth--) {
    const key = subshells.slice(0, depth).join()
    if (layouts.has(key)) return layouts.get(key)
  }
}

function afterCd({ operands: [target] }: CommandLine, layout: PathContext | undefined): PathContext | undefined {
  if (!target || target.dynamic || target.value === '-') return undefined
  if (!layout && !isAbsolute(target.value)) return undefined
  return within(target.value, layout ?? { checkouts: [] })
}

/** `git -C dir` reads its paths from there. */
function movedBySelector(
  { program, selectors: [folder] }: CommandLine,
  layout: PathContext | undefined,
): PathContext | undefined {
  return program === 'git' && folder && layout ? within(folder, layout) : layout
}

function within(folder: string, { cwd, checkouts }: PathContext): PathContext {
  return { cwd: resolvePath(folder, cwd), checkouts }
}
