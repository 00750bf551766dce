// Counts the speech acts in which an intent was taught, and vetoes an answer to a text that performs another.

import { QUESTIONS, type SpeechAct } from '../language/speech-acts.js'
import type { Utterance, UtteranceClause, UtteranceWord } from '../language/utterance.js'
import { FILLER_MARK } from './cues.js'

/** How many of the intent's phrases have a key. */
type Count = (key: string) => number

/** A word names the intent's action if it does so in this share of its uses. Any word may open one keyword search. */
const MIN_ACTION_SHARE = 0.2

/** The keys that an example adds to its intent. */
export function usageKeys({ clauses }: Utterance): string[] {
  const keys = clauses.flatMap((clause) => {
    const { act, action } = clause
    const words = contentWords(clause)
    const past = words.filter(isPast).map(({ term }) => usageKey('past', term))
    if (act === 'request') return action ? [...past, usageKey('action', action.term)] : past
    return [...past, usageKey(act), ...words.map(({ term }) => usageKey(act, term))]
  })
  return [...new Set(keys)]
}

function contentWords({ words }: UtteranceClause): UtteranceWord[] {
  return words.filter(({ role }) => role === 'content')
}

function isPast({ shown }: UtteranceWord): boolean {
  return /[a-z]{2}[^e]ed$/.test(shown)
}

/** These are counted like cues, but never vote and never become reflexes. No word has a colon, so none collides. */
function usageKey(use: SpeechAct | 'action' | 'past', term = ''): string {
  return `${FILLER_MARK}${use}:${term}`
}

/** The keys that `fitsUsage` may ask for, beside those of the words themselves. */
export function usageKeysToCheck(utterance: Utterance): string[] {
  const uses = utterance.clauses.flatMap((clause) => {
    const related = clause.act === 'request' ? (['past'] as const) : relatedActs(clause.act)
    return contentWords(clause).flatMap(({ term }) =>
      (['action', ...related] as const).map((use) => usageKey(use, term)),
    )
  })
  return [...usageKeys(utterance), ...uses, ...QUESTIONS.map((act) => usageKey(act))]
}

/** Whether the text uses its words in the speech acts that the intent's examples do. */
export function fitsUsage({ clauses }: Utterance, count: Count): boolean {
  const isAction = ({ term }: UtteranceWord): boolean =>
    count(usageKey('action', term)) > MIN_ACTION_SHARE * count(term)
  const asksForIt = clauses.some(({ action }) => action && isAction(action))
  return clauses.every((clause) => {
    const { act, action } = clause
    if (participles(clause).some((word) => isAction(word) && count(usageKey('past', word.term)) === 0)) return false
    // "Cancel my order" is not "my order was cancelled" either.
    if (act === 'request') return !action || isPast(action) || !isOnlyPast(action, count)
    // A report beside a request gives its reason: "it is late, cancel it".
    if (act === 'report' && asksForIt) return true
    const isTaught = (term?: string): boolean => relatedActs(act).some((related) => count(usageKey(related, term)) > 0)
    return isTaught() && contentWords(clause).every((word) => !isAction(word) || isTaught(word.term))
  })
}

/** The past participles that describe a thing, as in "my cancelled order". */
function participles({ words }: UtteranceClause): UtteranceWord[] {
  return words.filter((word, at) => isPast(word) && /^(?:my|our|the|an?)$/.test(words[at - 1]?.shown ?? ''))
}

function isOnlyPast({ term }: UtteranceWord, count: Count): boolean {
  return count(term) > 0 && count(usageKey('past', term)) === count(term)
}

/** The speech acts whose examples allow this one. */
function relatedActs(act: SpeechAct): readonly SpeechAct[] {
  if (act === 'how-to' || act === 'permission') return ['how-to', 'permission', ...QUESTIONS]
  return QUESTIONS.some((question) => question === act) ? QUESTIONS : [act]
}
