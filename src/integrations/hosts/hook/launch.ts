import { writeSync } from 'node:fs'
import { messageOf, orUndefined } from '../../../events/errors.js'
import type { HookArguments } from './arguments.js'
import { type HookBundle, loadBundle } from './code-cache.js'
import { logHookError } from './error-log.js'
import type { HookOutput } from './index.js'
import { readHookInput } from './input.js'

// This file is part of the bin, which Node compiles afresh for every hook. Keep it and its imports small.

/** Inside the timeout that hosts are given. Each wait has a shorter limit, so this is for a machine that crawls. */
const DEADLINE_MS = 8000

/**
 * Runs a hook's process. Whatever happens, it prints one JSON object and exits with 0 by the deadline. After an error
 * the object decides nothing about the call. It is still printed, since empty output blocks the call in Cursor.
 */
export async function launchHook(args: HookArguments, bundleFile: string): Promise<never> {
  let bundle: HookBundle | undefined
  let input = ''
  const errors: string[] = []
  const report = (error: unknown): undefined => {
    const message = bundle?.hook.redactError(error) ?? messageOf(error)
    errors.push(message)
    logHookError(args.host, message)
  }
  const run = async (): Promise<HookOutput> => {
    input = await readHookInput()
    bundle = loadBundle(bundleFile, cacheProfile(args, input))
    bundle.hook.cacheRulesOnDisk({ build: bundle.build, report })
    return bundle.hook.runHook(args, input, report)
  }
  const failure = new Promise<never>((_resolve, reject) => {
    process.on('uncaughtException', reject)
    setTimeout(() => reject(new Error(`The hook reached its deadline of ${DEADLINE_MS} ms.`)), DEADLINE_MS)
  })

  const { answer, path } = (await Promise.race([run(), failure]).catch(report)) ?? {}
  const warning = errors.length > 0 ? await loadWarning(args.host, input, errors).catch(() => ({})) : {}
  // The write fails if the host has stopped listening.
  orUndefined(() => writeSync(1, `${JSON.stringify({ ...warning, ...answer })}\n`))
  if (path) bundle?.updateCache(path)
  process.exit(0)
}

async function loadWarning(host: string, input: string, errors: string[]): Promise<object> {
  return (await import('./warning.js')).warnOncePerSession(host, input, errors)
}

/** Which code cache suits an event. It is a guess from the event's name, and a wrong one only costs time. */
function cacheProfile({ store = process.env.HARDWON_STORE }: HookArguments, input: string): string {
  const event = /"hook_event_name" *: *"(\w*)"/.exec(input)?.[1]?.toLowerCase() ?? ''
  const suffix = store?.includes('://') ? '-network' : ''
  if (!input.includes('"tool_name"')) return (event.endsWith('start') ? 'start' : 'turn') + suffix
  if (!event.startsWith('pre') && !event.startsWith('before')) return `after${suffix}`
  return (input.includes('"command"') ? 'before-command' : 'before') + suffix
}
