import { realpath } from 'node:fs/promises'
import { InputError } from '../../events/errors.js'
import type { LogProblem } from '../../events/log-entry.js'
import type { AddedEntries, CallMark } from '../../ledger/logs.js'
import type { KeptOut } from '../../ledger/trust/gate.js'
import type { Memory } from '../../memory/local.js'
import { type Selection, selectLogs } from './find.js'
import type { Job } from './many/in-turn.js'
import { type Extent, readLogs } from './many/index.js'
import { type Batch, type Cursor, type LogSource, readLog } from './read.js'

export interface Progress extends Extent {
  calls: number
}

export interface LearnOptions {
  onProgress?(progress: Progress): void
}

export interface Learned extends KeptOut {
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
  /** Lines that could not be read, and the first few of them. */
  skipped: number
  problems: LogProblem[]
}

const MAX_PROBLEMS = 100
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
  const outcomes = new Map<number, string>()
  const scopes = new Set<string>()
  const sums: Pick<Learned, 'newCalls' | 'candidates' | 'skipped' | 'problems' | 'keptOut'> = {
    newCalls: 0,
    candidates: 0,
    skipped: 0,
    problems: [],
  }
  const note = (found: { calls: CallMark[]; scopes: string[] }): void => {
    for (const mark of found.calls) outcomes.set(Number.parseInt(mark.slice(0, -1), 16), mark.slice(-1))
    for (const scope of found.scopes) scopes.add(scope)
  }

  const jobs: (Job & { name: string })[] = []
  for (const source of sources) jobs.push({ ...source, ...(await bookmarkOf(memory, source)) })
  let current: Job | undefined
  for await (const { log, batch, extent } of readLogs(jobs)) {
    const absorbed = await absorb(memory, log.name, batch)
    if (log !== current && log.resume) note(await memory.logs.found(log.name))
    current = log
    note(absorbed)
    sums.newCalls += absorbed.newCalls
    sums.candidates += absorbed.candidates
    if (absorbed.keptOut) sums.keptOut = absorbed.keptOut
    sums.skipped += absorbed.problems.length
    sums.problems.push(...absorbed.problems.slice(0, MAX_PROBLEMS - sums.problems.length))
    options.onProgress?.({ ...extent, calls: outcomes.size })
  }

  const counts = { o: 0, f: 0, d: 0 }
  for (const outcome of outcomes.values()) counts[outcome as keyof typeof counts]++
  let rules = 0
  for (const scope of scopes) rules += (await memory.with({ scope }).rulePage({ limit: 1 })).total
  await memory.tidy({ budgetMs: TIDY_MS })
  const { newCalls, candidates, ...trouble } = sums
  const input = { scopes: [...scopes].sort(), files: sources.length, ignoredFiles: ignored }
  return {
    calls: outcomes.size,
    newCalls,
    failures: counts.f,
    declined: counts.d,
    rules,
    candidates,
    ...input,
    ...trouble,
  }
}

/** Learns what is new in one log, a batch at a time. Stopping between batches loses nothing. */
export async function* learnLog(memory: Memory, source: LogSource): AsyncGenerator<AddedEntries> {
  const { name, resume } = await bookmarkOf(memory, source)
  for await (const batch of readLog(source, { resume })) yield absorb(memory, name, batch)
}

/** The name that the store knows a log by, and where its last reading stopped. */
async function bookmarkOf(memory: Memory, { file, stream }: LogSource): Promise<{ name: string; resume?: Cursor }> {
  if (stream) return { name: file }
  const name = await realpath(file).catch(() => file)
  return { name, resume: await memory.logs.cursor<Cursor>(name) }
}

async function absorb(memory: Memory, name: string, batch: Batch): Promise<AddedEntries> {
  const absorbed = batch.unchanged ? NOTHING_NEW : await memory.logs.add(name, batch)
  return { ...absorbed, problems: [...batch.problems, ...absorbed.problems] }
}
