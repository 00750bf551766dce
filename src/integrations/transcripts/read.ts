// Reads logs as batches of entries. Bytes become records (records.ts), each record goes to its format (dispatch.ts),
// and the format writes calls and turns to a collector (collector.ts), which is emptied into the batches.
import { InputError } from '../../events/errors.js'
import type { LogEntry, LogProblem } from '../../events/log-entry.js'
import { fileChunks, lineEndOf, NOT_UTF8, openFile, type TextPosition } from '../../events/text/read.js'
import type { JsonObject } from '../fields.js'
import { LogCollector } from './collector.js'
import { CURSOR_VERSION, type Cursor, detectChange, readSeal } from './cursor.js'
import { FormatDispatcher } from './dispatch.js'
import { isSqlite, openLogText } from './open.js'
import { hasRecordPerLine, type LogRecord, lineRecords, valueRecords } from './records.js'

/** A log to read. With a `stream`, such as stdin, `file` is only its name in messages. */
export interface LogSource {
  file: string
  stream?: AsyncIterable<Uint8Array>
  /** Where an earlier reading stopped. It is ignored if it no longer fits the file. */
  resume?: Cursor
  /** Its size on disk, by which progress is measured. */
  bytes?: number
  /** It was found in a folder, and not named itself. */
  inFolder?: boolean
  /** Only this part is read. Its batches have no cursor, since the text before it may not have been read. */
  part?: LogPart
}

/** Some whole lines of a log that can be read from the middle. */
export interface LogPart extends Required<Pick<Cursor, 'format' | 'mark'>> {
  end: number
}

/** Some hundreds of a log's entries, in order. */
export interface EntryBatch {
  format: string
  entries: LogEntry[]
  problems: LogProblem[]
  /** How far into the file on disk the reader has come. */
  bytesRead: number
  /** Resuming from it yields all that follows this batch. Streams and pipes have none. */
  cursor?: Cursor
  /** The cursor that was given no longer fits the file, so the reading began again at the top. */
  restarted?: boolean
  /** The file is as the cursor that was given left it. */
  unchanged?: boolean
}

/** The lines that could not be read: how many, and the first few. */
export interface SkippedLines {
  skipped: number
  problems: LogProblem[]
}

const MAX_PROBLEMS = 100

export function countSkipped(total: SkippedLines, problems: readonly LogProblem[]): void {
  total.skipped += problems.length
  total.problems.push(...problems.slice(0, MAX_PROBLEMS - total.problems.length))
}

/** How far the reading of some logs has come. */
export interface ReadProgress {
  file: string
  bytes: number
  totalBytes: number
}

/** The batches of some logs, one log after another. */
export async function* readLogs<Source extends LogSource>(
  sources: readonly Source[],
): AsyncGenerator<{ source: Source; batch: EntryBatch; progress: ReadProgress }> {
  const totalBytes = sources.reduce((sum, { bytes = 0 }) => sum + bytes, 0)
  let done = 0
  for (const source of sources) {
    for await (const batch of readLog(source))
      yield { source, batch, progress: { file: source.file, bytes: done + batch.bytesRead, totalBytes } }
    done += source.bytes ?? 0
  }
}

/**
 * Reads a log of any known format, in bounded memory. Yields at least one batch, or else throws an `InputError` before
 * the first. With `eager`, it yields as soon as the format is known.
 */
export async function* readLog(
  { file, stream, resume, part }: LogSource,
  { eager = false } = {},
): AsyncGenerator<EntryBatch> {
  if (stream) return yield* readBytes(stream, file)
  const handle = await openFile(file)
  try {
    const stats = await handle.stat()
    if (!stats.isFile()) return yield* readBytes(fileChunks(handle), file)
    if (part) {
      const { format, mark, end } = part
      return yield* readBytes(fileChunks(handle, mark.offset, end), file, { format, mark, offset: mark.offset })
    }
    const state = { inode: stats.ino, bytes: stats.size, modified: stats.mtimeMs }
    if (await isSqlite(handle)) return yield* readDatabase(file, state, resume, eager)
    const change = resume && (await detectChange(resume, handle, state))
    if (resume?.finished && !resume.hasWarning && change === 'none')
      return yield {
        format: resume.format,
        entries: [],
        problems: [],
        bytesRead: state.bytes,
        cursor: resume,
        unchanged: true,
      }
    let restarted = change === 'replaced'
    const from = restarted ? undefined : resume
    const bytes = fileChunks(handle, from?.mark?.offset ?? 0)
    for await (const { position, verbatim, ...batch } of readBytes(bytes, file, from, eager)) {
      const seal = verbatim ? await readSeal(handle, position.offset) : undefined
      const cursor = { version: CURSOR_VERSION, format: batch.format, ...position, seal, file: state }
      yield { ...batch, cursor, restarted }
      restarted = false
    }
  } finally {
    await handle.close()
  }
}

/** The cursor's time is that of the last change that a finished reading has seen. */
async function* readDatabase(
  file: string,
  state: Cursor['file'],
  resume: Cursor | undefined,
  eager: boolean,
): AsyncGenerator<EntryBatch> {
  const isSame = resume?.version === CURSOR_VERSION && resume.file.inode === state.inode
  const since = isSame ? resume.file.modified : 0
  const { changedAt, lines, close } = (await import('./opencode-database.js')).openDatabaseLog(file, since)
  try {
    let restarted = resume !== undefined && !isSame
    for await (const { position, verbatim, ...batch } of readBytes(lines, file, undefined, eager)) {
      const { finished } = position
      const reached = { offset: 0, finished, file: { ...state, modified: finished ? changedAt : since } }
      const cursor = { version: CURSOR_VERSION, format: batch.format, ...reached }
      yield { ...batch, bytesRead: Math.min(batch.bytesRead, state.bytes), cursor, restarted }
      restarted = false
    }
  } finally {
    close()
  }
}

