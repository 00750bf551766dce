import type { Range } from '../extract/text/phrase.js'

/** What a copyist drops or changes without changing a word: emphasis, code ticks and the style of quotation marks. */
const IGNORED = '*`"“”'
const APOSTROPHES = '’‘ʼ'
const CLOSING = ' .,;:!'
const WORD_CHARACTER = /[a-z0-9\u00c0-\u024f\u0370-\u04ff]|[\u0300-\u036f]/

/** Text in one case and with single spaces, and where each of its characters came from. */
function folded(text: string): { text: string; offsets: number[] } {
  const chars: string[] = []
  const offsets: number[] = []
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at)
    const plain = /\s/.test(char) ? ' ' : APOSTROPHES.includes(char) ? "'" : char.toLowerCase().charAt(0)
    if (IGNORED.includes(char) || (plain === ' ' && (chars.at(-1) ?? ' ') === ' ')) continue
    // An accent is one character or two, depending on who saved it.
    for (const part of plain.normalize('NFD')) {
      chars.push(part)
      offsets.push(at)
    }
  }
  while (chars.length > 0 && CLOSING.includes(chars.at(-1) ?? '')) chars.pop()
  return { text: chars.join(''), offsets }
}

/** Where the words of `quote` stand in `text`, as whole words, whatever their case, spacing and emphasis. */
export function findQuote(text: string, quote: string): Range | undefined {
  const [haystack, needle] = [folded(text), folded(quote).text]
  if (!/[\p{L}\p{N}]/u.test(needle)) return undefined
  const splitsWord = (at: number): boolean =>
    WORD_CHARACTER.test(haystack.text.charAt(at - 1)) && WORD_CHARACTER.test(haystack.text.charAt(at))
  let at = haystack.text.indexOf(needle)
  while (at >= 0 && (splitsWord(at) || splitsWord(at + needle.length))) at = haystack.text.indexOf(needle, at + 1)
  if (at < 0) return undefined
  return withTicks(text, { start: haystack.offsets[at] ?? 0, end: (haystack.offsets[at + needle.length - 1] ?? 0) + 1 })
}

/** A quote that opens or ends with code takes its backticks along. */
function withTicks(text: string, { start, end }: Range): Range {
  return { start: text[start - 1] === '`' ? start - 1 : start, end: text[end] === '`' ? end + 1 : end }
}
