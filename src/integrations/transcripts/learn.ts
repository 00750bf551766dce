import { realpath } from 'node:fs/promises'
import { InputError } from '../../events/errors.js'
import type { AddedEntries } from '../../ledger/logs.js'
import type { KeptOut } from '../../ledger/trust/gate.js'
import type { Memory } from '../../memory/memory.js'
import type { Cursor } from './cursor.js'
import { type Selection, selectLogs } from './find.js'
import {
  countSkipped,
  type EntryBatch,
  type LogSource,
  type ReadProgress,
  readLog,
  readLogs,
  type SkippedLines,
} from './read.js'

export interface Progress extends ReadProgress {
  calls: number
}

export interface LearnOptions {
  onProgress?(progress: Progress): void
}

export interface Learned extends KeptOut, SkippedLines {
  /** Distinct calls in the input, including those that an earlier run read. */
  calls: number
  newCalls: number
  /** Of the calls: those that ran and were reported as failed, and those that were refused or cancelled. */
  failures: number
  declined: number
  /** Failure rules, of any status, in the scopes of the input. */
  rules: number
  /** New candidates for review. */
  candidates: number
  scopes: string[]
  files: number
  /** Files in a given folder that are not logs. */
  ignoredFiles: string[]
}

/** Little beside the reading itself. What is left is done next time. */
const TIDY_MS = 1000
const NOTHING_NEW: AddedEntries = { calls: [], newCalls: 0, candidates: 0, scopes: [], problems: [] }

/** Learns from agent logs: files, folders, or `-` for standard input. A log is read from where the last run stopped. */
export async function learn(
  memory: Memory,
  logs: string | readonly string[] | Selection,
  options: LearnOptions = {},
): Promise<Learned> {
  const { sources, ignored } = typeof logs === 'object' && 'sources' in logs ? logs : await selectLogs([logs].flat())
  if (await memory.logs.isFrozen())
    throw new InputError('The memory is frozen, so nothing was read. Resume it first: hardwon resume')
  const input = { scopes: [], files: sources.length, ignoredFiles: ignored, skipped: 0, problems: [] }
  const learned: Learned = { calls: 0, newCalls: 0, failures: 0, declined: 0, rules: 0, candidates: 0, ...input }
  const outcomes = new Map<number, string>()
  const scopes = new Set<string>()
  const count = (found: Pick<AddedEntries, 'calls' | 'scopes'>): void => {
    for (const mark of found.calls) outcomes.set(Number.parseInt(mark.slice(0, -1), 16), mark.slice(-1))
    for (const scope of found.scopes) scopes.add(scope)
  }

  const stored: StoredLog[] = []
  for (const source of sources) stored.push(await loadCursor(memory, source))
  let current: LogSource | undefined
  for await (const { source: log, batch, progress } of readLogs(stored)) {
    const added = await storeBatch(memory, log.name, batch)
    // The totals include what earlier runs found in a log that is resumed.
    if (log !== current && log.resume) count(await memory.logs.found(log.name))
    current = log
    count(added)
    learned.newCalls += added.newCalls
    learned.candidates += added.candidates
    if (added.keptOut) learned.keptOut = added.keptOut
    countSkipped(learned, added.problems)
    options.onProgress?.({ ...progress, calls: outcomes.size })
  }

  for (const outcome of outcomes.values()) {
    if (outcome === 'f') learned.failures++
    if (outcome === 'd') learned.declined++
  }
  for (const scope of scopes) learned.rules += (await memory.with({ scope }).rulePage({ limit: 1 })).total
  await memory.tidy({ budgetMs: TIDY_MS })
  return { ...learned, calls: outcomes.size, scopes: [...scopes].sort() }
}

/** Learns what is new in one log, a batch at a time. Stopping between batches loses nothing. */
export async function* learnLog(memory: Memory, source: LogSource): AsyncGenerator<AddedEntries> {
  const log = await loadCursor(memory, source)
  for await (const batch of readLog(log)) yield storeBatch(memory, log.name, batch)
}

/** A log with the name that the store knows it by. */
type StoredLog = LogSource & { name: string }

async function loadCursor(memory: Memory, source: LogSource): Promise<StoredLog> {
  if (source.stream) return { ...source, name: source.file }
  const name = await realpath(source.file).catch(() => source.file)
  return { ...source, name, resume: await memory.logs.cursor<Cursor>(name) }
}

async function storeBatch(memory: Memory, name: string, batch: EntryBatch): Promise<AddedEntries> {
  const added = batch.unchanged ? NOTHING_NEW : await memory.logs.add(name, batch)
  return { ...added, problems: [...batch.problems, ...added.problems] }
}
