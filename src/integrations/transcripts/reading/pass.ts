import { InputError } from '../../../events/errors.js'
import type { LogEntry, LogProblem } from '../../../events/log-entry.js'
import { lineEndOf, splitLines } from '../../../events/text/lines.js'
import { openText, type Text } from '../../../events/text/open-text.js'
import { type Position, type Splitter, TOP } from '../../../events/text/pieces.js'
import { MAX_RECORD_BYTES } from '../../fields.js'
import { Log } from '../collector.js'
import type { Cursor } from '../cursor.js'
import { FORMATS } from '../formats/index.js'
import { hasRecordPerLine } from '../json/layout.js'
import { type Item, ValueSplitter } from '../json/split-values.js'
import { Records } from './records.js'
import { unknownFormat } from './unknown-format.js'

/** A batch before it is tied to a file on disk. */
export interface Stretch extends Pick<Cursor, 'format' | 'offset' | 'mark' | 'finished'> {
  entries: LogEntry[]
  problems: LogProblem[]
  /** `offset` is an offset in the file itself. */
  verbatim: boolean
}

/** One short transaction's worth. */
const BATCH_ENTRIES = 500
/** Bounds the text that a batch holds, and keeps a progress bar moving. */
const BATCH_BYTES = 4 * 1024 * 1024
/** A file with this many records and none recognised is not a log, however long it goes on. */
const MOST_STRANGERS = 1000

interface PassOptions {
  /** If it has a mark, the bytes must begin at that mark. */
  resume?: Cursor
  /** Yield as soon as the format is known. */
  eager?: boolean
}

/** Reads a log's bytes once. */
export async function* pass(
  bytes: AsyncIterable<Buffer>,
  file: string,
  { resume, eager = false }: PassOptions = {},
): AsyncGenerator<Stretch> {
  const mark = resume?.mark
  const text = mark ? { head: Buffer.alloc(0), chunks: bytes, verbatim: true } : await openText(bytes, file)
  const lineEnd = mark?.lineEnd ?? lineEndOf(text.head)
  const byLine = mark !== undefined || hasRecordPerLine(text.head)
  const splitter = byLine ? splitLines(MAX_RECORD_BYTES, lineEnd, mark) : new ValueSplitter(MAX_RECORD_BYTES, lineEnd)
  const log = new Log(file, mark ?? { ...TOP, context: {} })
  const records = new Records(log, mark && FORMATS.find(({ name }) => name === resume?.format))
  let reached: Position = mark ?? TOP
  let yielded = resume?.offset ?? 0

  const refusal = (): InputError =>
    unknownFormat(file, { head: text.head, stranger: records.stranger, problem: log.problems[0] })

  const isFull = (): boolean =>
    log.entries.length + log.problems.length >= BATCH_ENTRIES || reached.offset - yielded >= BATCH_BYTES

  function* drain(finished: boolean): Generator<Stretch> {
    if (!records.format) throw refusal()
    const { entries, problems } = log
    const from = log.waiting.oldest?.mark ?? { offset: reached.offset, line: reached.line, context: log.context }
    const canSeek = byLine && text.verbatim && records.seekable
    const common = { format: records.format.name, verbatim: text.verbatim }
    // One record can hold a whole conversation. Its early batches must not claim that the record is done.
    while (entries.length > 2 * BATCH_ENTRIES) {
      yield { ...common, entries: entries.splice(0, BATCH_ENTRIES), problems: [], offset: yielded, finished: false }
    }
    log.entries = []
    log.problems = []
    yielded = Math.max(yielded, reached.offset)
    yield { ...common, entries, problems, offset: yielded, mark: canSeek ? { ...from, lineEnd } : undefined, finished }
  }

  for await (const items of itemsOf(text, splitter, log)) {
    for (const item of items) {
      const readable = records.read(item)
      // A half-written last line stays ahead of the cursor, to be read once it is whole.
      if (readable || !item.unfinished) reached = { offset: item.end, line: item.start.line + Number(!item.unfinished) }
      if (resume && item.end <= resume.offset) {
        log.entries = []
        log.problems = []
      } else if (!records.format) {
        if (log.problems.length >= MOST_STRANGERS) throw refusal()
      } else if (eager || isFull()) yield* drain(false)
    }
  }
  records.end()
  yield* drain(true)
}

async function* itemsOf(text: Text, splitter: Splitter, log: Log): AsyncGenerator<Item[]> {
  try {
    for await (const chunk of text.chunks) yield splitter.push(chunk)
    yield splitter.end()
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    log.problem('the gzip or UTF-16 data is damaged after this line, and the rest could not be read')
  }
}
