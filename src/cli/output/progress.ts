import type { Progress } from '../../integrations/transcripts/learn.js'
import { truncate } from './layout.js'
import { count, size } from './style.js'

const BAR_CELLS = 24
const REDRAW_MS = 80
const CLEAR_LINE = '\r\u001b[2K'

/** Runs `work` under a progress bar on stderr, if that is a terminal. */
export function withProgress<T>(work: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
  let drawnAt = 0
  return withStatusLine((show) =>
    work(({ bytes, totalBytes, calls }) => {
      if (Date.now() - drawnAt < REDRAW_MS) return
      drawnAt = Date.now()
      const share = Math.min(1, bytes / Math.max(1, totalBytes))
      // A pipe has no known length.
      const extent =
        totalBytes > 0 ? `${progressBar(share)} ${Math.floor(100 * share)}% of ${size(totalBytes)}` : size(bytes)
      show(`${extent}, ${count(calls, 'call')}`)
    }),
  )
}

export function progressBar(share: number): string {
  return '█'.repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, '░')
}

/** Runs slow `work` under one line on stderr that it rewrites, if that is a terminal. */
export async function withStatusLine<T>(work: (show: (status: string) => void) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work(() => {})
  try {
    return await work((status) => process.stderr.write(CLEAR_LINE + fitted(status)))
  } finally {
    process.stderr.write(CLEAR_LINE)
  }
}

/** Only the last row of a line that wraps would be cleared. */
function fitted(status: string): string {
  return truncate(status, (process.stderr.columns || Infinity) - 1)
}
