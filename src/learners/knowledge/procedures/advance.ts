// Decides which steps of a run a successful call has done. Pure.

import type { Action } from '../../../calls/actions/action.js'
import { matchesAction } from '../../../calls/bindings/match.js'
import type { ActionPattern } from '../../../events/bindings.js'
import { stepCalls } from './step-calls.js'

/** Steps are counted from 1. */
export interface Progress {
  done: number[]
  /** For each step that names several calls and is under way, the indexes of those that have succeeded. */
  partly?: Record<number, number[]>
}

/** `isOpen` says whether a later call could take the run further. */
export function advance(
  steps: readonly string[],
  before: Progress,
  actions: readonly Action[],
): Progress & { isOpen: boolean } {
  const done = [...before.done]
  const partly = structuredClone(before.partly ?? {})
  const named = steps
    .map((text, index) => ({ number: index + 1, ...stepCalls(text) }))
    .filter(({ calls }) => calls.length > 0)
  const pending = (): typeof named => named.filter(({ number }) => !done.includes(number))

  for (const action of actions) {
    const isMatch = (call: ActionPattern): boolean => matchesAction(call, action, { asStep: true, siblings: actions })
    const [first, ...again] = named.filter(({ calls }) => calls.some(isMatch))
    // A command that comes twice, as tests do before and after a change, counts again only in its turn.
    const step =
      first && !done.includes(first.number)
        ? first
        : again.find((each) => each === pending().find(({ optional }) => !optional))
    if (!step) continue
    const succeeded = step.calls.flatMap((call, at) => (isMatch(call) || partly[step.number]?.includes(at) ? [at] : []))
    partly[step.number] = succeeded
    if (succeeded.length < step.calls.length) continue
    done.push(step.number)
    delete partly[step.number]
  }
  return { done, partly: Object.keys(partly).length > 0 ? partly : undefined, isOpen: pending().length > 0 }
}
