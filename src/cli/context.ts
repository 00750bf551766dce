import type { Command } from 'commander'
import { type InputError, messageOf } from '../events/errors.js'
import type { Memory, OpenOptions } from '../memory/memory.js'
import { defaultStore } from '../store/default-location.js'
import { plain } from './output/style.js'

/** The options that every command takes. */
interface GlobalOptions {
  store?: string
  scope?: string
  json?: boolean
}

type Render<T> = (value: T) => string | Promise<string>

export const EXIT = { done: 0, failed: 1, badInput: 2 } as const

export function globalsOf(command: Command): GlobalOptions {
  return command.optsWithGlobals<GlobalOptions>()
}

/**
 * Opens the command's memory for the length of `work`. The library loads only now, so that `--help` stays quick.
 * A server's absence is an error, unless the command serves an agent, which must carry on.
 */
export async function withMemory<T>(
  command: Command,
  work: (memory: Memory) => Promise<T>,
  { servesAgent, ...options }: OpenOptions & { servesAgent?: boolean } = {},
): Promise<T> {
  const { store, scope } = globalsOf(command)
  const { openAs } = await import('../memory/open.js')
  const memory = await openAs(
    { caller: servesAgent ? undefined : 'command', report: warn },
    { store, scope, ...options },
  )
  try {
    return await work(memory)
  } finally {
    await memory.close()
  }
}

/** Prints one line on stderr. */
export function warn(error: unknown): void {
  process.stderr.write(`hardwon: ${plain(messageOf(error))}\n`)
}

/** Prints a result as JSON, or as the text that `render` makes of it. Unless it is a success, the exit code is 1. */
export async function print<T>(command: Command, value: T, render: Render<T>, isSuccess = true): Promise<void> {
  process.stdout.write(`${globalsOf(command).json ? JSON.stringify(value) : await render(value)}\n`)
  if (!isSuccess) process.exitCode = EXIT.failed
}

/** An action that prints what `work` returns. `work` gets the memory, the command's arguments, and then its options. */
export function memoryAction<Args extends unknown[], T>(
  work: (memory: Memory, ...args: Args) => Promise<T>,
  render: Render<T>,
  isSuccess?: (value: T) => boolean,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    const value = await withMemory(this, (memory) => work(memory, ...args))
    await print(this, value, render, isSuccess?.(value))
  }
}

/** Whether a person is there to answer a question. */
export function isInteractive(command: Command): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && !globalsOf(command).json
}

/** Tests by name, since the commands and the library are bundled apart, and each has its own copy of the class. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === 'InputError'
}

export function storeLocation(command: Command): string {
  return globalsOf(command).store ?? defaultStore()
}
