import { randomUUID } from 'node:crypto'
import { type FileHandle, open, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import { InputError, messageOf, StoreError } from '../../../events/errors.js'
import type { LedgerEvent } from '../../../events/events.js'
import { isRecord, parseJson } from '../../../events/json.js'
import { fileChunks, splitLines } from '../../../events/text/read.js'
import { PAGE_ROWS } from '../../../store/tables/ledger-rows.js'
import { checkEvent, type EventRecord, shallow } from '../event-schema.js'
import { inChunks } from './files.js'
import { type CursorRecord, HEADER, MAX_LINE_CHARS, Summary } from './format.js'

const DECIDING_TYPES = new Set(['rollback', 'undo-rollback', 'withdraw', 'admit', 'review'])

/** Runs `work` on an export, unless any line of it is at fault. */
export async function withStaged<T>(lines: Lines, work: (staged: Staged) => Promise<T>): Promise<T> {
  const name = join(tmpdir(), `hardwon-${randomUUID()}`)
  const file = await open(name, 'ax+', 0o600).catch(explain)
  try {
    // A file without a name leaves nothing behind, even after a kill.
    await rm(name)
    const staged = new Staged(file)
    for await (const chunk of inChunks(verify(lines, staged.scopes))) await file.appendFile(chunk).catch(explain)
    return await work(staged)
  } finally {
    await file.close()
  }
}

/** An export that has been checked to its last line, in a temporary file. */
export class Staged {
  /** Each of its scopes, with the events that decide which of the others count: masks and reviews. */
  readonly scopes = new Map<string, LedgerEvent[]>()

  constructor(private readonly file: FileHandle) {}

  /** Its events in order, a few of one scope at a time. */
  async *pages(): AsyncGenerator<{ scope: string; records: EventRecord[] }> {
    let page: { scope: string; records: EventRecord[] } | undefined
    for await (const record of this.records()) {
      if ('log' in record) continue
      if (page?.scope !== record.scope || page.records.length === PAGE_ROWS) {
        if (page) yield page
        page = { scope: record.scope, records: [] }
      }
      page.records.push(record)
    }
    if (page) yield page
  }

  async *cursors(): AsyncGenerator<CursorRecord> {
    for await (const record of this.records()) if ('log' in record) yield record
  }

  private async *records(): AsyncGenerator<EventRecord | CursorRecord> {
    for await (const { text = '' } of splitLines(fileChunks(this.file, 0))) yield JSON.parse(text)
  }
}

export type Lines = AsyncIterable<string> | Iterable<string>

const strings = z.array(z.string())
const CURSOR = z.strictObject({
  log: z.string().regex(/^\w{1,64}$/),
  batch: z.int32().min(1),
  body: shallow.pipe(z.object({ cursor: z.object({}), calls: strings, scopes: strings })),
})

/** Checks an export line by line, fills `scopes`, and yields each record as JSON. It is whole only if this ends without an error. */
async function* verify(lines: Lines, scopes: Staged['scopes']): AsyncGenerator<string> {
  const summary = new Summary()
  const ends = new Map<string, number>()
  let stage: 'header' | 'body' | 'ended' = 'header'
  let number = 0
  const refusal = (fault: string): InputError =>
    new InputError(`Line ${number} of the export ${fault}. Nothing was imported.`)

  for await (const line of lines) {
    number++
    if (typeof line !== 'string') throw refusal('is not a string')
    if (line.length > MAX_LINE_CHARS) throw refusal(`is longer than ${MAX_LINE_CHARS} characters`)
    // A byte order mark counts as white space.
    if (line.trim() === '') continue
    if (stage === 'ended') throw refusal('comes after its end; import one export at a time')
    const parsed = parseJson(line.trim())
    const record = isRecord(parsed) ? parsed : undefined
    if (stage === 'header') {
      summary.add({ ...HEADER, version: acceptVersion(record) })
      stage = 'body'
    } else if (!record) {
      throw refusal('is not a JSON object, so the file is damaged or cut short')
    } else if ('end' in record) {
      const expected = Object.entries(summary.trailer())
      if (expected.some(([field, value]) => record[field] !== value))
        throw refusal('has counts or a checksum that do not match the lines above, so some were lost or changed')
      stage = 'ended'
    } else if ('log' in record) {
      if (!CURSOR.safeParse(record).success) throw refusal('is not a valid note of how far a log was read')
      yield summary.add(record)
    } else {
      const checked = checkEvent(record)
      if ('fault' in checked) throw refusal(`is not a valid event (${checked.fault})`)
      const { scope, seq, type } = checked.event
      const next = (ends.get(scope) ?? 0) + 1
      if (seq !== next) throw refusal(`has event ${seq} where ${next} should be, so lines were lost or moved`)
      ends.set(scope, seq)
      if (seq === 1) scopes.set(scope, [])
      if (DECIDING_TYPES.has(type)) scopes.get(scope)?.push(checked.event)
      yield summary.add(record)
    }
  }
  if (stage === 'header') throw new InputError('The export is empty. Nothing was imported.')
  if (stage === 'body') throw refusal('is its last, but not its trailer, so the file was cut short')
}

/** Each format adds events and fields to the one before, so an older export is read as it is. */
function acceptVersion({ format, version }: Record<string, unknown> = {}): number {
  if (format !== HEADER.format || typeof version !== 'number')
    throw new InputError(
      `This is not what \`hardwon export\` writes: that has one JSON object a line, and the first is ${JSON.stringify(HEADER)}. An agent's logs go to \`hardwon learn\`.`,
    )
  if (version > HEADER.version)
    throw new InputError(
      `The export has format ${version}, and this Hardwon reads up to ${HEADER.version}, so upgrade Hardwon to import it.`,
    )
  return version
}

function explain(error: unknown): never {
  throw new StoreError(
    `An import needs room for a copy of the export in ${tmpdir()} (${messageOf(error)}). Set TMPDIR to another folder.`,
    { cause: error },
  )
}
