import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { ConflictError } from '../../src/events/errors.js'
import { discardKeys } from '../state/keyboard.js'
import { announce } from '../state/notice.js'
import { countPending } from '../state/pending.js'
import { refresh } from './use-query.js'

interface Action<Args extends unknown[]> {
  run(...args: Args): void
  isBusy: boolean
  error?: string
  /** Absent after a conflict, since the same request would only be refused again. */
  retry?(): void
  /** Forgets a failure. */
  clear(): void
}

/** A change to the store, made one at a time. `work` returns the words that announce it. */
export function useAction<Args extends unknown[]>(work: (...args: Args) => Promise<string>): Action<Args> {
  const [state, setState] = useState<{ isBusy: boolean; failure?: { message: string; args?: Args } }>({ isBusy: false })
  // A second key can arrive before the first has been rendered.
  const isRunning = useRef(false)
  const isShown = useRef(true)
  useLayoutEffect(
    () => () => {
      isShown.current = false
    },
    [],
  )

  async function run(...args: Args): Promise<void> {
    if (isRunning.current) return
    isRunning.current = true
    const finish = countPending('changes')
    setState({ isBusy: true })
    try {
      announce(await work(...args))
      setState({ isBusy: false })
      refresh()
    } catch (error) {
      const { message } = error as Error
      const isConflict = error instanceof ConflictError
      discardKeys()
      if (isConflict) refresh()
      if (isShown.current) setState({ isBusy: false, failure: { message, args: isConflict ? undefined : args } })
      else announce(`That did not work. ${message}`, 'failure')
    } finally {
      isRunning.current = false
      finish()
    }
  }

  const { isBusy, failure } = state
  const args = failure?.args
  return {
    run,
    isBusy,
    error: failure?.message,
    retry: args && (() => run(...args)),
    clear: () => setState({ isBusy: isRunning.current }),
  }
}
