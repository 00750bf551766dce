import { digest } from '../../../events/digest.js'
import type { Utterance, UtteranceWord } from '../language/utterance.js'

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
export function phraseCue({ phrase }: Utterance): Cue {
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
export function wordCues({ words }: Utterance): Cue[] {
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
export function neighboursKey(word: UtteranceWord, next: UtteranceWord): string {
  const mark = word.role === 'filler' && next.role === 'filler' ? FILLER_MARK : ''
  return `${mark}${word.term} ${next.term}`
}

/** The keys of all of a request's cues. */
export function cueKeys(reading: Utterance): string[] {
  return [phraseCue(reading), ...wordCues(reading)].map(({ key }) => key)
}

function isTelling({ role }: UtteranceWord): boolean {
  return role === 'content' || role === 'entity'
}

/** What a cue has meant. Counting is all the induction there is, so the order of teaching does not matter. */
export interface CueStats {
  cue: string
  /** For each intent, how many different phrases had the cue; for a whole phrase, how often it was taught. */
  counts: [intent: string, count: number][]
  /** Feedback on the answers that it had a part in. */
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

/** Once may be an accident. */
export const MIN_SUPPORT = 2
/** A rule about words needs two examples for each counter-example; it never answers unless its request agrees. */
const MIN_PURITY = 2 / 3
/** A rule retires when more than this share of its examples and judged answers are wrong answers. */
const MAX_WRONG_SHARE = 0.1

export function intentCount(tally: CueStats | undefined, intent: string): number {
  return tally?.counts.find(([name]) => name === intent)?.[1] ?? 0
}

export function totalCount({ counts }: CueStats): number {
  return counts.reduce((sum, [, count]) => sum + count, 0)
}

export function feedbackRecord({ records }: CueStats, intent: string): { right: number; wrong: number } {
  const [, right = 0, wrong = 0] = records?.find(([name]) => name === intent) ?? []
  return { right, wrong }
}

export function addCount(tally: CueStats, intent: string, weight = 1): void {
  const entry = tally.counts.find(([name]) => name === intent)
  if (entry) entry[1] += weight
  else tally.counts.push([intent, weight])
}

export function addFeedback(tally: CueStats, intent: string, good: boolean): void {
  const { right, wrong } = feedbackRecord(tally, intent)
  const others = tally.records?.filter(([name]) => name !== intent) ?? []
  tally.records = [...others, [intent, right + Number(good), wrong + Number(!good)]]
}

/** The intent for which the cue stands up to its counter-examples and its record, if there is one. */
export function induce(tally: CueStats): string | undefined {
  const total = totalCount(tally)
  const isPhrase = isPhraseKey(tally.cue)
  const [intent, support = 0] = tally.counts.find(([, count]) => count >= total * (isPhrase ? 1 : MIN_PURITY)) ?? []
  if (intent === undefined || support < MIN_SUPPORT || isFillerKey(tally.cue)) return undefined
  if (isPhrase) return intent
  const { right, wrong } = feedbackRecord(tally, intent)
  return wrong > MAX_WRONG_SHARE * (support + right + wrong) ? undefined : intent
}

/** How likely the next request with this cue is to mean `intent`, with a doubt that fades as examples mount. */
export function cueConfidence(tally: CueStats, intent: string): number {
  const { right, wrong } = feedbackRecord(tally, intent)
  return (intentCount(tally, intent) + right) / (totalCount(tally) + right + wrong + 1)
}
