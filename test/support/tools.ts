import { expect } from 'vitest'
import { openMemory } from './memory.js'

export const NOT_FOUND = 'sh: 1: python: not found'
export const BAD = { command: 'python app.py' }
export const GOOD = { command: 'python3 app.py' }
export const HOLD = /^Hardwon held this call: `python` .* `python3` worked instead/
export const NOTE = /Hardwon note: `python` .* `python3` worked instead/

/** A shell that lacks one program, and reports it the way that a process's result does. */
export const shell = ({ command }: { command: string }) =>
  command.startsWith('python ') ? { exitCode: 127, stderr: NOT_FOUND } : { exitCode: 0, stdout: 'ran' }

export function throwingShell(input: { command: string }) {
  if (shell(input).exitCode) throw new RangeError(NOT_FOUND)
  return 'ran'
}

/** A memory that has seen the shell fail, and what worked instead. */
export async function taughtMemory() {
  const memory = await openMemory()
  const call = { tool: 'shell', session: 'earlier' }
  await memory.record({ ...call, input: BAD }, { ok: false, exitCode: 127, output: NOT_FOUND })
  await memory.record({ ...call, input: GOOD }, { ok: true, exitCode: 0 })
  expect((await memory.preview({ ...call, input: BAD })).action).toBe('hold')
  return memory
}

/** The ways that a store can be broken, as values for a wrapper's `memory`. */
export const BROKEN_MEMORIES = {
  closed: async () => {
    const memory = await openMemory()
    await memory.close()
    return memory
  },
  'never opened': () => Promise.reject(new Error('no store')),
}
