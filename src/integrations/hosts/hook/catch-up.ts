import { statSync } from 'node:fs'
import type { Memory } from '../../../memory/local.js'

/**
 * Learns what is new in a session's transcript: turns, and the calls that no hook reported. It stops after about
 * `budgetMs`. Each batch is stored with its cursor, so later hooks work off a long transcript piece by piece.
 */
export async function catchUp(memory: Memory, file: string, budgetMs: number): Promise<void> {
  // A host names its transcript before it has written to it.
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile() || stats.size === 0) return
  const { learnLog } = await import('../../transcripts/learn.js')
  const until = Date.now() + budgetMs
  const read = async (): Promise<void> => {
    for await (const _step of learnLog(memory, { file })) if (Date.now() >= until) return
  }
  // Some formats are read again from the top, and may yield nothing for a long time.
  await Promise.race([read(), new Promise((resolve) => setTimeout(resolve, budgetMs).unref())])
}
