import { realpath } from 'node:fs/promises'
import { InputError } from '../../events/errors.js'
import type { LogEntry } from '../../events/log-entry.js'
import type { AddedEntries } from '../../ledger/logs.js'
import type { KeptOut } from '../../ledger/trust/gate.js'
import type { Memory } from '../../memory/memory.js'
import type { Cursor } from './cursor.js'
import { type Selection, type SkippedFile, skippedFile, toSelection } from './find.js'
import { countSkipped, type EntryBatch, type LogSource, type ReadProgress, readLog, type SkippedLines } from './read.js'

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
  /** The same files, each with the reason. */
  skippedFiles: SkippedFile[]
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
  const { sources, ignored } = await toSelection(logs)
  const learning = await Learning.start(memory, ignored)
  const totalBytes = sources.reduce((sum, { bytes = 0 }) => sum + bytes, 0)
  let done = 0
  for (const source of sources) {
    for await (const { bytesRead } of learning.read(source))
      options.onProgress?.({ file: source.file, bytes: done + bytesRead, totalBytes, calls: learning.calls })
    done += source.bytes ?? 0
  }
  const learned = await learning.totals()
  await memory.tidy({ budgetMs: TIDY_MS })
  return learned
}

/** One run over some logs, with its totals. The caller chooses their order, and may stop after any batch. */
export class Learning {
  private readonly counts: Pick<Learned, 'newCalls' | 'candidates' | 'keptOut' | keyof SkippedLines> = {
    newCalls: 0,
    candidates: 0,
    skipped: 0,
    problems: [],
  }
  private readonly outcomes = new Map<number, string>()
  private readonly scopes = new Set<string>()
  private readonly files = new Set<string>()
  /** Why each file was skipped. */
  private readonly skipped: Map<string, SkippedFile>

  private constructor(
    private readonly memory: Memory,
    ignored: readonly SkippedFile[],
  ) {
    this.skipped = new Map(ignored.map((each) => [each.file, each]))
  }

  static async start(memory: Memory, ignored: readonly SkippedFile[]): Promise<Learning> {
    if (await memory.logs.isFrozen())
      throw new InputError('The memory is frozen, so nothing was read. Resume it first: hardwon resume')
    return new Learning(memory, ignored)
  }

  get calls(): number {
    return this.outcomes.size
  }

  /** Learns what is new in a log, and yields each batch once it is stored. */
  async *read(source: LogSource): AsyncGenerator<EntryBatch> {
    const log = await loadCursor(this.memory, source)
    let isResumed = log.resume !== undefined
    for await (const batch of this.batchesOf(log)) {
      const added = await storeBatch(this.memory, log.name, batch)
      // The totals include what earlier runs found in a log that is resumed.
      if (isResumed) this.countCalls(await this.memory.logs.found(log.name))
      isResumed = false
      this.count(added)
      countSkipped(this.counts, added.problems)
      this.files.add(source.file)
      yield batch
    }
  }

  /**
   * Yields what was said in a log and has not been learned, for `addTurns`. That is far quicker to learn than its calls.
   * The log's cursor stays, so `read` still finds those.
   */
  async *readTurns(source: LogSource): AsyncGenerator<EntryBatch> {
    for await (const batch of this.batchesOf(await loadCursor(this.memory, source)))
      yield { ...batch, entries: batch.entries.filter(({ type }) => type === 'turn') }
  }

  /** Turns may come from any logs. Each call searches the earlier turns once, so few large ones are quickest. */
  async addTurns(entries: LogEntry[]): Promise<void> {
    const [first] = entries
    if (first) this.count(await this.memory.logs.add(first.place.file, { entries }))
  }

  async totals(): Promise<Learned> {
    const outcomes = [...this.outcomes.values()]
    let rules = 0
    for (const scope of this.scopes) rules += (await this.memory.with({ scope }).rulePage({ limit: 1 })).total
    return {
      ...this.counts,
      calls: outcomes.length,
      failures: outcomes.filter((outcome) => outcome === 'f').length,
      declined: outcomes.filter((outcome) => outcome === 'd').length,
      rules,
      scopes: [...this.scopes].sort(),
      files: this.files.size,
      ignoredFiles: [...this.skipped.keys()],
      skippedFiles: [...this.skipped.values()],
    }
  }

  /** A file that was found in a folder may have gone since, or be no log, and is then skipped. */
  private async *batchesOf(log: StoredLog): AsyncGenerator<EntryBatch> {
    try {
      yield* readLog(log)
    } catch (error) {
      if (!(error instanceof InputError) || !log.inFolder) throw error
      this.skipped.set(log.file, skippedFile(log.file, error))
    }
  }

  private count(added: AddedEntries): void {
    this.countCalls(added)
    this.counts.newCalls += added.newCalls
    this.counts.candidates += added.candidates
    if (added.keptOut) this.counts.keptOut = added.keptOut
  }

  private countCalls({ calls, scopes }: Pick<AddedEntries, 'calls' | 'scopes'>): void {
    for (const mark of calls) this.outcomes.set(Number.parseInt(mark.slice(0, -1), 16), mark.slice(-1))
    for (const scope of scopes) this.scopes.add(scope)
  }
}

/** Learns what is new in one log, a batch at a time. Stopping between batches loses nothing. */
export async function* learnLog(memory: Memory, source: LogSource): AsyncGenerator<AddedEntries> {
  const log = await loadCursor(memory, source)
  for await (const batch of readLog(log)) yield storeBatch(memory, log.name, batch)
}

/** A log with the name that the store knows it by. */
type StoredLog = LogSource & { name: string }

async function loadCursor(memory: Memory, source: LogSource): Promise<StoredLog> {
  if (source.stream || source.part) return { ...source, name: source.file }
  const name = await realpath(source.file).catch(() => source.file)
  return { ...source, name, resume: await memory.logs.cursor<Cursor>(name) }
}

async function storeBatch(memory: Memory, name: string, batch: EntryBatch): Promise<AddedEntries> {
  const added = batch.unchanged ? NOTHING_NEW : await memory.logs.add(name, batch)
  return { ...added, problems: [...batch.problems, ...added.problems] }
}
