import type { EntryBatch } from '../../integrations/transcripts/read.js'
import type { RecentLog } from './recent-logs.js'

/**
 * Reads logs in turn until the time `stopAt`, and yields each that it read to the end. While others wait, one log gets at
 * most half of the time that there was, so that a huge one that has no parts does not keep them all out.
 */
export async function* readUntil(
  logs: readonly RecentLog[],
  stopAt: number,
  read: (log: RecentLog) => AsyncIterable<EntryBatch>,
): AsyncGenerator<RecentLog> {
  const share = (stopAt - Date.now()) / 2
  for (const log of logs) {
    if (Date.now() >= stopAt) return
    const leaveAt = log === logs.at(-1) ? stopAt : Math.min(stopAt, Date.now() + share)
    let isCut = false
    for await (const { cursor, bytesRead } of read(log)) {
      const isLast = log.part ? bytesRead >= log.part.end : cursor?.finished
      isCut = !isLast && Date.now() >= leaveAt
      if (isCut) break
    }
    if (!isCut) yield log
  }
}

export function bytesOf(logs: Iterable<RecentLog>): number {
  return [...logs].reduce((sum, { bytes }) => sum + bytes, 0)
}
