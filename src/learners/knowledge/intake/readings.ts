// A file that is read again: which of its quotes have moved, gone or come back.

import { digest } from '../../../events/digest.js'
import type { LedgerEvent } from '../../../events/events.js'
import { quoteFinder } from '../../../events/instructions/quotes.js'
import type { QuotePlace, ReadingEvent } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { deleteRecord, type ItemRecord, saveRecord } from '../items.js'
import { isUnwritten, isWritten, needsAllQuotes, passagesOf } from '../sources.js'

type FileNames = Pick<ReadingEvent, 'file' | 'formerly' | 'disk'>

/** A file as it is now. */
export interface FileState extends FileNames {
  text: string
  /** The `within` of each of its coverages. */
  limits: string[][]
  /** What the extractor finds in it. */
  extracted: Knowledge[]
}

/** By file, the items that quote it. Some may have been deleted since. */
const FILE_ITEMS: Collection<{ ids: string[] }> = { name: 'file items', empty: () => ({ ids: [] }) }

/** Notes which files a stored item quotes. */
export async function indexByFile(data: ScopeStore, id: string, evidence: readonly Evidence[]): Promise<void> {
  for (const { file } of evidence.filter(isWritten)) {
    const { ids } = await data.documents.edit(FILE_ITEMS, file)
    if (!ids.includes(id)) ids.push(id)
  }
}

export async function loadRecordsOf(data: ScopeStore, { file, formerly = file }: FileNames): Promise<ItemRecord[]> {
  const lists = [await data.documents.get(FILE_ITEMS, file), await data.documents.get(FILE_ITEMS, formerly)]
  return data.knowledge.getAll<ItemRecord>([...new Set(lists.flatMap(({ ids }) => ids))])
}

/** The places of those quotes of the items that are no longer as they were stored. */
export function findChangedPlaces(items: readonly Knowledge[], state: FileState): QuotePlace[] {
  const findLine = quoteFinder(state.text)
  const limits = new Set(state.limits.map(String))
  const extracted = new Map(state.extracted.flatMap(({ evidence }) => evidence.map((each) => [quoteKey(each), each])))
  const extractedIds = new Set(state.extracted.map(({ id }) => id))
  return items.flatMap((item) => {
    const quotes = item.evidence.filter((each) => isFrom(state, each))
    const locate = (quote: Evidence): Pick<Evidence, 'line' | 'endsLine'> =>
      extracted.get(quoteKey(quote)) ?? { line: findLine(passagesOf(quote)), endsLine: quote.endsLine }
    const present = quotes.filter(({ goneAt }) => goneAt === undefined)
    const parts = needsAllQuotes(item) && !extractedIds.has(item.id) ? (present.length > 0 ? present : quotes) : []
    const stands = limits.has(String(item.within ?? [])) && parts.every((part) => locate(part).line !== undefined)
    return quotes.flatMap((quote) => {
      const { line, endsLine } = stands ? locate(quote) : { line: undefined, endsLine: undefined }
      const place = { id: item.id, quote: quoteKey(quote), ...(line !== undefined && { line, endsLine }) }
      return digest(atPlace(quote, place, { ...state, at: '' })) === digest(quote) ? [] : place
    })
  })
}

/** The items of which the file had a quote, and now lacks it. */
export function findLacking(items: readonly Knowledge[], state: FileState): Knowledge[] {
  const findLine = quoteFinder(state.text)
  const isLacking = (each: Evidence): boolean => isFrom(state, each) && !each.goneAt && !findLine(passagesOf(each))
  return items.filter(({ evidence }) => evidence.some(isLacking))
}

/** A candidate whose quotes have all gone is dropped. A reviewed item is kept, so that its line can bring it back. */
export async function foldReading(data: ScopeStore, event: LedgerEvent<ReadingEvent>): Promise<void> {
  const places = new Map(event.places.map((place) => [`${place.id} ${place.quote}`, place]))
  for (const record of await data.knowledge.getAll<ItemRecord>([...new Set(event.places.map(({ id }) => id))])) {
    const evidence = record.item.evidence.map((each) => {
      const place = isFrom(event, each) ? places.get(`${record.item.id} ${quoteKey(each)}`) : undefined
      return place ? atPlace(each, place, event) : each
    })
    const item = { ...record.item, evidence }
    if (record.history.length === 0 && isUnwritten(item)) await deleteRecord(data, record)
    else await saveRecord(data, { ...record, item }, record)
    await indexByFile(data, item.id, evidence)
  }
}

function atPlace(
  { goneAt, ...quote }: Evidence,
  { line, endsLine }: QuotePlace,
  { file, disk, at }: Pick<LedgerEvent<ReadingEvent>, 'file' | 'disk' | 'at'>,
): Evidence {
  if (line === undefined) return { ...quote, goneAt: goneAt ?? at }
  return { ...quote, session: file, file, disk, line, endsLine }
}

function isFrom({ file, formerly, disk }: FileNames, evidence: Evidence): boolean {
  const isSameName = evidence.file === file && evidence.disk?.repository === disk?.repository
  return isWritten(evidence) && (isSameName || evidence.file === formerly)
}

/** A hash, so that the event holds no words for `forget` to erase. */
function quoteKey({ lead, quote }: Evidence): string {
  return digest(lead, quote)
}
