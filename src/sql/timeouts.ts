/** The time was up before the work was done. The work itself goes on until its owner ends it. */
export class Overdue extends Error {
  override readonly name = 'Overdue'
}

/** The result of `work`, or an `Overdue` error. */
export async function within<T>(limitMs: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const deadline = new Promise<never>((_, reject) => {
    // Timers run before I/O, so after a stall an answer that has arrived gets one more turn.
    timer = setTimeout(() => setImmediate(reject, new Overdue(`No answer within ${limitMs} ms.`)), limitMs)
  })
  try {
    return await Promise.race([work, deadline])
  } finally {
    clearTimeout(timer)
  }
}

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
