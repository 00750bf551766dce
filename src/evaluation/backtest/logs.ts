// Which logs a backtest reads, and which of their entries are the project's own.

import { realpath } from 'node:fs/promises'
import { InputError } from '../../events/errors.js'
import { hintsOf } from '../../events/log-entry.js'
import { type FoundFile, knownLogFolders, listFiles } from '../../integrations/transcripts/find.js'
import type { LearnOptions } from '../../integrations/transcripts/learn.js'
import { type LogSource, readLog } from '../../integrations/transcripts/read.js'
import type { LocalMemory, Memory } from '../../memory/memory.js'
import type { Backtester } from './backtester.js'
import type { OwnershipTest } from './sessions.js'

export interface ReadingOptions extends LearnOptions {
  /**
   * Whether a session counts only if its folder is the project's. By default it must be, unless the memory was given a
   * scope: then the logs are taken for that scope's, as `learn` takes them.
   */
  byFolder?: boolean
}

/** The logs of one session: its own and its subagents'. */
type SessionLogs = (LogSource & { bytes: number })[]

/** Claude Code keeps the logs of `ID.jsonl`'s subagents under `ID/subagents/`. */
const WITHIN_SESSION = /[\\/]subagents[\\/].*$|\.jsonl$/

export async function readProjectLogs(
  backtester: Backtester,
  memory: Memory,
  sources: readonly LogSource[],
  { byFolder = memory.namedScope === undefined, onProgress }: ReadingOptions = {},
): Promise<void> {
  const totalBytes = sources.reduce((sum, { bytes = 0 }) => sum + bytes, 0)
  let [done, calls] = [0, 0]
  for (const source of sources) {
    const learnedInto = source.stream ? [] : await scopesLearnedFrom(memory, source.file)
    // The store may know the project of a checkout that is gone, where the disk can give only its path.
    const isOwn: OwnershipTest = ({ scope, isAssumed }, entry) =>
      scope === memory.scope ||
      (!byFolder && hintsOf(entry).scope === undefined) ||
      ((isAssumed === true || memory.namedScope !== undefined) &&
        learnedInto.includes(memory.scope) &&
        !learnedInto.includes(scope))
    try {
      for await (const { entries, bytesRead } of readLog(source)) {
        backtester.add(entries, isOwn)
        calls += entries.filter(({ type }) => type === 'call').length
        onProgress?.({ file: source.file, bytes: done + bytesRead, totalBytes, calls })
      }
    } catch (error) {
      // Hosts delete their old logs at any time.
      if (!(error instanceof InputError && source.inFolder)) throw error
    }
    done += source.bytes ?? 0
  }
}

/**
 * The logs in the hosts' folders that have been learned into the memory's scope, so that reading them again needs no
 * further consent. It opens none. They come by session, the newest first, and the search ends at the time `stopAt`.
 */
export async function* learnedLogs(memory: Memory, stopAt = Infinity): AsyncGenerator<SessionLogs> {
  const { files } = await listFiles((await knownLogFolders()).map(({ folder }) => folder))
  const sessions = new Map<string, FoundFile[]>()
  for (const found of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    const key = sessionOfLog(found.file)
    sessions.set(key, [...(sessions.get(key) ?? []), found])
  }
  for (const logs of sessions.values()) {
    if (Date.now() >= stopAt) return
    const scopes = await Promise.all(logs.map(({ real }) => scopesLearnedFrom(memory, real)))
    // A hook reads only the main log, and a step that a subagent took must not count as skipped.
    if (scopes.flat().includes(memory.scope))
      yield logs.map(({ file, stats }) => ({ file, bytes: stats.size, inFolder: true }))
  }
}

/** The same for a session's log and its subagents' logs, which must be read together or not at all. */
export function sessionOfLog(file: string): string {
  return file.replace(WITHIN_SESSION, '')
}

async function scopesLearnedFrom(memory: Memory | LocalMemory, file: string): Promise<string[]> {
  const log = await realpath(file).catch(() => file)
  return 'history' in memory ? memory.history.scopesOfLog(log) : (await memory.logs.found(log)).scopes
}
