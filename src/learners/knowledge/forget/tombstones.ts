import { digest } from '../../../events/digest.js'
import type { LedgerEvent } from '../../../events/events.js'
import type { ForgetEvent, Tombstone } from '../../../events/knowledge-events.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { Collection } from '../../../store/tables/documents.js'
import { UNSPACED } from '../recall/terms.js'

/** What a scope has forgotten, as hashes, and when it last did. */
export const KNOWLEDGE_TOMBSTONES: Collection<Omit<ForgetEvent, 'type'> & { at?: string }> = {
  name: 'forgotten',
  empty: () => ({ ids: [], tombstones: [] }),
}

export async function foldForget(
  data: ScopeStore,
  { ids = [], tombstones = [], at }: LedgerEvent<ForgetEvent>,
): Promise<void> {
  const graveyard = await data.documents.edit(KNOWLEDGE_TOMBSTONES)
  graveyard.ids.push(...ids)
  graveyard.tombstones.push(...tombstones)
  graveyard.at = at
}

/** JSON data on its way into the ledger, with forgotten words blanked out. Given `madeAt`, only if it is older. */
export async function withoutForgotten<Value>(data: ScopeStore, value: Value, madeAt = ''): Promise<Value> {
  const { tombstones, at } = await data.documents.get(KNOWLEDGE_TOMBSTONES)
  return at !== undefined && at < madeAt ? value : blankForgotten(value, tombstones)
}

/** Stands for each erased character, so that the offsets of other quotes in the same turn stay true. */
export const BLANK = '░'

interface Word {
  text: string
  start: number
  end: number
}

const BASE = 31
let word: RegExp | undefined

/** A tombstone for some words, whatever their case, spacing and punctuation. None for a text without words. */
export function createTombstone(text: string): Tombstone | undefined {
  const words = wordsIn(text)
  return words.length === 0
    ? undefined
    : { words: words.length, sum: sumsOf(words).at(-1) ?? 0, digest: digestOf(words) }
}

/** JSON data with every passage that has a tombstone blanked out of its strings. */
export function blankForgotten<Value>(value: Value, tombstones: readonly Tombstone[]): Value {
  if (tombstones.length === 0) return value
  if (typeof value === 'string') return blankSpans(value, passagesIn(value, tombstones)) as Value
  if (Array.isArray(value)) return value.map((each) => blankForgotten(each, tombstones)) as Value
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, blankForgotten(each, tombstones)]),
  ) as Value
}

export function blankSpans(text: string, spans: readonly { start?: number; end?: number }[]): string {
  if (spans.length === 0) return text
  const units = text.split('')
  for (const { start = 0, end = 0 } of spans) units.fill(BLANK, start, end)
  return units.join('')
}

/** Rabin and Karp's search, over words: one pass for each length of passage. */
function passagesIn(text: string, tombstones: readonly Tombstone[]): { start?: number; end?: number }[] {
  const words = wordsIn(text)
  const sums = sumsOf(words)
  const found: ReturnType<typeof passagesIn> = []
  for (const length of new Set(tombstones.map((each) => each.words).filter((each) => each <= words.length))) {
    const wanted = new Set(tombstones.filter((each) => each.words === length).map(({ sum }) => sum))
    let shift = 1
    for (let times = 0; times < length; times++) shift = Math.imul(shift, BASE)
    for (let at = 0; at + length <= words.length; at++) {
      if (!wanted.has(((sums[at + length] ?? 0) - Math.imul(sums[at] ?? 0, shift)) | 0)) continue
      const passage = words.slice(at, at + length)
      const hash = digestOf(passage)
      if (!tombstones.some((each) => each.digest === hash)) continue
      found.push({ start: passage[0]?.start, end: passage.at(-1)?.end })
      at += length - 1
    }
  }
  return found
}

function wordsIn(text: string): Word[] {
  // Output often holds text as JSON or source code, where `\n` is no letter.
  word ??= new RegExp(
    `\\\\[nrt]|[${UNSPACED}]|\\p{Extended_Pictographic}|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`,
    'gu',
  )
  return Array.from(text.matchAll(word))
    .filter(([found]) => found[0] !== '\\')
    .map(({ 0: found, index }) => ({ text: found.toLowerCase(), start: index, end: index + found.length }))
}

/** The rolling hash of the first none, one, two and so on of the words. */
function sumsOf(words: readonly Word[]): number[] {
  const sums = [0]
  for (const { text } of words) {
    let hash = 0
    for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 131) + text.charCodeAt(at)) | 0
    sums.push((Math.imul(sums.at(-1) ?? 0, BASE) + hash) | 0)
  }
  return sums
}

function digestOf(words: readonly Word[]): string {
  return digest(words.map(({ text }) => text).join(' '))
}
