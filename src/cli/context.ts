import { type Command, InvalidArgumentError } from 'commander'
import { messageOf } from '../events/errors.js'
import type { Memory, OpenOptions } from '../memory/local.js'
import { plain } from './output/style.js'

/** The options that every command takes. */
export interface GlobalOptions {
  store?: string
  scope?: string
  json?: boolean
}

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

/** Tells of trouble that does not stop the command. */
export function warn(error: unknown): void {
  process.stderr.write(`hardwon: ${plain(messageOf(error))}\n`)
}

/** Prints a result as JSON, or as `render` words it. */
export async function print<T>(
  command: Command,
  value: T,
  render: (value: T) => string | Promise<string>,
): Promise<void> {
  process.stdout.write(`${globalsOf(command).json ? JSON.stringify(value) : await render(value)}\n`)
}

/** Whether a person is there to answer a question. */
export function isInteractive(command: Command): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && !globalsOf(command).json
}

/** Parses an option that is a whole number above zero. */
export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.')
  return Number(text)
}

/** Parses an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}
