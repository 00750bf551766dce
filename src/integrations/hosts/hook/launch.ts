import { readSync, writeSync } from 'node:fs'
import { InputError, messageOf } from '../../../events/errors.js'
import type { HookArguments } from './arguments.js'
import { type Bundle, loadBundle } from './code-cache.js'
import { logHookError } from './error-log.js'
import { legacyBinding } from './legacy-binding.js'
import { asShortRun } from './short-run.js'
import { warningFor } from './warning.js'

/** Inside the timeout that hosts are given. Each wait has a shorter limit; this is for a machine that crawls. */
const DEADLINE_MS = 8000
/** A larger call may load more of Node's modules, which is slow while V8's flags are not its defaults. */
const SMALL_CALL_CHARS = 4096
/** Valid JSON that decides nothing, on every host. Empty output blocks the call in Cursor. */
const NO_OPINION = {}

/** Is one hook process. Whatever happens, it prints one JSON object and exits with 0 by the deadline. */
export async function launchHook(args: HookArguments, bundleFile: string): Promise<never> {
  let bundle: Bundle | undefined
  let input = ''
  const errors: string[] = []
  const report = (error: unknown): void => {
    const message = bundle?.hook.describe(error) ?? messageOf(error)
    errors.push(message)
    logHookError(args.host, message)
  }
  const reply = (answer: object): void => print({ ...warningFor(args.host, input, errors), ...answer })
  const giveUp = (error: unknown): never => {
    report(error)
    reply(NO_OPINION)
    process.exit(0)
  }
  process.on('uncaughtException', giveUp)
  setTimeout(() => giveUp(new Error(`The hook reached its deadline of ${DEADLINE_MS} ms.`)), DEADLINE_MS)
  try {
    input = await readInput()
    const profile = profileOf(input)
    // A network takes many of Node's modules, and other code of ours.
    const isNetworked = (args.store ?? process.env.HARDWON_STORE)?.includes('://')
    const isShort = profile !== 'turn' && input.length < SMALL_CALL_CHARS && !isNetworked
    bundle = loadBundle(bundleFile, isNetworked ? `${profile}-network` : profile)
    const { hook } = bundle
    const respond = (): ReturnType<typeof hook.respond> => hook.respond(args, input, report)
    const { answer, path } = await (isShort ? asShortRun(respond) : respond())
    reply(answer ?? NO_OPINION)
    if (path) bundle.remember(path)
  } catch (error) {
    giveUp(error)
  }
  process.exit(0)
}

/** Which code cache suits an event. A wrong guess only costs time. */
function profileOf(input: string): 'start' | 'turn' | 'before' | 'after' {
  const mentions = (...names: string[]): boolean => names.some((name) => input.includes(`"${name}"`))
  if (mentions('tool_name')) return mentions('PreToolUse', 'preToolUse', 'BeforeTool') ? 'before' : 'after'
  return mentions('SessionStart', 'sessionStart') ? 'start' : 'turn'
}

function print(answer: object): void {
  try {
    writeSync(1, `${JSON.stringify(answer)}\n`)
  } catch {
    // The host has stopped listening.
  }
}

/** Hosts send whole files with an edit. Past this, parsing alone would be felt. */
const MAX_INPUT_BYTES = 32 * 1024 * 1024
const CHUNK_BYTES = 64 * 1024
const PAUSE_MS = 1
/** A host writes its event as it starts the hook. */
const INPUT_DEADLINE_MS = 2000

type PipeBinding = { Pipe: new (type: number) => { open(descriptor: number): number } }

/** Standard input, up to its end or to the end of one JSON object. It never blocks the process. */
export async function readInput(): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of unblock() ? directChunks() : process.stdin) {
    bytes += chunk.length
    if (bytes > MAX_INPUT_BYTES) throw new InputError(`The hook's input is larger than ${MAX_INPUT_BYTES} bytes.`)
    chunks.push(chunk)
    // Waiting for the end of a long input costs less than parsing it twice.
    if (bytes <= CHUNK_BYTES && isWhole(Buffer.concat(chunks).toString())) break
  }
  return Buffer.concat(chunks).toString()
}

/** Makes standard input non-blocking, as `process.stdin` would. */
function unblock(): boolean {
  const { Pipe } = legacyBinding<PipeBinding>('pipe_wrap')
  try {
    return process.platform !== 'win32' && Pipe !== undefined && new Pipe(0).open(0) === 0
  } catch {
    return false
  }
}

async function* directChunks(): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
  const giveUpAt = Date.now() + INPUT_DEADLINE_MS
  for (let length = -1; length !== 0; ) {
    try {
      length = readSync(0, buffer)
      yield Buffer.from(buffer.subarray(0, length))
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error
      if (Date.now() > giveUpAt) throw new InputError("The hook's input did not end by its deadline.")
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS))
    }
  }
}

function isWhole(text: string): boolean {
  try {
    return text.trimEnd().endsWith('}') && Boolean(JSON.parse(text))
  } catch {
    return false
  }
}
