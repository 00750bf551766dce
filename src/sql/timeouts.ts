/** A wait for a lock times out before the statement does, so that the two get different codes. */
export const LOCK_TIMEOUT_SHARE = 0.8
/** For the gateway's own reads of the schema. */
export const CATALOG_TIMEOUT_MS = 3000
/** Long enough for a distant server that has to wake up first. */
export const CONNECT_TIMEOUT_MS = 5000
/** How long after a statement's timeout the gateway still waits for the server. */
export const GRACE_MS = 2000

/** `withTimeout` gave up waiting. The work goes on until the caller ends it. */
export class NoAnswerError extends Error {
  override readonly name = 'NoAnswerError'
}

/** The result of `work`, or a `NoAnswerError`. */
export async function withTimeout<T>(limitMs: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const deadline = new Promise<never>((_, reject) => {
    // Timers run before I/O, so after a stall an answer that has arrived gets one more turn.
    timer = setTimeout(() => setImmediate(reject, new NoAnswerError(`No answer within ${limitMs} ms.`)), limitMs)
  })
  try {
    return await Promise.race([work, deadline])
  } finally {
    clearTimeout(timer)
  }
}

/** When to poll, as shares of the timeout. A quick statement is never polled. */
const POLL_SHARES = [0.3, 0.5, 0.7, 0.9]

interface LockWatch {
  /** Whether the statement was waiting for a lock at the last poll, or at half of the polls. */
  wasWaiting(): boolean
  stop(): void
}

/** Servers report the same timeout for slow work and for a wait for a lock. Polling the statement tells them apart. */
export function watchForLocks(timeoutMs: number, isWaiting: () => Promise<boolean>): LockWatch {
  const seen: boolean[] = []
  let polling = false
  const poll = async (): Promise<void> => {
    if (polling) return
    polling = true
    // A poll that fails is not counted either way.
    const waiting = await isWaiting().catch(() => undefined)
    if (waiting !== undefined) seen.push(waiting)
    polling = false
  }
  const timers = POLL_SHARES.map((share) => setTimeout(poll, share * timeoutMs))
  return {
    wasWaiting: () => seen.length > 0 && (seen.at(-1) === true || 2 * seen.filter(Boolean).length >= seen.length),
    stop: () => timers.forEach(clearTimeout),
  }
}
