import type { Range } from '../language/phrase.js'

/** Characters that a model drops or changes when it copies: emphasis, backticks and quotation marks. */
const IGNORED = '*`"“”'
const APOSTROPHES = '’‘ʼ'
const CLOSING = ' .,;:!'
const WORD_CHARACTER = /[a-z0-9\u00c0-\u024f\u0370-\u04ff]|[\u0300-\u036f]/

/** Marks both ends of each word, so that a plain search finds whole words only. */
const EDGE = '\0'

/** Returns a function that finds a quote in `text`, as whole words, ignoring case, spacing and emphasis. */
export function quoteFinder(text: string): (quote: string) => Range | undefined {
  let haystack: ReturnType<typeof normalise> | undefined
  return (quote) => {
    haystack ??= normalise(text)
    const needle = normalise(quote).text
    const at = /[\p{L}\p{N}]/u.test(needle) ? haystack.text.indexOf(needle) : -1
    if (at < 0) return undefined
    const { offsets } = haystack
    return withTicks(text, { start: offsets[at] ?? 0, end: (offsets[at + needle.length - 1] ?? 0) + 1 })
  }
}

/** Text in one case and with single spaces, and where each of its characters came from. */
function normalise(text: string): { text: string; offsets: number[] } {
  const chars: string[] = []
  const offsets: number[] = []
  let inWord = false
  const add = (char: string, at: number): void => {
    if (inWord !== WORD_CHARACTER.test(char)) {
      chars.push(EDGE)
      offsets.push(inWord ? (offsets.at(-1) ?? at) : at)
      inWord = !inWord
    }
    chars.push(char)
    offsets.push(at)
  }
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at)
    const plain = /\s/.test(char) ? ' ' : APOSTROPHES.includes(char) ? "'" : char.toLowerCase().charAt(0)
    if (IGNORED.includes(char) || char === EDGE || (plain === ' ' && (chars.at(-1) ?? ' ') === ' ')) continue
    // An accent is one character or two, depending on who saved it.
    for (const part of plain.normalize('NFD')) add(part, at)
  }
  add(' ', text.length)
  while (chars.length > 0 && CLOSING.includes(chars.at(-1) ?? '')) chars.pop()
  return { text: chars.join(''), offsets }
}

/** Extends a quote that starts or ends with code to its backticks. */
function withTicks(text: string, { start, end }: Range): Range {
  return { start: text[start - 1] === '`' ? start - 1 : start, end: text[end] === '`' ? end + 1 : end }
}
