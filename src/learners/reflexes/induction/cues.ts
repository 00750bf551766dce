// The features of a request, the counts kept for each, and the test that makes a feature a reflex.

import { digest } from '../../../events/digest.js'
import { parseUtterance, type Utterance, type UtteranceWord } from '../language/utterance.js'

/** A feature of a request: a word, a bigram, two content words near each other, or the whole phrase. */
export interface Cue {
  key: string
  /** How it is shown: `refund`, `credit score`, `cancel + order`, `"hi there"`. */
  pattern: string
  /** The weight of its vote for an intent. */
  weight: number
}

/** How often a cue came with each intent. Induction only counts, so the order of teaching does not matter. */
export interface CueStats {
  cue: string
  /** For each intent, how many different phrases had the cue; for a whole phrase, how often it was taught. */
  counts: [intent: string, count: number][]
  /** Feedback on the answers that it contributed to. */
  records?: [intent: string, right: number, wrong: number][]
  /** For a whole phrase: the intents that feedback called wrong for it. */
  denied?: string[]
  /** The intent that it is a reflex for, now. */
  intent?: string
  /** The intent that it was last a reflex for, once it has retired. */
  was?: string
  /** Both are set when it first becomes a reflex, and stay. */
  id?: string
  pattern?: string
}

/** How many content words may lie between a pair. It keeps the number of cues linear in a request's length. */
const MAX_PAIR_GAP = 4
/** A word is in several pairs, whose votes would otherwise outweigh its own. */
const WORD_WEIGHT = 2
const PHRASE_MARK = '"'
/** Opens the key of a cue of fillers alone, such as "how do", which votes but never becomes a reflex. */
export const FILLER_MARK = '~'

/** A single example may be an accident. */
export const MIN_SUPPORT = 2
/** A word cue needs only two examples for each counter-example, because the other cues must agree with it too. */
const MIN_PURITY = 2 / 3
/** A reflex retires when more than this share of its examples and judged answers are wrong answers. */
const MAX_WRONG_SHARE = 0.1

/** The cue that matches only this exact phrase. */
export function phraseCue({ phrase }: Utterance): Cue {
  return { key: PHRASE_MARK + digest(phrase), pattern: `"${phrase}"`, weight: 0 }
}

export function phraseKeyOf(text: string): string {
  return phraseCue(parseUtterance(text)).key
}

/** The cues that a request may share with others, each once. */
export function wordCues({ words }: Utterance): Cue[] {
  const cues = new Map<string, Cue>()
  const add = (key: string, pattern: string, weight = 1): void => void cues.set(key, { key, pattern, weight })
  words.forEach((word, at) => {
    if (word.role !== 'filler') add(word.term, word.shown, word.role === 'content' ? WORD_WEIGHT : 1)
    const next = words[at + 1]
    if (next) add(neighboursKey(word, next), `${word.shown} ${next.shown}`)
  })
  const content = words.filter(({ role }) => role === 'content' || role === 'entity')
  content.forEach((word, at) => {
    for (const other of content.slice(at + 1, at + 2 + MAX_PAIR_GAP)) {
      if (other.term !== word.term) add([word.term, other.term].sort().join(' & '), `${word.shown} + ${other.shown}`)
    }
  })
  return [...cues.values()]
}

/** The keys of all of a request's cues. */
export function cueKeys(text: string): string[] {
  const utterance = parseUtterance(text)
  return [phraseCue(utterance), ...wordCues(utterance)].map(({ key }) => key)
}

/** The key of a bigram. */
export function neighboursKey(word: UtteranceWord, next: UtteranceWord): string {
  const mark = word.role === 'filler' && next.role === 'filler' ? FILLER_MARK : ''
  return `${mark}${word.term} ${next.term}`
}

export function isPhraseKey(key: string): boolean {
  return key.startsWith(PHRASE_MARK)
}

/** The intent for which a cue has enough support, few enough counter-examples and a good enough record, if any. */
export function induce(stats: CueStats): string | undefined {
  const total = totalCount(stats)
  const isPhrase = isPhraseKey(stats.cue)
  const [intent, support = 0] = stats.counts.find(([, count]) => count >= total * (isPhrase ? 1 : MIN_PURITY)) ?? []
  if (intent === undefined || support < MIN_SUPPORT || stats.cue.startsWith(FILLER_MARK)) return undefined
  if (isPhrase) return intent
  const { right, wrong } = feedbackRecord(stats, intent)
  return wrong > MAX_WRONG_SHARE * (support + right + wrong) ? undefined : intent
}

/** The smoothed probability that the next request with this cue means `intent`. */
export function cueConfidence(stats: CueStats, intent: string): number {
  const { right, wrong } = feedbackRecord(stats, intent)
  return (intentCount(stats, intent) + right) / (totalCount(stats) + right + wrong + 1)
}

export function intentCount(stats: CueStats | undefined, intent: string): number {
  return stats?.counts.find(([name]) => name === intent)?.[1] ?? 0
}

export function totalCount({ counts }: CueStats): number {
  return counts.reduce((sum, [, count]) => sum + count, 0)
}

export function feedbackRecord({ records }: CueStats, intent: string): { right: number; wrong: number } {
  const [, right = 0, wrong = 0] = records?.find(([name]) => name === intent) ?? []
  return { right, wrong }
}

export function addCount(stats: CueStats, intent: string, weight = 1): void {
  const entry = stats.counts.find(([name]) => name === intent)
  if (entry) entry[1] += weight
  else stats.counts.push([intent, weight])
}

export function addFeedback(stats: CueStats, intent: string, good: boolean): void {
  const { right, wrong } = feedbackRecord(stats, intent)
  const others = stats.records?.filter(([name]) => name !== intent) ?? []
  stats.records = [...others, [intent, right + Number(good), wrong + Number(!good)]]
}
