import { parseUtterance, type Utterance, type UtteranceWord } from '../language/utterance.js'
import { oppositeTerms, UNDOING_TERMS } from '../language/vocabulary.js'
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

/** The statistics of a cue that is a reflex now. */
export type ActiveReflex = CueStats & Required<Pick<CueStats, 'id' | 'intent' | 'pattern'>>

/** A request with its cues. */
export interface ClassifierInput extends Utterance {
  phraseKey: string
  cues: Cue[]
  /** The cues whose statistics `classifyUtterance` needs. */
  keys: string[]
}

type StatsByCue = ReadonlyMap<string, CueStats>

/**
 * How far the winning intent must lead the next, over the root of the request's size. Chosen so that, from 5 to 80
 * examples an intent, about one request in ten is answered whose intent was never taught (`bench/reflexes.mjs`).
 */
const MIN_LEAD = 0.45
/** Words new to the intent may outnumber those it knows by this many, as a name does in "weather in New York". */
const SPARE_UNKNOWN_WORDS = 1

const IN: UtteranceWord = { term: 'in', shown: 'in', role: 'filler' }
const OUT: UtteranceWord = { term: 'out', shown: 'out', role: 'content' }

export function toClassifierInput(text: string): ClassifierInput {
  const utterance = parseUtterance(text)
  const cues = wordCues(utterance)
  const phraseKey = phraseCue(utterance).key
  const opposites = utterance.words.flatMap(({ term, role }) => (role === 'content' ? oppositeTerms(term) : []))
  const keys = [phraseKey, ...cues.map(({ key }) => key), ...opposites, ...directionKeys(utterance).flat()]
  return { ...utterance, phraseKey, cues, keys: [...new Set([...keys, ...usageKeysToCheck(utterance)])] }
}

/** The reflex that answers a request, if any. The cues vote for an intent, and the other words can only veto it. */
export function classifyUtterance(request: ClassifierInput, statsByCue: StatsByCue): ActiveReflex | undefined {
  const phrase = statsByCue.get(request.phraseKey)
  if (isActive(phrase)) return phrase
  const intent = clearLeader(request.cues, statsByCue)
  if (intent === undefined || isDisputed(phrase, intent)) return undefined
  const content = request.words.filter(({ role }) => role === 'content')
  const isKnown = (term: string): boolean => intentCount(statsByCue.get(term), intent) > 0
  const unknown = content.filter(({ term }) => !isKnown(term))
  if (unknown.length > content.length - unknown.length + SPARE_UNKNOWN_WORDS) return undefined
  if (unknown.some((word) => isReversed(word, isKnown))) return undefined
  if (directionKeys(request).some(([said, opposite]) => !isKnown(said) && isKnown(opposite))) return undefined
  if (!fitsUsage(request, (key) => intentCount(statsByCue.get(key), intent))) return undefined
  return request.cues
    .map(({ key }) => statsByCue.get(key))
    .filter(isActive)
    .filter((reflex) => reflex.intent === intent)
    .sort((a, b) => cueConfidence(b, intent) - cueConfidence(a, intent))[0]
}

function isActive(stats: CueStats | undefined): stats is ActiveReflex {
  return stats?.intent !== undefined
}

/** Each cue divides its weight among the intents that it was seen with. Unknown cues raise the lead that is needed. */
function clearLeader(cues: Cue[], statsByCue: StatsByCue): string | undefined {
  const votes = new Map<string, number>()
  let size = 0
  for (const { key, weight } of cues) {
    size += weight
    const stats = statsByCue.get(key)
    if (!stats) continue
    const share = weight / (totalCount(stats) + 1)
    for (const [intent, count] of stats.counts) votes.set(intent, (votes.get(intent) ?? 0) + count * share)
  }
  const [first, second] = [...votes].sort(([, a], [, b]) => b - a)
  return first && first[1] - (second?.[1] ?? 0) > MIN_LEAD * Math.sqrt(size) ? first[0] : undefined
}

/** Whether this exact phrase was taught with another intent, or feedback called this intent wrong for it. */
function isDisputed(phrase: CueStats | undefined, intent: string): boolean {
  return Boolean(phrase?.denied?.includes(intent) || phrase?.counts.some(([other]) => other !== intent))
}

/** A word that is new to the intent is negated, undoes it, or says "off" where the examples only ever say "on". */
function isReversed({ term, negated }: UtteranceWord, isKnown: (term: string) => boolean): boolean {
  return negated === true || UNDOING_TERMS.has(term) || oppositeTerms(term).some(isKnown)
}

/** "In" alone is filler, so "log in" is told from "log out" by the keys of both with the word before. */
function directionKeys({ words }: Utterance): [said: string, opposite: string][] {
  return words.flatMap((word, at) => {
    const before = words[at - 1]
    if (!before || (word.term !== IN.term && word.term !== OUT.term)) return []
    return [[neighboursKey(before, word), neighboursKey(before, word.term === IN.term ? OUT : IN)]]
  })
}
