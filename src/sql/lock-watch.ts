/** When to look, as shares of the timeout. A quick statement is never looked at. */
const LOOKS = [0.3, 0.5, 0.7, 0.9]

export interface LockWatch {
  /** Whether the statement was waiting for a lock at the last look, or at half of them. */
  wasWaiting(): boolean
  stop(): void
}

/** A timeout has one code whether the time went on work or on waiting, so the statement is looked at while it runs. */
export function watchForLocks(timeoutMs: number, isWaiting: () => Promise<boolean>): LockWatch {
  const seen: boolean[] = []
  let looking = false
  const look = async (): Promise<void> => {
    if (looking) return
    looking = true
    await isWaiting().then((waiting) => seen.push(waiting), ignore)
    looking = false
  }
  const timers = LOOKS.map((share) => setTimeout(look, share * timeoutMs))
  return {
    wasWaiting: () => seen.length > 0 && (seen.at(-1) === true || 2 * seen.filter(Boolean).length >= seen.length),
    stop: () => timers.forEach(clearTimeout),
  }
}

/** A look that fails shows nothing either way. */
function ignore(): void {}
