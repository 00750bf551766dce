import { LETTER, SENTENCE_OPENER } from '../grammar/words.js'
import { MAX_SENTENCE_CHARS } from '../limits.js'
import type { Phrase } from './phrase.js'

/** The segmenter's cost per sentence grows with the whole string, so it is given a window at a time. */
const WINDOW_CHARS = 2 * MAX_SENTENCE_CHARS

const ABBREVIATION = /\b(?:e\.g|i\.e|dr|mrs?|ms|prof|st|jr|sr|vs|cf|approx|incl|esp|fig|resp|a\.k\.a)\./g
/** In `db.ts`, `v1.2`, `.env`, `a?b` and a trailing-off `...` nothing ends. */
const INNER_MARK = /[.!?](?=[^\s.!?)"'”\]])|\.{2,9}/g
/** The folder in `git add . first`, unless a sentence begins after it. */
const LONE_DOT = /(?<= )\.(?= )/g
const ETC_GOING_ON = /\betc\.(?=\)? [a-z(])/g
const INLINE_LIST = /(?:^| )1\. .{1,300} 2\. /
const POSSIBLE_END = /[.!?。！？]./

let segmenter: Intl.Segmenter | undefined

function blank(found: string): string {
  return '_'.repeat(found.length)
}

/**
 * A copy of the same length on which the segmenter goes right. It is in capitals because the segmenter never breaks
 * before a lower-case word, and people type prompts in lower case.
 */
function repaired({ text, outline }: Phrase): string {
  const goingOn = new Set(text.includes('etc.') ? Array.from(text.matchAll(ETC_GOING_ON), (match) => match.index) : [])
  const unnumbered = INLINE_LIST.test(outline) ? outline.replace(/(?<!\S)\d{1,2}\./g, blank) : outline
  return unnumbered
    .replace(/\betc\./g, (found, index: number) => (goingOn.has(index) ? blank(found) : found))
    .replace(ABBREVIATION, blank)
    .replace(INNER_MARK, blank)
    .replace(LONE_DOT, (dot, index: number) => (SENTENCE_OPENER.test(text.slice(index + 1)) ? dot : blank(dot)))
    .replace(/[a-z`_-]/g, 'X')
}

function boundaries(text: string): number[] {
  if (!POSSIBLE_END.test(text)) return []
  // Constructing one loads ICU data, which a turn of one sentence never needs.
  segmenter ??= new Intl.Segmenter('en', { granularity: 'sentence' })
  const found: number[] = []
  for (let from = 0; from < text.length; ) {
    for (const { index } of segmenter.segment(text.slice(from, from + WINDOW_CHARS))) {
      if (index > 0) found.push(from + index)
    }
    from = Math.max(found.at(-1) ?? 0, from + MAX_SENTENCE_CHARS)
  }
  return [...new Set(found)].sort((a, b) => a - b)
}

/** The sentences of a paragraph, each with its closing punctuation. Overlong ones are left out. */
export function sentencesOf(paragraph: Phrase): Phrase[] {
  const starts = POSSIBLE_END.test(paragraph.shape) ? [0, ...boundaries(repaired(paragraph))] : [0]
  return starts
    .map((start, index) => paragraph.slice(start, starts[index + 1]))
    .map((sentence) => sentence.slice(0, sentence.text.trimEnd().length))
    .filter(({ text }) => text.length <= MAX_SENTENCE_CHARS && (LETTER.test(text) || text.includes('`')))
}
