// Finds a quote in a file that may have been edited since.

import { REDACTED } from '../redaction/redact.js'
import { without } from './markup.js'

/** Separates the passages of a quote, such as a list's lead-in and one of its items. */
export const PASSAGE_BREAK = ' … '

/** A text on one line, with the offset at which each of its former lines ends. */
interface Unwrapped {
  body: string
  lineEnds: number[]
}

/** Chinese and Japanese have no spaces, so a line that is wrapped there must not gain one. */
const SPACE_BY_IDEOGRAPH = / (?=[\u3000-\u9fff\uff00-\uffef])|(?<=[\u3000-\u9fff\uff00-\uffef]) /g
const SENTENCE_END = /^[*_]*[.!;。！]/
/** What follows the last words of a paragraph or a list's item. */
const BLOCK_END = /^[*_ \t]*(?:$|\n[ \t>]*(?:$|\n|#|```|[-*+] |\d+[.)] ))/
const BLOCK_END_CHARS = 80
/** It has Markdown's marks, or it begins or ends as a sentence does. */
const PROSE = /`|\*\*|^(?:\p{Lu}\p{Ll}|\p{Lo})|\p{L}[.!?]$/u
/** Common words may stand in thousands of places, and no more than these are tried. */
const MAX_PLACES = 1000

/**
 * Returns a function that gives the line of a quote's last passage, if the text has all its passages outside comments,
 * however they are wrapped. A redacted secret matches anything. A passage that ends with a line break must still end its
 * line or sentence, so that `Never push` is not found in `Never push to main`.
 */
export function quoteFinder(text: string): (quote: string) => number | undefined {
  const file = unwrap(text)
  const endsThere = (end: number): boolean => {
    const next = file.body.slice(end, end + 5)
    return SENTENCE_END.test(next) || file.lineEnds.includes(end + next.search(/[^*_]|$/))
  }
  return (quote) => {
    let start: number | undefined = 0
    for (const passage of quote.split(PASSAGE_BREAK)) {
      const find = (from: number): number | undefined =>
        findPassage(file.body, unwrap(passage).body, from, passage.endsWith('\n') ? endsThere : undefined)
      // A list's item may also stand above its lead-in, in another list.
      start = find(start) ?? find(0)
      if (start === undefined) return undefined
    }
    return (
      Math.max(
        0,
        file.lineEnds.findIndex((end) => end > start),
      ) + 1
    )
  }
}

/** Where a reader would begin to look for a quote. */
export function firstPassage(quote: string): string {
  return quote.split(PASSAGE_BREAK, 1)[0] ?? ''
}

/**
 * Whether a passage that ends at an offset of a text must go on ending its line. That is so if only the end of its
 * paragraph or list item shows that it is complete. A line that is merely wrapped there may be wrapped anew.
 */
export function mustEndLine(passage: string, text: string, end: number): boolean {
  return !/[.!?:;。！？][*_]*$/.test(passage) && BLOCK_END.test(text.slice(end, end + BLOCK_END_CHARS))
}

/** A quote with its wrapped lines joined. Lines of code stay as they are, since each is a command of its own. */
export function withoutWrapping(quote: string): string {
  const joined = (passage: string): string =>
    PROSE.test(passage) && !/```|~~~|\n\s*\n/.test(passage)
      ? passage
          .split(/\n[\s>]*/)
          .map((line) => line.trim())
          .join(' ')
      : passage
  return quote
    .split(PASSAGE_BREAK)
    .map((passage) => joined(passage.trim()))
    .join(PASSAGE_BREAK)
}

/** Where a passage starts, as whole words: `npm test` is not found in `pnpm tests`. */
function findPassage(
  body: string,
  passage: string,
  from: number,
  mayEndAt = (_end: number): boolean => true,
): number | undefined {
  const [first = '', ...rest] = passage.split(REDACTED)
  const splitsWord = (at: number): boolean => at > 0 && /^\w\w$/.test(body.slice(at - 1, at + 1))
  let start = body.indexOf(first, from)
  if (rest.length > 0) return start >= 0 && hasInOrder(body, rest, start + first.length) ? start : undefined
  for (let tried = 0; start >= 0 && tried < MAX_PLACES; tried++, start = body.indexOf(first, start + 1)) {
    const end = start + first.length
    if (!splitsWord(start) && !splitsWord(end) && mayEndAt(end)) return start
  }
  return undefined
}

function hasInOrder(body: string, pieces: readonly string[], from: number): boolean {
  let end = from
  return pieces.every((piece) => {
    const start = body.indexOf(piece, end)
    end = start + piece.length
    return start >= 0
  })
}

function unwrap(text: string): Unwrapped {
  const parts: string[] = []
  const lineEnds: number[] = []
  for (const line of without(text.replace(/\r\n?/g, '\n'), ['comment']).normalize('NFC').split('\n')) {
    const words = line
      .replace(/^[\s>]+/, '')
      .replace(/\s+/g, ' ')
      .trimEnd()
    const last = parts.at(-1)?.at(-1)
    const joined = last === undefined || words === '' ? words : `${last} ${words}`
    const part = joined.replace(SPACE_BY_IDEOGRAPH, '').slice(joined === words ? 0 : 1)
    if (part !== '') parts.push(part)
    lineEnds.push((lineEnds.at(-1) ?? 0) + part.length)
  }
  return { body: parts.join(''), lineEnds }
}
