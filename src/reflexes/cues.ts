import { digest } from '../ledger/digest.js'
import type { Reading, Word } from './language/read.js'

/** Something in a request that a rule can ask for: a word, two neighbours, two words near each other, or all of it. */
export interface Cue {
  key: string
  /** How it reads: `refund`, `credit score`, `cancel + order`, `"hi there"`. */
  pattern: string
}

/** How many words with a meaning may lie between a pair. It keeps the cues of a request linear in its length. */
const PAIR_REACH = 4
const PHRASE_MARK = '"'

/** The cue that only this very phrase has. */
export function phraseCue({ phrase }: Reading): Cue {
  return { key: PHRASE_MARK + digest(phrase), pattern: `"${phrase}"` }
}

export function isPhraseKey(key: string): boolean {
  return key.startsWith(PHRASE_MARK)
}

/** The cues that a request may share with others, each once. */
export function wordCues({ words }: Reading): Cue[] {
  const patterns = new Map<string, string>()
  words.forEach((word, at) => {
    const next = words[at + 1]
    if (word.role !== 'filler') patterns.set(word.term, word.shown)
    if (next) patterns.set(`${word.term} ${next.term}`, `${word.shown} ${next.shown}`)
  })
  const telling = words.filter(isTelling)
  telling.forEach((word, at) => {
    for (const other of telling.slice(at + 1, at + 2 + PAIR_REACH)) {
      if (other.term !== word.term)
        patterns.set([word.term, other.term].sort().join(' & '), `${word.shown} + ${other.shown}`)
    }
  })
  return Array.from(patterns, ([key, pattern]) => ({ key, pattern }))
}

/** The keys of all of a request's cues. */
export function cueKeys(reading: Reading): string[] {
  return [phraseCue(reading), ...wordCues(reading)].map(({ key }) => key)
}

function isTelling({ role }: Word): boolean {
  return role === 'content' || role === 'entity'
}
