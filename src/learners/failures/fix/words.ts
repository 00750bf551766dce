// A step's words, as they are stored and compared in the search for a fix.

import type { Family, Step } from '../../../calls/part.js'
import { withoutValues } from './values.js'

/** What tells two calls apart shows well within these. */
const MAX_WORDS = 160
const MAX_WORD_CHARS = 200

/** A shell fix is made of the words that differ, so their values are left out before they are compared. */
export function wordsToCompare({ words }: Step, family: Family): string[] {
  // A quote inside a string would end it early, when the words are joined and their literals are taken out.
  if (family === 'sql') return words.map((word) => (word.startsWith("'") ? `'${word.replace(/['\\]/g, '')}'` : word))
  return family === 'shell' ? withoutValues(words) : words
}

/** Few and short enough to store and to compare. A string that is cut keeps its closing quote. */
export function comparable(words: readonly string[]): string[] {
  return words
    .slice(0, MAX_WORDS)
    .map((word) => (word.length > MAX_WORD_CHARS ? word.slice(0, MAX_WORD_CHARS - 1) + word.slice(-1) : word))
}
