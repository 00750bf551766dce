// The Claude Agent SDK runs Claude Code, and passes it hooks that are functions. Their events and answers are those of
// Claude Code's command hooks, so they are read and handled by the same code.

import type { Call } from '../../events/call.js'
import { optionalFlag } from '../../events/intake.js'
import { scopeFrom } from '../../events/scope.js'
import type { Advice } from '../../learners/failures/advice.js'
import { failOpen } from '../../learners/failures/guard.js'
import type { Memory } from '../../memory/memory.js'
import { objectOf } from '../fields.js'
import { defaultMemory, TIMEOUT_MS, type WrapOptions, withTimeout } from '../frameworks/watcher.js'
import { claudeCodeHost } from './claude-code.js'
import { handleEvent } from './hook/handle-event.js'
import type { HookEvent } from './host.js'
import { blockStop, parseHookEvent } from './protocol.js'

/** What the SDK tells every hook. */
export interface HookInput {
  hook_event_name: string
  session_id: string
  cwd: string
}

export interface ClaudeAgentOptions
  extends Pick<WrapOptions<HookInput>, 'scope' | 'source' | 'shadow' | 'onAdvice' | 'onError'> {
  /** By default the user's store, opened at the first event. If the promise rejects, calls run unguarded. */
  memory?: Memory | Promise<Memory>
}

/** The slice of the SDK's `Options` that is added to. */
interface QueryOptions {
  hooks?: Record<string, unknown[] | undefined>
  env?: Record<string, string | undefined>
}

/** The start and the end of a turn read the transcript too. The SDK drops a prompt whose hook takes 30 s. */
const TURN_TIMEOUT_MS = 5000

/**
 * The same options for the SDK's `query`, with hooks that check each call before it runs and record it after.
 *
 * ```ts
 * query({ prompt, options: withHardwon({ allowedTools: ['Bash'] }) })
 * ```
 */
export function withHardwon<Options extends object | undefined>(
  query: Options,
  options: ClaudeAgentOptions = {},
): Options {
  const { hooks = {}, env = process.env }: QueryOptions = query ?? {}
  const hook = createHook(options)
  const added = Object.keys(claudeCodeHost.events).map((name) => [name, [...(hooks[name] ?? []), { hooks: [hook] }]])
  return {
    ...query,
    hooks: { ...hooks, ...Object.fromEntries(added) },
    // The hooks that `init` put in a settings file would say everything again, and would hold calls in shadow mode.
    env: { ...env, HARDWON_IN_PROCESS: '1' },
  }
}

/** It never rejects, and always answers in time, since the SDK stops a call whose hook has timed out. */
function createHook(options: ClaudeAgentOptions): (input: HookInput) => Promise<object> {
  const safely = failOpen(options.onError)
  const report = (error: unknown): void => void safely(() => Promise.reject(error))
  const given = options.memory && safely(() => options.memory)

  const answer = async (event: HookEvent, input: HookInput): Promise<object> => {
    const memory = await (given ?? defaultMemory())
    if (!memory) return {}
    const shadow = optionalFlag(options.shadow, 'shadow')
    const view = memory.with({ scope: scopeFrom(options.scope, input), source: options.source, cwd: event.cwd })
    const tell = async (advice: Advice, call: Call): Promise<void> => {
      if (advice.action !== 'pass') await safely(() => options.onAdvice?.(advice, call))
    }
    const { response } = await handleEvent(watched(view, shadow, tell), event, report)
    if (!response || shadow) return {}
    const { answer: atCall, answerAtStop = blockStop } = claudeCodeHost
    return (event.kind === 'turnEnd' ? answerAtStop : atCall)(response, objectOf(input))
  }
  return async (input) => {
    const answered = await safely(() => {
      const event = parseHookEvent(claudeCodeHost, objectOf(input))
      const isCall = event?.kind === 'before' || event?.kind === 'after'
      return event && withTimeout(answer(event, input), isCall ? TIMEOUT_MS : TURN_TIMEOUT_MS)
    })
    return answered ?? {}
  }
}

/** The memory, with its calls and turns in the given mode, and its advice about calls passed to `tell` too. */
function watched(
  memory: Memory,
  shadow: true | undefined,
  tell: (advice: Advice, call: Call) => Promise<void>,
): Memory {
  return {
    ...memory,
    async check(call) {
      const advice = await memory.check({ ...call, shadow })
      await tell(advice, call)
      return advice
    },
    async record(call, result) {
      const recorded = await memory.record({ ...call, shadow }, result)
      await tell(recorded.advice, call)
      return recorded
    },
    finish: (turn) => memory.finish({ ...turn, shadow }),
  }
}
