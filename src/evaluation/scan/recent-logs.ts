// Orders thousands of logs by their last activity, and finds each one's project, from a little of its two ends.

import { closeSync, openSync, readSync } from 'node:fs'
import { InputError, orUndefined } from '../../events/errors.js'
import { parseJson } from '../../events/json.js'
import { hintsOf } from '../../events/log-entry.js'
import type { LocationHints } from '../../events/scope.js'
import { listFiles, type SkippedFile, skippedFile, timesIn } from '../../integrations/transcripts/find.js'
import { readOpening, splitLog } from '../../integrations/transcripts/parts.js'
import type { LogSource } from '../../integrations/transcripts/read.js'
import { sessionOfLog } from '../backtest/logs.js'

/** A log, or a part of a large one. */
export interface RecentLog extends Pick<LogSource, 'file' | 'inFolder' | 'part'> {
  bytes: number
  /** In milliseconds. Where the log states no time, it is when the file last changed. */
  firstAt: number
  lastAt: number
  /** Where it began, if it says. */
  began?: LocationHints
}

export interface RecentLogs {
  /** The most recently active session first, with the logs of its subagents before its own. */
  logs: RecentLog[]
  /** How many of the files that changed longest ago there was no time to open. */
  unopened: number
  ignored: SkippedFile[]
}

/** Room for the long instructions that Codex puts before its remote. */
const HEAD_BYTES = 48 * 1024
const TAIL_BYTES = 8 * 1024
/** A part is learned in about a second. */
const PART_BYTES = 3_000_000
const MAX_WHOLE_BYTES = 3 * PART_BYTES
const JSON_STRING = String.raw`("(?:[^"\\\n]|\\.){1,1000}")`
/** Hosts write these before any tool's input, in which the same names might stand. */
const FOLDER = new RegExp(`"cwd": ?${JSON_STRING}`)
const REMOTE = new RegExp(`"repository_url": ?${JSON_STRING}`)
const HOST_RECORD = /"sessionId": ?"|"session_meta"/

/**
 * The logs among some paths, as far as they can be looked at in `budgetMs`. A named file is always opened. Large logs
 * come in parts, unless there is no limit and so no need.
 */
export async function findRecentLogs(paths: readonly string[], budgetMs: number): Promise<RecentLogs> {
  if (paths.includes('-')) throw notAFile('Standard input')
  const { files, ignored } = await listFiles(paths)
  const stopAt = Date.now() + budgetMs
  const logs: RecentLog[] = []
  let unopened = 0
  for (const { file, stats, named } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    if (!stats.isFile()) throw notAFile(file)
    const log = { file, inFolder: !named, bytes: stats.size, firstAt: stats.mtimeMs, lastAt: stats.mtimeMs }
    try {
      if (named || Date.now() < stopAt) logs.push(await withProject(glance(log)))
      else unopened++
    } catch (error) {
      if (named || !(error instanceof InputError)) throw error
      ignored.push(skippedFile(file, error))
    }
  }
  const parts: RecentLog[][] = []
  for (const log of newestFirst(logs)) {
    const isSplit = log.bytes > MAX_WHOLE_BYTES && Number.isFinite(stopAt) && Date.now() < stopAt
    parts.push(isSplit ? await inParts(log, stopAt) : [log])
  }
  return { logs: newestFirst(parts.flat()), unopened, ignored }
}

function notAFile(name: string): InputError {
  return new InputError(`${name} can be read only once, and a scan reads a log several times. Save it to a file.`)
}

/** Subagents come before their session, so that a reader who stops early does not take their steps for skipped. */
function newestFirst(logs: readonly RecentLog[]): RecentLog[] {
  const sessions = new Map<string | RecentLog, RecentLog[]>()
  for (const log of logs.toSorted((a, b) => b.lastAt - a.lastAt || offsetOf(b) - offsetOf(a))) {
    // A large log may span months, so each part takes its own place.
    const key = log.part ? log : sessionOfLog(log.file)
    sessions.set(key, [...(sessions.get(key) ?? []), log])
  }
  // A subagent's log lies in a folder that is named after its session's, and so has the longer path.
  return [...sessions.values()].flatMap((session) => session.sort((a, b) => b.file.length - a.file.length))
}

function offsetOf({ part }: RecentLog): number {
  return part?.mark.offset ?? 0
}

async function inParts(log: RecentLog, stopAt: number): Promise<RecentLog[]> {
  const parts = await splitLog(log.file, PART_BYTES, stopAt)
  return parts.length > 1 ? parts.map((part) => glance({ ...log, part, bytes: part.end - part.mark.offset })) : [log]
}

/** With what its two ends show. A copy of a log has a new time on the disk, so the times in it come first. */
function glance(log: RecentLog): RecentLog {
  const [head = '', tail = ''] = orUndefined(() => readEnds(log)) ?? []
  const [firstAt = log.firstAt] = timesIn(head)
  const cwd = HOST_RECORD.test(head) ? stringIn(head, FOLDER) : undefined
  // The last record may be longer than the tail, and have its time at its start.
  const lastAt = [...timesIn(tail)].at(-1) ?? (log.part ? firstAt : log.lastAt)
  return { ...log, firstAt, lastAt, began: cwd ? { cwd, start: cwd, remote: stringIn(head, REMOTE) } : log.began }
}

/** The slow way, which suits every format. It also refuses a named file that is no log, before anything is learned. */
async function withProject(log: RecentLog): Promise<RecentLog> {
  if (log.began && log.inFolder) return log
  const first = (await readOpening(log.file))?.entries[0]
  return { ...log, began: first && hintsOf(first) }
}

/** For so little of so many files, a blocking read is several times quicker than a turn of the event loop. */
function readEnds(log: RecentLog): string[] {
  const descriptor = openSync(log.file, 'r')
  const read = (length: number, position: number): string => {
    const bytes = Buffer.allocUnsafe(length)
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, length, offsetOf(log) + position))
  }
  try {
    return [read(HEAD_BYTES, 0), read(TAIL_BYTES, Math.max(0, log.bytes - TAIL_BYTES))]
  } finally {
    closeSync(descriptor)
  }
}

function stringIn(text: string, field: RegExp): string | undefined {
  const written = field.exec(text)?.[1]
  return written && (parseJson(written) as string | undefined)
}
