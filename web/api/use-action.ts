import { useRef, useState } from 'preact/hooks'
import { announce } from '../state/notice.js'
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

  async function run(...args: Args): Promise<void> {
    if (isRunning.current) return
    isRunning.current = true
    setState({ isBusy: true })
    try {
      announce(await work(...args))
      setState({ isBusy: false })
      refresh()
    } catch (error) {
      setState({ isBusy: false, failure: { message: (error as Error).message, args } })
    } finally {
      isRunning.current = false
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
