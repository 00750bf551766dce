// Turns a memory, whether a file or a store's items, into notes that the audit can search.
import { stripVTControlCharacters } from 'node:util'
import { InputError } from '../../events/errors.js'
import type { ItemStatus, Knowledge } from '../../events/knowledge-items.js'
import type { LogPlace } from '../../events/log-entry.js'
import { redact } from '../../events/redaction/redact.js'
import { scanJson } from '../../events/text/json.js'
import { matchesPast, readText } from '../../events/text/read.js'
import { parseRecords } from '../json-records.js'

/** Where a memory says something: a line of a file, or an item of the store. */
export type NoteSource = LogPlace | { id: string; status: ItemStatus }

/** One thing that a memory says. */
export interface Note {
  text: string
  /** Its heading and its neighbours, which may name the rule that it gives the reason for. */
  context: string
  where: NoteSource
}

/** What an agent sees when an item is recalled. That leaves out its evidence, so a reason only there counts as dropped. */
export function notesOfItem(item: Knowledge): Note[] {
  const reason =
    item.kind === 'lesson' && item.consequence && !item.text.includes(item.consequence) ? ` ${item.consequence}` : ''
  const context = item.kind === 'lesson' ? `${item.text} ${item.step ?? ''}` : item.text
  return [{ text: item.text + reason, context, where: { id: item.id, status: item.status } }]
}

/** Hundreds of times what a host loads into a prompt, and room for a memory service's export. */
const MAX_MEMORY_BYTES = 10_000_000
/** Each is indexed in memory, with its neighbours. */
const MAX_BREAKS = 300_000
/** Where a note may end: at a line's end, in JSON text too, at a sentence's, or at a JSON string's. */
const BREAK = /\n|\\n|[.!?。][^\S\n]|"\s{0,8}[,\]}]/g
/** Enough to name a topic. A heading is repeated in every note beneath it. */
const HEADING_CHARS = 200

const JSON_NAME = /\.(?:json[cl]?|ndjson)(?:\.gz)?$/i
const JSON_OPENING = /^\s*(?:\[\s*)?(?:\{\s*"|\[\s*")/
const HEADING = /^#{1,6}\s/
const ITEM = /^(?:[-*+•|]|\d{1,3}[.)])\s/
/** Chinese, Japanese and Thai put no spaces between words. */
const SEVERAL_WORDS = /[\s\u0e00-\u0e7f\u3040-\u9fff]/
/** A shorter line was ended by its writer, as in a file of one note a line; a longer one may have been wrapped. */
const WRAPPED_CHARS = 60

/**
 * What a memory file says: Markdown or any other text, or every string of a JSON file of any shape.
 *
 * @throws InputError if it cannot be read, or names the line where its JSON is broken.
 */
export async function readMemoryFile(file: string): Promise<Note[]> {
  const text = await readText(file, MAX_MEMORY_BYTES)
  if (matchesPast(text, BREAK, MAX_BREAKS))
    throw new InputError(`${file} has more than the limit of ${MAX_BREAKS} lines and sentences. Split it.`)
  const passages = JSON_NAME.test(file) || JSON_OPENING.test(text) ? jsonPassages(text, file) : textPassages(text, file)
  return notesIn(passages.map((passage) => ({ ...passage, text: redact(stripVTControlCharacters(passage.text)) })))
}

/** A paragraph, a list item or a JSON string. */
interface Passage {
  text: string
  heading: string
  where: NoteSource
}

function textPassages(text: string, file: string, fixedLine?: number): Passage[] {
  const passages: Passage[] = []
  let [heading, previous] = ['', '']
  for (const [index, raw] of text.split('\n').entries()) {
    const line = raw.trim()
    const last = passages.at(-1)
    if (HEADING.test(line)) heading = line.slice(0, HEADING_CHARS)
    if (last && continuesLine(previous, line)) last.text += ` ${line}`
    else if (line) {
      const words = line.replace(HEADING, '').replace(ITEM, '')
      passages.push({ text: words, heading, where: { file, line: fixedLine ?? index + 1 } })
    }
    previous = line
  }
  return passages
}

function continuesLine(previous: string, line: string): boolean {
  if (!previous || !line || HEADING.test(previous) || HEADING.test(line) || ITEM.test(line)) return false
  return !/[.!?]$/.test(previous) && (previous.length >= WRAPPED_CHARS || /^\p{Ll}/u.test(line))
}

/** Reads tokens, not values, because only those know their lines. */
function jsonPassages(text: string, file: string): Passage[] {
  const passages: Passage[] = []
  let [key, previous] = ['', '']
  for (const record of parseRecords(text, file)) {
    for (const { mark, value, line } of scanJson(record.text)) {
      if (mark === ':') key = previous.slice(0, HEADING_CHARS)
      previous = value
      // Ids, dates and field names are single words, and would only push a rule and its reason apart.
      if (mark !== '"' || !SEVERAL_WORDS.test(value.trim())) continue
      for (const passage of textPassages(value, file, record.line + line - 1))
        passages.push({ ...passage, heading: `${key} ${passage.heading}`.replaceAll('_', ' ') })
    }
  }
  return passages
}

/** A rule and its reason stand at most this many sentences apart, as with a "Why:" line under a rule. */
const NEIGHBOURS = 2
/** Text with no full stops is cut, or a long enough list of words would hold every reason. */
const SENTENCE = /\S.{0,600}?(?:[.!?。](?=\s|$)|$)|\S.{0,600}/g

/** The sentences of some passages, in order, each with its surroundings. */
function notesIn(passages: readonly Passage[]): Note[] {
  const sentences = passages.flatMap(({ text, ...place }) =>
    (text.replace(/\s+/g, ' ').match(SENTENCE) ?? []).map((sentence) => ({ ...place, text: sentence })),
  )
  return sentences.map(({ text, heading, where }, index) => {
    const near = sentences.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1)
    return { text, context: [heading, ...near.map((each) => each.text)].join(' '), where }
  })
}
