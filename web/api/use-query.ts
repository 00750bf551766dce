import { signal } from '@preact/signals'
import { useLayoutEffect, useState } from 'preact/hooks'
import { discardKeys } from '../state/keyboard.js'
import { countPending } from '../state/pending.js'
import type { Request } from './index.js'

export interface Query<Result> {
  data?: Result
  error?: string
  /** A request is under way. Any `data` is from before it. */
  isLoading: boolean
  /** `data` is another request's, which `keep` has kept. */
  isKept?: boolean
  retry(): void
}

interface QueryOptions {
  /** Shows the last request's answer until this one's comes, so that a list does not blink. */
  keep?: boolean
  /** Does not ask again after a `refresh`. For what is costly. */
  once?: boolean
  /** No shortcut depends on the answer, so keys do not wait for it. By default, if it is asked `once`. */
  background?: boolean
}

type Outcome<Result> = { key?: string; round?: string; data?: Result; error?: string }

const revision = signal(0)

/** Reads everything that is shown again. */
export function refresh(): void {
  revision.value++
}

/** The answer to a request. One that has been overtaken is aborted, and can never replace a newer one. */
export function useQuery<Result>(request: Request<Result> | undefined, options: QueryOptions = {}): Query<Result> {
  const [outcome, setOutcome] = useState<Outcome<Result>>({})
  const [attempt, setAttempt] = useState(0)
  const key = request?.key
  const round = `${options.once ? 0 : revision.value} ${attempt} ${key}`

  useLayoutEffect(() => {
    const controller = new AbortController()
    const { signal } = controller
    request?.send(signal).then(
      (data) => signal.aborted || setOutcome({ key, round, data }),
      // What was read before stays, and with it any form that is open.
      ({ message: error }: Error) =>
        signal.aborted || setOutcome((last) => ({ key, round, error, data: last.key === key ? last.data : undefined })),
    )
    return () => controller.abort()
  }, [round])

  const isSettled = outcome.round === round
  const isLoading = request !== undefined && !isSettled
  const error = isSettled ? outcome.error : undefined
  const { background = options.once } = options
  useLayoutEffect(() => {
    if (background) return undefined
    if (error !== undefined) discardKeys()
    return isLoading ? countPending('reads') : undefined
  }, [isLoading, error, background])

  return {
    data: outcome.key === key || options.keep ? outcome.data : undefined,
    error,
    isLoading,
    isKept: options.keep && outcome.key !== key,
    // What failed for one request has most likely failed for the others.
    retry: options.once ? () => setAttempt(attempt + 1) : refresh,
  }
}
