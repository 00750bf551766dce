import { posix } from 'node:path'
import { wordsOfName } from '../../../calls/family.js'

/** Names this alike are one name misremembered. */
export const ALIKE = 0.7
/** Names this alike differ by a plural or a slip of the keys. */
export const MISSPELT = 0.9
const MIN_ABBREVIATION = 4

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

/** How alike two paths are: the same name somewhere else, or nearly the same name in the same folder. */
export function pathLikeness(a: string, b: string): number {
  const [first, second] = [posix.parse(a), posix.parse(b)]
  if (first.base === second.base) return isCommonName(first.name) && !isRespelling(first.dir, second.dir) ? 0 : 0.9
  if (first.dir !== second.dir) return 0
  if (stems(first.name).join('') === stems(second.name).join('')) return 1
  return 0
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

function abbreviates(short: string, long: string): boolean {
  return short.length >= MIN_ABBREVIATION && long.length > short.length && long.startsWith(short)
}

function isCommonName(name: string): boolean {
  return /^(?:index|main|mod|lib|__init__|utils?|types|package|README|tsconfig|config|src|tests?)$/.test(name)
}

/** One folder is the other with levels added or left out. */
function isRespelling(a: string, b: string): boolean {
  const [fewer, more] = [a.split('/'), b.split('/')].sort((x, y) => x.length - y.length) as [string[], string[]]
  return fewer.every((name) => name === '' || more.includes(name))
}

function stems(name: string): string[] {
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
