import type { EventHeader } from '../events/events.js'

export type KeptOutLog = (source: string, reason: EventHeader['barred']) => void

const QUIET_MS = 60 * 60_000

/** Logs that the gate keeps outcomes out: once an hour for each untrusted source, and once an hour for a freeze. */
export function keptOutLog(warn: (message: string) => void): KeptOutLog {
  const loggedAt = new Map<string, number>()
  return (source, reason) => {
    if (!reason) return
    const message =
      reason === 'frozen'
        ? 'The store is frozen, so outcomes teach nothing until `hardwon resume`.'
        : `The source ${JSON.stringify(source)} is below the trust gate, so its outcomes teach nothing. ` +
          '`hardwon trust good` raises its trust, and `hardwon trust admit` lets in what it has reported.'
    if (Date.now() - (loggedAt.get(message) ?? 0) < QUIET_MS) return
    loggedAt.set(message, Date.now())
    warn(message)
  }
}
