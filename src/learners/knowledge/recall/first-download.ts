import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** The package's setting for how it reaches the network. */
export interface Network {
  fetch: typeof fetch
}

/** Enough for 23 MB on an ordinary line, and short enough to wait for once. */
const DOWNLOAD_MS = 8000
/** A machine with no network pays for one attempt a day. */
const RETRY_MS = 24 * 60 * 60 * 1000
const MARK = 'download-tried'

/** Whether a recall has lately begun a download into this folder that did not finish. */
export function wasTriedLately(folder: string): boolean {
  const mark = statSync(join(folder, MARK), { throwIfNoEntry: false })
  return mark !== undefined && Math.abs(Date.now() - mark.mtimeMs) < RETRY_MS
}

/** Runs a download that nobody asked for: it is cut off after a few seconds, and a failure is remembered. */
export async function briefly<T>(folder: string, network: Network, download: () => Promise<T>): Promise<T> {
  // Marked first, so that other processes do not wait for the same files.
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, MARK), '')
  const { fetch } = network
  const signal = AbortSignal.timeout(DOWNLOAD_MS)
  network.fetch = (url, init) => fetch(url, { ...init, signal })
  try {
    const result = await download()
    rmSync(join(folder, MARK), { force: true })
    return result
  } finally {
    network.fetch = fetch
  }
}
