const CLEAR_LINE = '\r\u001b[2K'

/** Runs slow `work` under one line on stderr that it rewrites, if that is a terminal. */
export async function withStatusLine<T>(work: (show: (status: string) => void) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work(() => {})
  try {
    return await work((status) => process.stderr.write(CLEAR_LINE + status))
  } finally {
    process.stderr.write(CLEAR_LINE)
  }
}
