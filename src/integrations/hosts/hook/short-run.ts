import { legacyBinding } from './legacy-binding.js'

/** A small call is done in a few milliseconds, too soon for V8's optimisers to repay their own work. */
const SHORT_RUN = '--no-regexp-peephole-optimization --regexp-tier-up-ticks=50 --no-sparkplug'
const DEFAULTS = '--regexp-peephole-optimization --regexp-tier-up-ticks=1 --sparkplug'

/** Runs `work` with those optimisers held back. They are restored, since a code cache is tied to V8's flags. */
export async function asShortRun<T>(work: () => Promise<T>): Promise<T> {
  const { setFlagsFromString } = legacyBinding<{ setFlagsFromString(flags: string): void }>('v8')
  setFlagsFromString?.(SHORT_RUN)
  try {
    return await work()
  } finally {
    setFlagsFromString?.(DEFAULTS)
  }
}
