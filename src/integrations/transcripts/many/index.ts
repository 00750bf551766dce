import type { Batch } from '../read.js'
import { canReadAhead, readAhead } from './ahead.js'
import { type Job, readInTurn } from './in-turn.js'

/** How far the reading of some logs has come. */
export interface Extent {
  file: string
  bytes: number
  totalBytes: number
}

/** The batches of some logs in order, each with its log and with how much of them all has been read. */
export async function* readLogs<Log extends Job>(
  logs: readonly Log[],
): AsyncGenerator<{ log: Log; batch: Batch; extent: Extent }> {
  let totalBytes = 0
  const bytesBefore = logs.map(({ bytes }) => {
    totalBytes += bytes
    return totalBytes - bytes
  })
  for await (const { job, batch } of canReadAhead(logs) ? readAhead(logs) : readInTurn(logs)) {
    const log = logs[job] as Log
    yield { log, batch, extent: { file: log.file, bytes: (bytesBefore[job] ?? 0) + batch.bytesRead, totalBytes } }
  }
}
