// The path of a call. Written rules are asked first, and the failure learner then writes whichever hold there is.

import { randomUUID } from 'node:crypto'
import type { Call, Result } from '../events/call.js'
import { StoreError } from '../events/errors.js'
import { optionalFlag, optionalName } from '../events/intake.js'
import type { Enforcer } from '../learners/enforcement/enforcer.js'
import { type CallerOptions, type CallerView, callerViewAt } from '../learners/enforcement/questions.js'
import { type Advice, PASS } from '../learners/failures/advice.js'
import { Checker, type CheckOptions } from '../learners/failures/check.js'
import { acceptOutcome } from '../learners/failures/classify/kept-output.js'
import type { LearnerConfig } from '../learners/failures/features.js'
import { type GuardOptions, guard } from '../learners/failures/guard.js'
import { type Recorded, type RecordOptions, record } from '../learners/failures/record.js'
import { acceptCallFor, type MemoryContext } from '../ledger/context.js'

export interface CallMethods {
  /** Asks before a call. A `hold` means that it should not run; asking again with a new `id` lets it through. */
  check(call: Call, options?: CheckOptions & CallerOptions): Promise<Advice>
  /** What `check` would say of a first attempt. Nothing is stored. */
  preview(call: Call, options?: CheckOptions & CallerOptions): Promise<Advice>
  /** Tells how a call ended. */
  record(call: Call, result: Result, options?: RecordOptions & CallerOptions): Promise<Recorded>
  /** `fn` with `check` before it and `record` after. It keeps working if the store does not. */
  guard<Args extends unknown[], Value>(
    tool: string,
    fn: (...args: Args) => Value,
    options?: GuardOptions<Args, Awaited<Value>>,
  ): (...args: Args) => Promise<Awaited<Value>>
}

export function callMethods(context: MemoryContext, config: LearnerConfig, enforcer: Enforcer): CallMethods {
  const checker = new Checker(context, config)
  const callerOf = (call: Call, options?: CallerOptions): CallerView => options?.caller ?? callerViewAt(context, call)
  const ask =
    (asked: 'check' | 'preview'): CallMethods['check'] =>
    async (call, options) => {
      const accepted = acceptCallFor(context, call)
      const method = optionalFlag(call.shadow, 'shadow') && asked === 'check' ? 'shadow' : asked
      const { hold, note } = await enforcer.beforeCall(accepted, callerOf(call, options))
      const advice = await checker[method](accepted, hold, options)
      const reminds = note && options?.remind && method === 'check' && advice.action === 'pass'
      return (reminds && (await enforcer.show(accepted, note))) || advice
    }
  let session: string | undefined
  const ownSession = (): string => {
    session ??= randomUUID()
    return session
  }
  const methods: CallMethods = {
    check: ask('check'),
    preview: ask('preview'),
    async record(call, given, options) {
      const accepted = acceptCallFor(context, call)
      const result = acceptOutcome(call, accepted.call, given)
      const delivery = optionalName(options?.delivery, 'delivery')
      const isShadow = optionalFlag(call.shadow, 'shadow')
      const { recorded, results } = await record(context, { ...accepted, result, delivery }, config)
      // A rule that was never shown has been neither overridden nor heeded, so its record stays as it is.
      if (isShadow) return { ...recorded, advice: PASS }
      // The outcome is stored by now, so a fault of the store must not make the caller send it again.
      const reminder = await enforcer
        .afterCall(accepted, results, callerOf(call, options), recorded.advice.action === 'pass')
        .catch((error: unknown) =>
          error instanceof StoreError ? context.backlog.reportOnce(error) : Promise.reject(error),
        )
      return reminder ? { ...recorded, advice: reminder } : recorded
    },
    guard: (tool, fn, options) => guard(methods, tool, fn, { ...options, session: options?.session ?? ownSession }),
  }
  return methods
}
