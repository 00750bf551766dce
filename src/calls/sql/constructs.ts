import { quotedName, tokenize } from './tokens.js'

interface Construct {
  name: string
  /** The positions of its first word, and of the last one where a parser that does not know it would trip. */
  from: number
  to: number
}

/** Syntax that some dialects have and others lack, as words in a row. */
const DIALECT_PHRASES = [
  ...['select top', 'ilike', '::', 'full outer', 'full join', 'nulls first', 'nulls last', 'distinct on', 'qualify'],
  ...['returning', 'on conflict', 'on duplicate', 'insert ignore', 'insert or', 'fetch first', 'intersect', 'except'],
  ...['filter (', 'lateral', 'descending', 'ascending', 'auto_increment', 'autoincrement', 'from <', 'join <'],
].map((phrase) => phrase.split(' '))
/** A parser takes these for a name, and trips on the word after. */
const TAKEN_FOR_NAME = new Set(['top', 'qualify', 'intersect', 'except', 'full', 'join'])
const FIRST_WORDS = new Set(DIALECT_PHRASES.map(([first]) => first))
/** Ordinary names that some dialects reserve. */
const RESERVED_NAMES = new Set('rank key keys index range rows row groups match condition system user usage'.split(' '))

/** The constructs among a statement's words that a syntax error could be about. */
export function constructsOf(written: readonly string[]): Construct[] {
  const words = written.map((word) => word.toLowerCase())
  const constructs: Construct[] = []
  let depth = 0
  for (const [from, word] of words.entries()) {
    if (word === '(') depth++
    const found = word === ')' && depth-- === 0 ? { name: 'an unopened )', from, to: from } : constructFrom(words, from)
    if (found) constructs.push(found)
  }
  return constructs
}

function constructFrom(words: readonly string[], from: number): Construct | undefined {
  const word = words[from] ?? ''
  if (from === 0 && (word === 'show' || word === 'describe')) return { name: word.toUpperCase(), from, to: from }
  const phrase =
    FIRST_WORDS.has(word) && DIALECT_PHRASES.find((each) => each.every((next, at) => words[from + at] === next))
  if (phrase) {
    const to = from + phrase.length - (TAKEN_FOR_NAME.has(phrase.at(-1) ?? '') ? 0 : 1)
    return { name: phrase.join(' ').toUpperCase(), from, to }
  }
  const isBareName = RESERVED_NAMES.has(word) && isNamePosition(words[from - 1] ?? '', words[from + 1] ?? '')
  return isBareName ? { name: `${word} as a bare name`, from, to: from + 1 } : undefined
}

/** The construct at the place that a syntax error quotes, if every place that fits the quote has the same one. */
export function constructAt(words: readonly string[], quote: string): string | undefined {
  const quoted = tokenize(quote.replace(/' at line \d+$/, ''))
    .slice(0, 3)
    .map((token) => (token.type === 'string' ? `'${token.text}'` : quotedName(token)))
  const nameAt = new Map<number, string>()
  for (const { name, from, to } of constructsOf(words).reverse())
    for (let at = from; at <= to; at++) nameAt.set(at, name)
  const places = words.flatMap((_, index) => (quoted.every((word, at) => words[index + at] === word) ? [index] : []))
  const names = new Set(places.map((place) => nameAt.get(place)))
  return names.size === 1 ? [...names][0] : undefined
}

function isNamePosition(before: string, after: string): boolean {
  return /^(?:select|,|\(|by|where|and|or|as|from|distinct)$/.test(before) && after !== '(' && after !== 'between'
}
