// Tells what kind of message a turn is, since the same sentence teaches less in a request for work or in a report.

import { dictatedText } from './dictation.js'
import { pattern } from './lexicon.js'
import { LEAD_IN } from './mood.js'
import type { Phrase } from './phrase.js'

/** A `task` asks for a piece of work. A `report` reads like a reviewer's comment or another agent's answer. */
export type Genre = 'task' | 'report'

/** A reviewer points at a line, or suggests a change. */
const REVIEWS = pattern`(?:^|[;,] )consider (?:either )?\w+ing\b|\b(?:on|at|in|around|near|\() ?lines? \d|\w\.[a-z]{1,4}:\d|\bthis (?:pr|change|commit) \w+s\b
  |^this (?:could|can|will|would|may) (?:\w+ )?(?:cause|lead|allow|result|break|fail)|^the (?:doc ?)?comment (?:says|states|claims)\b`
const ASKS_FOR_WORK = pattern`^(?:(?:can|could) (?:you|we) (?:please )?|let'?s |(?:we|i) (?:need|want) (?:you )?to |i'd like (?:you )?to )?
  (?:(?:fix|implement|refactor|rename|investigate|debug|address|summari[sz]e|find|search|explore|analy[sz]e|audit|research|understand|explain|figure out|look (?:at|into))\b
  |(?:add|create|build|write|make|perform|review|read|plan|design|remove|move) (?:an?|the|some|this|these) (?!note|rule|mental|habit))`
/** A model sets its points off with headings and bold labels, which people seldom type in the middle of a talk. */
const MODEL_LAYOUT = /^(?:#{1,4} \S|(?:[-*] |\d{1,2}\. )?\*\*[^*\n]{2,80}\*\*)/gm
const MIN_LAYOUT_MARKS = 2
export const OWN_RULES = /\b(?:conventions?|rules|guidelines?|style|standards|preferences|runbook|how (?:we|i))\b/i

/** `isAnswer` says that the assistant spoke just before. */
export function genreOf(sentences: readonly { phrase: Phrase }[], isAnswer: boolean): Genre | undefined {
  const first = sentences[0]?.phrase
  if (!first) return undefined
  if (sentences.some(({ phrase }) => REVIEWS.test(phrase.norm))) return 'report'
  if (ASKS_FOR_WORK.test(first.norm.replace(LEAD_IN, '')) && !dictatedText(first)) return 'task'
  const marks = first.source.text.slice(0, sentences.at(-1)?.phrase.end).match(MODEL_LAYOUT) ?? []
  return isAnswer && marks.length >= MIN_LAYOUT_MARKS && !OWN_RULES.test(first.norm) ? 'report' : undefined
}
