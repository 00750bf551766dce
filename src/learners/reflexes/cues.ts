import { digest } from '../../events/digest.js'
import type { Reading, Word } from './language/read.js'

/** Something in a request that a rule can ask for: a word, two neighbours, two words near each other, or all of it. */
export interface Cue {
  key: string
  /** How it reads: `refund`, `credit score`, `cancel + order`, `"hi there"`. */
  pattern: string
  /** Its say in what a request means. */
  weight: number
}

/** How many words with a meaning may lie between a pair. It keeps the cues of a request linear in its length. */
const PAIR_REACH = 4
/** A word is in several pairs, which would drown it. */
const WORD_WEIGHT = 2
const PHRASE_MARK = '"'
export const FILLER_MARK = '~'

/** The cue that only this very phrase has. */
export function phraseCue({ phrase }: Reading): Cue {
  return { key: PHRASE_MARK + digest(phrase), pattern: `"${phrase}"`, weight: 0 }
}

export function isPhraseKey(key: string): boolean {
  return key.startsWith(PHRASE_MARK)
}

/** Such as "how do": it may tip a balance, but is never a rule. */
export function isFillerKey(key: string): boolean {
  return key.startsWith(FILLER_MARK)
}

/** The cues that a request may share with others, each once. */
export function wordCues({ words }: Reading): Cue[] {
  const cues = new Map<string, Cue>()
  const add = (key: string, pattern: string, weight = 1): void => void cues.set(key, { key, pattern, weight })
  words.forEach((word, at) => {
    if (word.role !== 'filler') add(word.term, word.shown, word.role === 'content' ? WORD_WEIGHT : 1)
    const next = words[at + 1]
    if (next) add(neighboursKey(word, next), `${word.shown} ${next.shown}`)
  })
  const telling = words.filter(isTelling)
  telling.forEach((word, at) => {
    for (const other of telling.slice(at + 1, at + 2 + PAIR_REACH)) {
      if (other.term !== word.term) add([word.term, other.term].sort().join(' & '), `${word.shown} + ${other.shown}`)
    }
  })
  return [...cues.values()]
}

/** The key of the cue that two neighbours make. */
export function neighboursKey(word: Word, next: Word): string {
  const mark = word.role === 'filler' && next.role === 'filler' ? FILLER_MARK : ''
  return `${mark}${word.term} ${next.term}`
}

/** The keys of all of a request's cues. */
export function cueKeys(reading: Reading): string[] {
  return [phraseCue(reading), ...wordCues(reading)].map(({ key }) => key)
}

function isTelling({ role }: Word): boolean {
  return role === 'content' || role === 'entity'
}
