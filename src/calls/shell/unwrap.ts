import { memoized } from '../../events/memo.js'
import { type CommandLine, readCommandLine } from './command-line.js'
import { commandsOf, type SimpleCommand, type Word } from './script.js'

/** A command with its wrappers taken off, and its words sorted. */
export interface Invocation extends SimpleCommand, CommandLine {
  /** The command as written, wrappers and all. */
  written: string[]
  /** Its words with those of its wrappers. */
  outerWords: Word[]
  /** The programs that wrap it, such as `timeout` or `npx`. They must exist too. */
  wrappers: string[]
  /** The runner that finds the program in place of PATH, such as `uv run`. */
  via?: string
}

export interface Wrapper {
  /** Its flags that take a value. */
  valued?: string[]
  /** Words between its flags and the command, like the duration of `timeout`. */
  skips?: number
  /** It brings its own programs or environment. */
  runner?: boolean
  /** The command follows `--`. */
  dashes?: boolean
}

const PYTHON_RUNNER: Wrapper = {
  runner: true,
  valued: '--with --from --python -p --group --extra --project --package --env-file --spec'.split(' '),
}
const NODE_RUNNER: Wrapper = { runner: true, valued: ['-p', '--package', '-w', '--workspace'] }
const AFTER_DASHES: Wrapper = { runner: true, dashes: true }
export const WRAPPERS = new Map<string, Wrapper>([
  ['sudo', { valued: ['-u', '-g'] }],
  ['env', { valued: ['-u'] }],
  ['timeout', { valued: ['-s', '-k'], skips: 1 }],
  ['gtimeout', { valued: ['-s', '-k'], skips: 1 }],
  ['nice', { valued: ['-n'] }],
  ...each(['time', 'nohup', 'exec', 'stdbuf', 'command'], {}),
  ...each(['npx', 'bunx', 'pnpx', 'npm exec', 'pnpm exec', 'pnpm dlx', 'yarn exec', 'yarn dlx', 'bun x'], NODE_RUNNER),
  ...each(['uv run', 'uvx', 'poetry run', 'pipenv run', 'pipx run', 'pdm run', 'hatch run', 'rye run'], PYTHON_RUNNER),
  ...each(['bundle exec', 'conda run', 'micromamba run'], { runner: true, valued: ['-n', '-p'] }),
  ...each(['mise exec', 'mise x', 'doppler run', 'dotenv', 'op run', 'infisical run'], AFTER_DASHES),
])
const SHELL = /(?:^|\/)(?:ba|z|da|k)?sh$/
/** Real commands nest a shell once or twice. */
export const MAX_NESTED_SHELLS = 3
/** Real commands stand behind two or three. Past this, the next wrapper counts as the program. */
const MAX_WRAPPERS = 8
/** One call's script is read for its contents, its parts and its actions. */
const REMEMBERED_SCRIPTS = 16
export const ASSIGNMENT = /^[A-Za-z_]\w*=/

/** What a script really runs: wrappers are taken off, and the script of a `bash -c` is opened. */
export const invocationsOf = memoized(
  (script): readonly Invocation[] => openAll(commandsOf(script), 0),
  REMEMBERED_SCRIPTS,
)

/** The script in an argument list such as `bash -lc SCRIPT`. */
export function inlineScript(words: readonly string[]): string | undefined {
  if (!SHELL.test(words[0] ?? '')) return undefined
  const flag = words.findIndex((word, index) => index > 0 && !/^(?:-[abd-z]+|--[a-z-]+|pipefail)$/.test(word))
  return /^-[a-z]{0,4}c[a-z]{0,4}$/.test(words[flag] ?? '') ? words[flag + 1] : undefined
}

/** Whether a command is in the script of a shell that another starts, as with `bash -c`. */
export function isInOtherShell({ subshells }: Invocation): boolean {
  return subshells.some((id) => id < 0)
}

/** A shell gives way to the commands of its script, so the indexes of the commands that others wait for change. */
function openAll(commands: SimpleCommand[], depth: number): Invocation[] {
  const invocations: Invocation[] = []
  const moved: number[][] = []
  for (const command of commands) {
    const start = invocations.length
    const waitsFor = command.waitsFor.flatMap((index) => moved[index] ?? [])
    const opened = open({ ...command, waitsFor: [] }, depth)
    moved.push(opened.flatMap(({ role }, index) => (role === command.role ? start + index : [])))
    for (const each of opened) {
      each.waitsFor = [...waitsFor, ...each.waitsFor.map((index) => start + index)]
      invocations.push(each)
    }
  }
  return invocations
}

function open(command: SimpleCommand, depth: number): Invocation[] {
  const invocation = unwrap(command)
  const script = depth < MAX_NESTED_SHELLS ? inlineScript(invocation.words.map(({ value }) => value)) : undefined
  if (script === undefined) return [invocation]
  return openAll(commandsOf(script, command.role), depth + 1).map((inner, index) => ({
    ...inner,
    operator: index === 0 ? command.operator : inner.operator,
    background: inner.background || command.background,
    redirects: [...command.redirects, ...inner.redirects],
    written: invocation.wrappers.includes('sudo') ? ['sudo', ...inner.written] : inner.written,
    env: [...invocation.env, ...inner.env],
    via: inner.via ?? invocation.via,
    silenced: inner.silenced || command.silenced,
    subshells: [...command.subshells, -1 - depth, ...inner.subshells],
  }))
}

function unwrap(command: SimpleCommand): Invocation {
  const env = [...command.env]
  const wrappers: string[] = []
  let words = command.words
  let via: string | undefined
  for (let layers = 0; layers < MAX_WRAPPERS; layers++) {
    const taken = wrapperWords(words.map(({ value }) => value))
    if (!taken) break
    if (!via) wrappers.push(taken.words[0]?.split(' ')[0] ?? '')
    if (taken.runner) via = taken.words.join(' ')
    env.push(...taken.words.filter((word) => ASSIGNMENT.test(word)))
    words = words.slice(taken.words.length)
  }
  const written = [...command.env, ...command.words.map(({ value }) => value)]
  return { ...command, ...readCommandLine(words), words, env, written, outerWords: command.words, wrappers, via }
}

/** The words that belong to a command's outermost wrapper, if it has one. */
export function wrapperWords(
  words: readonly string[],
  wrappers = WRAPPERS,
): { words: string[]; runner?: boolean } | undefined {
  const [first = '', second] = words
  const name = wrappers.has(`${first} ${second}`) ? `${first} ${second}` : first
  const wrapper = wrappers.get(name)
  // `command -v x` asks whether x exists; it does not run it.
  if (!wrapper || (name === 'command' && second?.startsWith('-'))) return undefined
  const { valued = [], skips = 0, runner, dashes } = wrapper
  let end = name.split(' ').length
  for (let word = words[end]; word && (word.startsWith('-') || ASSIGNMENT.test(word)); word = words[end])
    end += valued.includes(word) ? 2 : 1
  const start = dashes ? words.indexOf('--') + 1 : end + skips
  return start > 0 && start < words.length ? { words: words.slice(0, start), runner } : undefined
}

function each(names: string[], wrapper: Wrapper): [string, Wrapper][] {
  return names.map((name) => [name, wrapper])
}
