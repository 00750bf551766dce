import type { Progress } from '../../integrations/transcripts/learn.js'
import { count, size } from './style.js'

const BAR_CELLS = 24
const REDRAW_MS = 80
const CLEAR_LINE = '\r\u001b[2K'

/** Runs `work` under a progress bar on stderr, if that is a terminal. */
export async function withProgress<T>(work: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work(() => {})
  let drawnAt = 0
  try {
    return await work(({ bytes, totalBytes, calls }) => {
      if (Date.now() - drawnAt < REDRAW_MS) return
      drawnAt = Date.now()
      const share = Math.min(1, bytes / Math.max(1, totalBytes))
      const bar = '█'.repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, '░')
      // A pipe has no known length.
      const extent = totalBytes > 0 ? `${bar} ${Math.floor(100 * share)}% of ${size(totalBytes)}` : size(bytes)
      process.stderr.write(`${CLEAR_LINE}${extent}, ${count(calls, 'call')}`)
    })
  } finally {
    process.stderr.write(CLEAR_LINE)
  }
}
