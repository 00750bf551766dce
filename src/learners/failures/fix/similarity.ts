// How alike two calls, names, paths or SQL functions are.

import { posix } from 'node:path'
import { wordsOfName } from '../../../calls/family.js'

/** A run of words that one call has where the other has another. */
export interface Hunk {
  removed: string[]
  added: string[]
}

/** Its own `removed` and `added` are those of all its hunks. */
export interface Diff extends Hunk {
  hunks: Hunk[]
  /** The words that both have, in order. */
  kept: string[]
  /** Their share of the shorter call. */
  overlap: number
}

/** Two calls that share this much are one call, corrected. */
export const SAME_CALL = 0.6

/** How one call's words became another's. It takes quadratic time, so the lists must be short. */
export function diffWords(a: readonly string[], b: readonly string[]): Diff {
  const common = commonLengths(a, b)
  const hunks: Hunk[] = [{ removed: [], added: [] }]
  const kept: string[] = []
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const hunk = hunks.at(-1) as Hunk
    if (a[i] === b[j]) {
      kept.push(a[i++] as string)
      j++
      hunks.push({ removed: [], added: [] })
    } else if (j === b.length || (i < a.length && common(i + 1, j) >= common(i, j + 1)))
      hunk.removed.push(a[i++] as string)
    else hunk.added.push(b[j++] as string)
  }
  return {
    hunks: hunks.filter(({ removed, added }) => removed.length + added.length > 0),
    removed: hunks.flatMap(({ removed }) => removed),
    added: hunks.flatMap(({ added }) => added),
    kept,
    overlap: kept.length / Math.max(1, Math.min(a.length, b.length)),
  }
}

/** The length of the longest common subsequence of `a` from `i` and `b` from `j`. */
function commonLengths(a: readonly string[], b: readonly string[]): (i: number, j: number) => number {
  const width = b.length + 1
  const table = new Uint16Array((a.length + 1) * width)
  const at = (i: number, j: number): number => table[i * width + j] ?? 0
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i * width + j] = a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1))
    }
  }
  return at
}

/** Names this alike are one name misremembered. */
export const ALIKE = 0.7
/** Names this alike differ by a plural or a slip of the keys. */
export const MISSPELT = 0.9
/** Names this alike have something in common, which may be chance. */
const RELATED = 0.5
const MIN_ABBREVIATION = 4
const COMMON_NAME = /^(?:index|main|mod|lib|__init__|utils?|types|package|README|tsconfig|config|src|tests?)$/

/** How alike two names are, from 0 to 1: `singers` and `singer`, `id` and `owner_id`, `test` and `test:unit`. */
export function nameLikeness(a: string, b: string): number {
  const [first, second] = [stems(a), stems(b)]
  const [x, y] = [first.join(''), second.join('')]
  if (x === y) return x ? 1 : 0
  if (isTypo(x, y)) return MISSPELT
  const [fewer, more] = first.length <= second.length ? [first, second] : [second, first]
  const contained = fewer.length > 0 && fewer.every((word) => more.includes(word))
  // `handedness` and `hand`, `destination` and `DestAirport`.
  const abbreviated = fewer.some((word) => more.some((other) => abbreviates(word, other) || abbreviates(other, word)))
  return Math.max(
    abbreviated ? ALIKE : 0,
    contained ? ALIKE + (0.2 * fewer.length) / more.length : 0,
    0.9 * sharedPairs(x, y),
  )
}

/** The name that scores best, if it reaches `least` and no other scores as well. */
export function clearBest(
  names: readonly string[],
  score: (name: string) => number,
  least: number,
): string | undefined {
  const scored = names.map((name) => ({ name, score: score(name) })).sort((a, b) => b.score - a.score)
  const [best] = scored
  const isTied = scored.some(
    (each) => each.score === best?.score && each.name.toLowerCase() !== best.name.toLowerCase(),
  )
  return best && best.score >= least && !isTied ? best.name : undefined
}

