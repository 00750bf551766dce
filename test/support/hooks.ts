import { spawn } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { built } from './cli.js'
import { openMemory, scratch } from './memory.js'

export const NOT_FOUND = '/bin/bash: line 1: frob: command not found'

interface RunOptions {
  /** `null` leaves standard input open. */
  input?: string | Buffer | null
  env?: Record<string, string>
}

/** A user with an empty home and one project. Nothing is on their PATH but Node and the shell's own tools. */
export function hookUser() {
  const home = scratch()
  const project = join(home, 'my project')
  const write = (file: string, content: string | Buffer) => {
    mkdirSync(dirname(join(home, file)), { recursive: true })
    writeFileSync(join(home, file), content)
    return join(home, file)
  }
  const read = (file: string) => (existsSync(join(home, file)) ? readFileSync(join(home, file), 'utf8') : undefined)
  write('my project/.git/HEAD', 'ref: refs/heads/main\n')
  const tools = scratch()
  writeFileSync(join(tools, 'node'), `#!/bin/sh\nexec '${process.execPath}' "$@"\n`, { mode: 0o755 })
  writeFileSync(join(tools, 'sh'), '#!/bin/sh\nexec /bin/sh "$@"\n', { mode: 0o755 })

  const start = async (program: string, args: string[], { input = '', env }: RunOptions = {}) => {
    const child = spawn(program, args, { cwd: project, env: { HOME: home, PATH: tools, ...env } })
    if (input !== null) child.stdin.on('error', () => {}).end(input)
    const ended = new Promise((resolve) => child.on('exit', resolve))
    const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), ended])
    return { code, stdout, stderr }
  }
  const run = (args: string[], options?: RunOptions) =>
    start(process.execPath, [built('cli/bin.cjs'), ...args], options)
  const json = async (...args: string[]) => JSON.parse((await run(['--json', ...args])).stdout)
  const shell = (command: string, options?: RunOptions) => start('/bin/sh', ['-c', command], options)
  const event = (name: string, fields = {}) =>
    JSON.stringify({ session_id: 's1', cwd: project, hook_event_name: name, ...fields })
  const hook = async (host: string, name: string, fields = {}) => {
    const { code, stdout, stderr } = await run(['hook', host], { input: event(name, fields) })
    if (code !== 0 || stderr) throw new Error(`Exit code ${code}: ${stderr}`)
    return JSON.parse(stdout)
  }
  const data = join(home, '.local/share/hardwon')
  const store = join(data, 'memory.db')
  const memory = () => openMemory({ store, scope: undefined, cwd: project, probes: true })
  const errors = () => read('.local/share/hardwon/hook-errors.jsonl') ?? ''

  /** Teaches that `frob` is missing and that `frob3` works, in so many sessions. */
  const teach = async (sessions = 1) => {
    const taught = await memory()
    for (let n = 0; n < sessions; n++) {
      const call = (command: string) => ({ tool: 'Bash', input: { command }, session: `old${n}`, cwd: project })
      await taught.record(call('frob --all'), { ok: false, exitCode: 127, output: NOT_FOUND })
      await taught.record(call('frob3 --all'), { ok: true, exitCode: 0 })
    }
    await taught.close()
  }
  const verdicts = async () => (await (await memory()).report()).verdicts
  const events = async () =>
    (await run(['export'])).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  return {
    events,
    home,
    project,
    data,
    store,
    write,
    read,
    run,
    json,
    shell,
    event,
    hook,
    memory,
    errors,
    teach,
    verdicts,
  }
}

/** The fields of a shell call. */
export const bash = (command: string, id?: string, tool = 'Bash') => ({
  tool_name: tool,
  tool_input: { command },
  tool_use_id: id,
})
