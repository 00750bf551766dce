import { commandsOf, type SimpleCommand, type Word } from './script.js'

/** A command with its wrappers taken off. */
export interface Invocation extends SimpleCommand {
  /** The command as written, wrappers and all. */
  written: string[]
  /** The programs that wrap it, such as `timeout` or `npx`. They must exist too. */
  wrappers: string[]
  /** The runner that finds the program in place of PATH, such as `uv run`. */
  via?: string
}

interface Wrapper {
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
const WRAPPERS = new Map<string, Wrapper>([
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
const ASSIGNMENT = /^[A-Za-z_]\w*=/

/** What a script really runs: wrappers are taken off, and the script of a `bash -c` is opened. */
export function invocationsOf(script: string): Invocation[] {
  return commandsOf(script).flatMap((command) => open(command, 0))
}

/** The script in an argument list such as `bash -lc SCRIPT`. */
export function inlineScript(words: readonly string[]): string | undefined {
  if (!SHELL.test(words[0] ?? '')) return undefined
  const flag = words.findIndex((word, index) => index > 0 && !/^(?:-[abd-z]+|--[a-z-]+|pipefail)$/.test(word))
  return /^-[a-z]{0,4}c[a-z]{0,4}$/.test(words[flag] ?? '') ? words[flag + 1] : undefined
}

function open(command: SimpleCommand, depth: number): Invocation[] {
  const invocation = unwrap(command)
  const script = depth < MAX_NESTED_SHELLS ? inlineScript(invocation.words.map(({ value }) => value)) : undefined
  if (script === undefined) return [invocation]
  return commandsOf(script, command.role)
    .flatMap((inner) => open(inner, depth + 1))
    .map((inner) => ({
      ...inner,
      written: invocation.wrappers.includes('sudo') ? ['sudo', ...inner.written] : inner.written,
      env: [...invocation.env, ...inner.env],
      via: inner.via ?? invocation.via,
      silenced: inner.silenced || command.silenced,
      subshells: [...command.subshells, -1 - depth, ...inner.subshells],
    }))
}

function unwrap(command: SimpleCommand): Invocation {
  const written = [...command.env, ...command.words.map(({ value }) => value)]
  const invocation: Invocation = { ...command, env: [...command.env], written, wrappers: [] }
  for (let layers = 0; layers < MAX_WRAPPERS; layers++) {
    const found = wrapperOf(invocation.words)
    if (!found) break
    const { name, wrapper, start } = found
    const taken = invocation.words.slice(0, start).map(({ value }) => value)
    if (!invocation.via) invocation.wrappers.push(name.split(' ')[0] ?? name)
    if (wrapper.runner) invocation.via = taken.join(' ')
    invocation.env.push(...taken.filter((word) => ASSIGNMENT.test(word)))
    invocation.words = invocation.words.slice(start)
  }
  return invocation
}

function wrapperOf(words: Word[]): { name: string; wrapper: Wrapper; start: number } | undefined {
  const first = words[0]?.value ?? ''
  const second = words[1]?.value
  const name = WRAPPERS.has(`${first} ${second}`) ? `${first} ${second}` : first
  const wrapper = WRAPPERS.get(name)
  // `command -v x` asks whether x exists; it does not run it.
  if (!wrapper || (name === 'command' && second?.startsWith('-'))) return undefined
  const start = wrapper.dashes ? words.findIndex(({ value }) => value === '--') + 1 : commandStart(words, name, wrapper)
  return start > 0 && start < words.length ? { name, wrapper, start } : undefined
}

function commandStart(words: Word[], name: string, { valued = [], skips = 0 }: Wrapper): number {
  let index = name.split(' ').length
  for (let word = words[index]; word && /^-|^[A-Za-z_]\w*=/.test(word.value); word = words[index]) {
    index += valued.includes(word.value) ? 2 : 1
  }
  return index + skips
}

function each(names: string[], wrapper: Wrapper): [string, Wrapper][] {
  return names.map((name) => [name, wrapper])
}
