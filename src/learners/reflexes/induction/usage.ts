// Counts the forms in which an intent was taught, and vetoes an answer to a text that has another.

import { QUESTIONS, type SpeechAct } from '../language/forms.js'
import type { Utterance, UtteranceClause, UtteranceWord } from '../language/utterance.js'
import { FILLER_MARK } from './cues.js'

/** How many of the intent's phrases have a key. */
type Count = (key: string) => number

/** A word names the intent's action if it does so in this share of its uses. Any word may open one keyword search. */
const MIN_ACTION_SHARE = 0.2

/** These are counted like cues, but never vote and never become rules. No word has a colon, so none collides. */
function keyOf(use: SpeechAct | 'action' | 'past', term = ''): string {
  return `${FILLER_MARK}${use}:${term}`
}

/** The keys that an example adds to its intent. */
export function usageKeys({ clauses }: Utterance): string[] {
  const keys = clauses.flatMap((clause) => {
    const { form, action } = clause
    const words = contentOf(clause)
    const past = words.filter(isPast).map(({ term }) => keyOf('past', term))
    if (form === 'request') return action ? [...past, keyOf('action', action.term)] : past
    return [...past, keyOf(form), ...words.map(({ term }) => keyOf(form, term))]
  })
  return [...new Set(keys)]
}

/** The keys that `fitsUsage` may ask for, beside those of the words themselves. */
export function usageKeysToCheck(reading: Utterance): string[] {
  const uses = reading.clauses.flatMap((clause) => {
    if (clause.form === 'request')
      return contentOf(clause).flatMap(({ term }) => [keyOf('past', term), keyOf('action', term)])
    return contentOf(clause).flatMap(({ term }) => [
      keyOf('action', term),
      ...relatedForms(clause.form).map((form) => keyOf(form, term)),
    ])
  })
  return [...usageKeys(reading), ...uses, ...QUESTIONS.map((form) => keyOf(form))]
}

/** Whether the text does with its words what the intent's examples do. */
export function fitsUsage({ clauses }: Utterance, count: Count): boolean {
  const isAction = ({ term }: UtteranceWord): boolean => count(keyOf('action', term)) > MIN_ACTION_SHARE * count(term)
  const asksForIt = clauses.some(({ action }) => action && isAction(action))
  return clauses.every((clause) => {
    const { form, action } = clause
    if (adjectivesOf(clause).some((word) => isAction(word) && count(keyOf('past', word.term)) === 0)) return false
    // "Cancel my order" is not "my order was cancelled" either.
    if (form === 'request') return !action || isPast(action) || !isOnlyPast(action, count)
    // A report beside a request gives its reason: "it is late, cancel it".
    if (form === 'report' && asksForIt) return true
    const isTaught = (term?: string): boolean => relatedForms(form).some((related) => count(keyOf(related, term)) > 0)
    return isTaught() && contentOf(clause).every((word) => !isAction(word) || isTaught(word.term))
  })
}

/** The forms whose examples allow this one. */
function relatedForms(form: SpeechAct): readonly SpeechAct[] {
  if (form === 'how-to' || form === 'permission') return ['how-to', 'permission', ...QUESTIONS]
  return QUESTIONS.some((question) => question === form) ? QUESTIONS : [form]
}

function isOnlyPast({ term }: UtteranceWord, count: Count): boolean {
  return count(term) > 0 && count(keyOf('past', term)) === count(term)
}

/** The past forms that describe a thing, as in "my cancelled order". */
function adjectivesOf({ words }: UtteranceClause): UtteranceWord[] {
  return words.filter((word, at) => isPast(word) && /^(?:my|our|the|an?)$/.test(words[at - 1]?.shown ?? ''))
}

function isPast({ shown }: UtteranceWord): boolean {
  return /[a-z]{2}[^e]ed$/.test(shown)
}

function contentOf({ words }: UtteranceClause): UtteranceWord[] {
  return words.filter(({ role }) => role === 'content')
}
