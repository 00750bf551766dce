import { spawnSync } from 'node:child_process'
import type { Call, Memory, Result } from '../../src/index.js'

type Input = string | Pick<Call, 'tool' | 'input'>

let serial = 0

export const sql = (query: string, params?: unknown[]) => ({ tool: 'sql', input: { query, params } })
export const read = (file_path: string, more = {}) => ({ tool: 'Read', input: { file_path, ...more } })
export const write = (file_path: string) => ({ tool: 'Write', input: { file_path, content: 'text' } })
export const edit = (file_path: string, old_string = 'a') => ({
  tool: 'Edit',
  input: { file_path, old_string, new_string: 'b' },
})

/** One session of an agent. A string is a shell command. */
export function agent(memory: Memory, context: Partial<Call> = {}) {
  const session = `session ${serial++}`
  const call = (input: Input, more: Partial<Call> = {}): Call => ({
    ...(typeof input === 'string' ? { tool: 'Bash', input: { command: input } } : input),
    session,
    ...context,
    ...more,
  })
  return {
    call,
    fails: (input: Input, output: string, more: Partial<Result> = {}) =>
      memory.record(call(input), { ok: false, output, ...more }),
    works: (input: Input, output = '') => memory.record(call(input), { ok: true, output }),
    /** Really runs a command, in the context's folder. */
    runs(command: string) {
      const env = { PATH: process.env.PATH, HOME: context.cwd, LC_ALL: 'C' }
      const { status, stdout, stderr } = spawnSync('bash', ['-c', command], { cwd: context.cwd, env, encoding: 'utf8' })
      return memory.record(call(command), { ok: status === 0, exitCode: status ?? undefined, output: stdout + stderr })
    },
    check: (input: Input, more?: Partial<Call>) => memory.check(call(input, more)),
    advice: (input: Input, more?: Partial<Call>) => memory.preview(call(input, more)),
    isHeld: async (input: Input, more?: Partial<Call>) => (await memory.preview(call(input, more))).action === 'hold',
    async fixFor(input: Input) {
      const advice = await memory.preview(call(input))
      return advice.action === 'hold' ? advice.fix : undefined
    },
  }
}

/** Which of these calls a new session would have held. */
export async function heldAmong(memory: Memory, inputs: Input[], context: Partial<Call> = {}) {
  const held: Input[] = []
  for (const input of inputs) if (await agent(memory, context).isHeld(input)) held.push(input)
  return held
}

export const NO_PYTHON = 'bash: line 1: python: command not found'
