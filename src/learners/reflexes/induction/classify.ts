import type { Utterance, UtteranceWord } from '../language/utterance.js'
import { isUndoing, oppositesOf } from '../language/vocabulary.js'
import {
  type Cue,
  type CueStats,
  cueConfidence,
  intentCount,
  neighboursKey,
  phraseCue,
  totalCount,
  wordCues,
} from './cues.js'
import { fitsUsage, usageKeysToCheck } from './usage.js'

/** A tally that is a reflex now. */
export type ActiveReflex = CueStats & Required<Pick<CueStats, 'id' | 'intent' | 'pattern'>>

/** A request, ready to be decided. */
export interface ClassifierInput extends Utterance {
  phraseKey: string
  cues: Cue[]
  /** The tallies that `decide` must be given, as far as they exist. */
  keys: string[]
}

type Tallies = ReadonlyMap<string, CueStats>

/**
 * How far the winning intent must lead the next, over the root of the request's size. Chosen so that, from 5 to 80
 * examples an intent, about one request in ten is answered whose intent was never taught (`bench/reflexes.mjs`).
 */
const MIN_LEAD = 0.45
/** Words new to the intent may outnumber those it knows by this many, as a name does in "weather in New York". */
const SPARE_STRANGE_WORDS = 1

const IN: UtteranceWord = { term: 'in', shown: 'in', role: 'filler' }
const OUT: UtteranceWord = { term: 'out', shown: 'out', role: 'content' }

export function toClassifierInput(reading: Utterance): ClassifierInput {
  const cues = wordCues(reading)
  const phraseKey = phraseCue(reading).key
  const opposites = reading.words.flatMap(({ term, role }) => (role === 'content' ? oppositesOf(term) : []))
  const keys = [phraseKey, ...cues.map(({ key }) => key), ...opposites, ...directionsOf(reading).flat()]
  return { ...reading, phraseKey, cues, keys: [...new Set([...keys, ...usageKeysToCheck(reading)])] }
}

/** The reflex that answers a request. A rule proposes the answer, and the rest of the request can only veto it. */
export function classify(request: ClassifierInput, tallies: Tallies): ActiveReflex | undefined {
  const phrase = tallies.get(request.phraseKey)
  if (isCompiled(phrase)) return phrase
  const intent = clearLeader(request.cues, tallies)
  if (intent === undefined || isDisputed(phrase, intent)) return undefined
  const meaningful = request.words.filter(({ role }) => role === 'content')
  const isKnown = (term: string): boolean => intentCount(tallies.get(term), intent) > 0
  const strange = meaningful.filter(({ term }) => !isKnown(term))
  if (strange.length > meaningful.length - strange.length + SPARE_STRANGE_WORDS) return undefined
  if (strange.some((word) => isReversed(word, isKnown))) return undefined
  if (directionsOf(request).some(([said, opposite]) => !isKnown(said) && isKnown(opposite))) return undefined
  if (!fitsUsage(request, (key) => intentCount(tallies.get(key), intent))) return undefined
  return request.cues
    .map(({ key }) => tallies.get(key))
    .filter(isCompiled)
    .filter((reflex) => reflex.intent === intent)
    .sort((a, b) => cueConfidence(b, intent) - cueConfidence(a, intent))[0]
}

function isCompiled(tally: CueStats | undefined): tally is ActiveReflex {
  return tally?.intent !== undefined
}

/** Each cue shares its weight among the intents that it was seen with. Cues never seen raise the bar. */
function clearLeader(cues: Cue[], tallies: Tallies): string | undefined {
  const votes = new Map<string, number>()
  let size = 0
  for (const { key, weight } of cues) {
    size += weight
    const tally = tallies.get(key)
    if (!tally) continue
    const share = weight / (totalCount(tally) + 1)
    for (const [intent, count] of tally.counts) votes.set(intent, (votes.get(intent) ?? 0) + count * share)
  }
  let leader: string | undefined
  let [most, next] = [0, 0]
  for (const [intent, vote] of votes) {
    if (vote > most) leader = intent
    next = Math.max(next, Math.min(most, vote))
    most = Math.max(most, vote)
  }
  return most - next > MIN_LEAD * Math.sqrt(size) ? leader : undefined
}

/** This very phrase was taught to mean something else, or the answer was called wrong for it. */
function isDisputed(phrase: CueStats | undefined, intent: string): boolean {
  return Boolean(phrase?.denied?.includes(intent) || phrase?.counts.some(([other]) => other !== intent))
}

/** A word that is new to the intent is negated, undoes it, or says "off" where the examples only ever say "on". */
function isReversed({ term, negated }: UtteranceWord, isKnown: (term: string) => boolean): boolean {
  return negated === true || isUndoing(term) || oppositesOf(term).some(isKnown)
}

/** "In" alone is filler, so "log in" is told from "log out" by the keys of both with the word before. */
function directionsOf({ words }: Utterance): [said: string, opposite: string][] {
  return words.flatMap((word, at) => {
    const before = words[at - 1]
    if (!before || (word.term !== IN.term && word.term !== OUT.term)) return []
    return [[neighboursKey(before, word), neighboursKey(before, word.term === IN.term ? OUT : IN)]]
  })
}