/** A batch, with the part of its cursor that does not depend on the file on disk. */
interface PositionedBatch extends EntryBatch {
  position: Pick<Cursor, 'offset' | 'mark' | 'finished' | 'hasWarning'>
  /** The offsets are those of the file, which is neither compressed nor in UTF-16. */
  verbatim: boolean
}

/** One short transaction's worth. */
const BATCH_ENTRIES = 500
/** Bounds the text that a batch holds, and keeps a progress bar moving. */
const BATCH_BYTES = 4 * 1024 * 1024
/** A file with this many records and none recognised is not a log, however long it goes on. */
const MAX_UNKNOWN_RECORDS = 1000

/** If `resume` has a mark, the bytes must begin at that mark. */
async function* readBytes(
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  file: string,
  resume?: Pick<Cursor, 'format' | 'mark' | 'offset'>,
  eager = false,
): AsyncGenerator<PositionedBatch> {
  const mark = resume?.mark
  const start = mark ?? { offset: 0, line: 1, context: {} }
  let bytesRead = start.offset
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of bytes) {
      bytesRead += chunk.length
      yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
    }
  }
  const { head, chunks, verbatim } = mark
    ? { head: Buffer.alloc(0), chunks: counted(), verbatim: true }
    : await openLogText(counted(), file)
  const lineEnd = mark?.lineEnd ?? lineEndOf(head)
  const byLine = mark !== undefined || hasRecordPerLine(head)
  const log = new LogCollector(file, start)
  const dispatcher = new FormatDispatcher(log, mark && resume?.format)
  let reached: TextPosition = start
  let isText = true
  let yielded = resume?.offset ?? 0

  const notALog = (): InputError =>
    new InputError(`${file} ${whyNotALog(head, isText, dispatcher.firstUnknown, log.problems[0])}.`)

  const isFull = (): boolean =>
    log.entries.length + log.problems.length >= BATCH_ENTRIES || reached.offset - yielded >= BATCH_BYTES

  function* flush(finished: boolean, hasWarning?: true): Generator<PositionedBatch> {
    if (!dispatcher.format) throw notALog()
    const { entries, problems } = log.take()
    const common = { format: dispatcher.format.name, bytesRead, verbatim }
    // One record can hold a whole conversation. Its early batches must not claim that the record is done.
    const unmoved = { offset: yielded, finished: false }
    while (entries.length > 2 * BATCH_ENTRIES)
      yield { ...common, entries: entries.splice(0, BATCH_ENTRIES), problems: [], position: unmoved }
    yielded = Math.max(yielded, reached.offset)
    const from = log.pending.calls[0]?.mark ?? { ...reached, context: log.context }
    const next = byLine && verbatim && dispatcher.seekable ? { ...from, lineEnd } : undefined
    yield {
      ...common,
      entries,
      problems,
      position: { offset: yielded, mark: next, finished, ...(hasWarning && { hasWarning }) },
    }
  }

  const records = byLine ? lineRecords(chunks, lineEnd, start) : valueRecords(chunks)
  for await (const record of untilDamage(records, log)) {
    const { segment, problem } = record
    dispatcher.read(record)
    isText &&= segment.fault !== 'not UTF-8'
    // A half-written last line stays ahead of the cursor, to be read once it is whole.
    if (!problem || !segment.unfinished)
      reached = { offset: segment.end, line: segment.start.line + Number(!segment.unfinished) }
    // An earlier reading has yielded what this record holds.
    if (resume && segment.end <= resume.offset) log.take()
    else if (!dispatcher.format) {
      if (log.problems.length >= MAX_UNKNOWN_RECORDS) throw notALog()
    } else if (eager || isFull()) yield* flush(false)
  }
  const known = log.problems.length
  dispatcher.end()
  yield* flush(true, log.problems.length > known || undefined)
}

async function* untilDamage(records: AsyncIterable<LogRecord>, log: LogCollector): AsyncGenerator<LogRecord> {
  try {
    yield* records
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    log.addProblem('the compressed or UTF-16 data is damaged after this line, and the rest could not be read')
  }
}

const KNOWN_FORMATS =
  'Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode, pi, ATIF, OTLP JSON, LangSmith, LangGraph, Pydantic AI, chat messages or one call a line'

/** The cause, as closely as it is known, for a file in which no format found a record. */
function whyNotALog(head: Buffer, isText: boolean, unknown?: JsonObject, problem?: LogProblem): string {
  if (unknown?.hook_event_name)
    return 'holds hook payloads, not a transcript: give the file that their transcript_path names'
  if (unknown) return `is JSON, but not in a known log format (${KNOWN_FORMATS})`
  if (!problem) return 'is empty'
  if (/^\s*[[{]/.test(head.toString()))
    return `has no readable record: the one at line ${problem.line} is ${problem.reason}`
  if (!isText) return `holds binary data, or is ${NOT_UTF8}`
  return `is not JSON, so it is not in a known log format (${KNOWN_FORMATS})`
}
