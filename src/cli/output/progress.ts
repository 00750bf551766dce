import type { Progress } from '../../integrations/transcripts/learn.js'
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
      const bar = '█'.repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, '░')
      // A pipe has no known length.
      const extent = totalBytes > 0 ? `${bar} ${Math.floor(100 * share)}% of ${size(totalBytes)}` : size(bytes)
      show(`${extent}, ${count(calls, 'call')}`)
    }),
  )
}

/** Runs slow `work` under one line on stderr that it rewrites, if that is a terminal. */
export async function withStatusLine<T>(work: (show: (status: string) => void) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work(() => {})
  try {
    return await work((status) => process.stderr.write(CLEAR_LINE + status))
  } finally {
    process.stderr.write(CLEAR_LINE)
  }
}
