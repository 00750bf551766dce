import { randomUUID } from 'node:crypto'

/** A desktop client keeps one connection through many conversations. A pause this long most likely ends one. */
export const IDLE_MS = 30 * 60_000

/** Names the session of each call on one connection. */
export function connectionSession(): () => string {
  let session = ''
  let lastAt = -Infinity
  return () => {
    const now = Date.now()
    if (now - lastAt > IDLE_MS) session = randomUUID()
    lastAt = now
    return session
  }
}