/** How alike two paths are: the same name somewhere else, or a like name in the same folder. */
export function pathLikeness(a: string, b: string): number {
  const [first, second] = [posix.parse(a), posix.parse(b)]
  if (first.base === second.base) return COMMON_NAME.test(first.name) && !isRespelling(first.dir, second.dir) ? 0 : 0.9
  if (first.dir !== second.dir) return 0
  const [was, is] = [stems(first.name), stems(second.name)]
  if (first.name === second.name || (first.ext === second.ext && was.join('') === is.join(''))) return 1
  const isTest = (words: string[]): boolean => words.some((word) => /^(?:test|spec)$/.test(word))
  if (first.ext !== second.ext || isTest(was) !== isTest(is)) return 0
  const own = (words: string[], others: string[]): string => words.filter((word) => !others.includes(word)).join('')
  const [lost, gained] = [own(was, is), own(is, was)]
  // Files that are numbered in order are known by their number, if it has not changed.
  const numbered = was.findIndex((word) => /^\d/.test(word)) + 1
  if (numbered > 0 && was.slice(0, numbered).join() !== is.slice(0, numbered).join()) return 0
  if (numbered > 0) return was.slice(numbered).some((word) => is.includes(word)) ? MISSPELT : ALIKE
  if (isTypo(lost, gained)) return MISSPELT
  if (abbreviates(lost, gained) || abbreviates(gained, lost)) return ALIKE
  // `logging` and `logger`, `env` and `testenv`, `cart` and `cart_service` may as well be two files.
  return gained.includes(lost) || abbreviates(lost.slice(0, MIN_ABBREVIATION), gained) ? RELATED : 0
}

/** Two letters swapped, or one left out. */
export function isTypo(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a]
  const at = [...long].findIndex((letter, index) => letter !== short[index])
  const swapped = long.slice(0, at) + long.charAt(at + 1) + long.charAt(at) + long.slice(at + 2)
  return (
    short.length >= 3 && !/\d/.test(long) && (short === swapped || short === long.slice(0, at) + long.slice(at + 1))
  )
}

export function abbreviates(short: string, long: string): boolean {
  return short.length >= MIN_ABBREVIATION && long.length > short.length && long.startsWith(short)
}

/** One folder is the other with levels added or left out. */
export function isRespelling(a: string, b: string): boolean {
  const [fewer, more] = [a.split('/'), b.split('/')].sort((x, y) => x.length - y.length) as [string[], string[]]
  return fewer.every((name) => name === '' || more.includes(name))
}

export function stems(name: string): string[] {
  return wordsOfName(name).map((word) => word.replace(/ies$/, 'y').replace(/(?<=ss|ch|x)es$|(?<=[^s]{2})s$/, ''))
}

/** Dice's coefficient over pairs of letters. */
function sharedPairs(a: string, b: string): number {
  const pairs = (text: string): Set<string> =>
    new Set([...text.slice(1)].map((_, index) => text.slice(index, index + 2)))
  const [first, second] = [pairs(a), pairs(b)]
  const shared = [...first].filter((pair) => second.has(pair)).length
  return (2 * shared) / Math.max(1, first.size + second.size)
}

/** Functions that give the same answer under different dialects' names. */
const SYNONYMS = [
  'avg average mean',
  'sum total',
  'stddev stdev std stddev_samp',
  'variance var var_samp',
  'group_concat string_agg listagg',
  'coalesce ifnull nvl isnull',
  'length len char_length character_length',
  'substring substr mid',
  'now getdate current_timestamp sysdate',
  'random rand',
  'ceil ceiling',
  'power pow',
  'upper ucase',
  'lower lcase',
  'if iif',
  'date_format to_char strftime',
  'str_to_date to_date to_timestamp',
  'instr locate charindex strpos position',
  'truncate trunc',
  'substring_index split_part',
].map((names) => names.split(' '))

const DATE_FIELD = /^(?:year|quarter|month|week|day|hour|minute|second|dayof\w+|weekday|datepart|extract)$/i
const AGGREGATE = /^(?:count|sum|total|avg|min|max|median|mode|std\w*|var(?:iance|_\w+)|\w+_agg|group_concat)$/i

export function isSameFunction(a: string, b: string): boolean {
  const [first, second] = [a.toLowerCase(), b.toLowerCase()]
  return first === second || SYNONYMS.some((names) => names.includes(first) && names.includes(second))
}

/** As `EXTRACT` does in place of `YEAR`. */
export function takesDateApart(field: string, general: string): boolean {
  return DATE_FIELD.test(field) && /^(?:extract|date_part|strftime)$/i.test(general)
}

/** One aggregate in place of another runs without complaint, and answers another question. */
export function isAggregate(name: string): boolean {
  return AGGREGATE.test(name)
}
