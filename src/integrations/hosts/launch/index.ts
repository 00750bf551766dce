import { writeSync } from 'node:fs'
import { messageOf } from '../../../events/errors.js'
import { logHookError } from '../error-log.js'
import type { HookArguments } from './arguments.js'
import { type Bundle, loadBundle } from './bundle.js'
import { readInput } from './input.js'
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
