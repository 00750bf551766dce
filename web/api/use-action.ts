import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { discardKeys } from '../state/keyboard.js'
import { announce } from '../state/notice.js'
import { countPending } from '../state/pending.js'
import { refresh } from './use-query.js'

interface Action<Args extends unknown[]> {
  run(...args: Args): void
  isBusy: boolean
  error?: string
  retry(): void
  /** Forgets a failure. */
  clear(): void
}

/** A change to the store, made one at a time. `work` returns the words that announce it. */
export function useAction<Args extends unknown[]>(work: (...args: Args) => Promise<string>): Action<Args> {
  const [state, setState] = useState<{ isBusy: boolean; failure?: { message: string; args: Args } }>({ isBusy: false })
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
      discardKeys()
      if (isShown.current) setState({ isBusy: false, failure: { message, args } })
      else announce(`That did not work. ${message}`, 'failure')
    } finally {
      isRunning.current = false
      finish()
    }
  }

  const { isBusy, failure } = state
  return {
    run,
    isBusy,
    error: failure?.message,
    retry: () => failure && run(...failure.args),
    clear: () => setState({ isBusy: isRunning.current }),
  }
}
