// A tombstone is a hash of forgotten words. It recognises them if they come again, without revealing them.

import { digest } from '../../../events/digest.js'
import type { LedgerEvent } from '../../../events/events.js'
import { isRecord } from '../../../events/json.js'
import type { ForgetEvent, Tombstone } from '../../../events/knowledge-events.js'
import type { Evidence } from '../../../events/knowledge-items.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { SPACED_WORD, UNSPACED } from '../recall/terms.js'

interface Word {
  text: string
  start: number
  end: number
}

type Span = Pick<Evidence, 'start' | 'end'>

/** A scope's forgotten ids, dedup keys and words, and the time of its last forget. */
export const KNOWLEDGE_TOMBSTONES: Collection<Omit<ForgetEvent, 'type'> & { at?: string }> = {
  name: 'forgotten',
  empty: () => ({ ids: [], tombstones: [] }),
}

/** Replaces each erased character, so that the offsets of other quotes in the same turn stay valid. */
export const BLANK = '░'

const BASE = 31
/** Output often holds JSON or source code, where the `n` of `\n` must not join the next word. */
const WORD = new RegExp(String.raw`\\[nrt]|[${UNSPACED}]|\p{Extended_Pictographic}|${SPACED_WORD}`, 'gu')

export async function foldForget(
  data: ScopeStore,
  { ids = [], tombstones = [], at }: LedgerEvent<ForgetEvent>,
): Promise<void> {
  const forgotten = await data.documents.edit(KNOWLEDGE_TOMBSTONES)
  forgotten.ids.push(...ids)
  forgotten.tombstones.push(...tombstones)
  // A merge appends older events after later ones.
  if (at > (forgotten.at ?? '')) forgotten.at = at
}

/** JSON data with forgotten words blanked out. Data made (`madeAt`) after the last forget is returned unchanged. */
export async function withoutForgotten<Value>(data: ScopeStore, value: Value, madeAt = ''): Promise<Value> {
  const { tombstones, at } = await data.documents.get(KNOWLEDGE_TOMBSTONES)
  return at !== undefined && at < madeAt ? value : blankForgotten(value, tombstones)
}

/** A tombstone for some words, whatever their case, spacing and punctuation. None for a text without words. */
export function createTombstone(text: string): Tombstone | undefined {
  const words = splitIntoWords(text)
  if (words.length === 0) return undefined
  return { words: words.length, sum: rollingHashes(words).at(-1) ?? 0, digest: digestWords(words) }
}

function splitIntoWords(text: string): Word[] {
  return Array.from(text.matchAll(WORD))
    .filter(([found]) => found[0] !== '\\')
    .map(({ 0: found, index }) => ({ text: found.toLowerCase(), start: index, end: index + found.length }))
}

/** The hash of each prefix of the words, starting with the empty one. Stored tombstones depend on these numbers. */
function rollingHashes(words: readonly Word[]): number[] {
  const sums = [0]
  for (const { text } of words) {
    let hash = 0
    for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 131) + text.charCodeAt(at)) | 0
    sums.push((Math.imul(sums.at(-1) ?? 0, BASE) + hash) | 0)
  }
  return sums
}

function digestWords(words: readonly Word[]): string {
  return digest(words.map(({ text }) => text).join(' '))
}

/** JSON data with every passage that has a tombstone blanked out of its strings. */
export function blankForgotten<Value>(value: Value, tombstones: readonly Tombstone[]): Value {
  if (tombstones.length === 0) return value
  if (typeof value === 'string') return blankSpans(value, findPassages(value, tombstones)) as Value
  if (Array.isArray(value)) return value.map((each) => blankForgotten(each, tombstones)) as Value
  if (!isRecord(value)) return value
  const fields = Object.entries(value).map(([key, each]) => [key, blankForgotten(each, tombstones)])
  return Object.fromEntries(fields)
}

/** Rabin-Karp search over words, with one pass for each length of passage. */
function findPassages(text: string, tombstones: readonly Tombstone[]): Span[] {
  const words = splitIntoWords(text)
  const sums = rollingHashes(words)
  const found: Span[] = []
  for (const length of new Set(tombstones.map((each) => each.words).filter((each) => each <= words.length))) {
    const wanted = new Set(tombstones.filter((each) => each.words === length).map(({ sum }) => sum))
    let shift = 1
    for (let times = 0; times < length; times++) shift = Math.imul(shift, BASE)
    for (let at = 0; at + length <= words.length; at++) {
      if (!wanted.has(((sums[at + length] ?? 0) - Math.imul(sums[at] ?? 0, shift)) | 0)) continue
      const passage = words.slice(at, at + length)
      const hash = digestWords(passage)
      if (!tombstones.some((each) => each.digest === hash)) continue
      found.push({ start: passage[0]?.start, end: passage.at(-1)?.end })
      at += length - 1
    }
  }
  return found
}

export function blankSpans(text: string, spans: readonly Span[]): string {
  if (spans.length === 0) return text
  const units = text.split('')
  for (const { start = 0, end = 0 } of spans) units.fill(BLANK, start, end)
  return units.join('')
}
