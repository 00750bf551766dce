import type { Knowledge } from '../types.js'
import { queryTerms, termsOf } from './terms.js'

// Recall answers a question, so its best guess is welcome. Nobody asked for context, so it needs a reason to speak.

/** Words of any request. A store is too small to learn that from, and sharing them says little. */
const COMMON = new Set(
  termsOf(`add always another anything ask back bad best better call case change check code come create current day
  different done else end even every everything file find first fix get give go good great help hey hi idea instead issue
  keep kind know last let like line little long look lot make many may mean much need never new next now ok okay old one
  open part people please point problem project put read really remove right run say see seem set show something start
  still stop sure take tell thank thing think time today try turn two update use user using want way well work write
  wrong year yes`),
)
const COMMON_WEIGHT = 0.25
/** The cosine of a request's and an item's words, from which they are about the same thing. */
const MIN_OVERLAP = 0.25
/** One shared word is mostly chance, and a prompt of many sentences has many chances. These need more. */
const MIN_DOUBTFUL_OVERLAP = 0.35
/** Of a long name, most words will do: `the release checklist` for `npm release checklist`. */
const MIN_NAME_SHARE = 0.66
const MAX_SENTENCES = 12

/** A prompt as the terms of its first sentences: a request is diluted by whatever else is said with it. */
export function requestsIn(prompt: string): string[][] {
  const sentences = prompt.split(/[.!?。！？]\s|\n/).filter((sentence) => sentence.trim())
  return sentences.slice(0, MAX_SENTENCES).map(queryTerms)
}

/** How clearly a prompt calls for an item, up to 1; 0 if it does not. */
export function relevanceOf(item: Knowledge, requests: readonly string[][]): number {
  const terms = queryTerms(item.text)
  const names = namesOf(item).map(queryTerms)
  const scores = requests.map((request) =>
    names.some((name) => isNamed(name, request)) ? 1 : overlapOf(terms, request, requests.length === 1),
  )
  return Math.max(0, ...scores)
}

/** What an item can be asked for by: a procedure's name, and the commands that it is bound to. */
function namesOf(item: Knowledge): string[] {
  const commands = (item.bindings ?? []).map((each) => (each.type === 'order' ? each.before : each.command))
  return item.kind === 'procedure' && item.name ? [item.name, ...commands] : commands
}

function isNamed(name: readonly string[], request: readonly string[]): boolean {
  const shared = name.filter((term) => request.includes(term))
  return weightOf(shared) >= Math.max(2 * COMMON_WEIGHT, MIN_NAME_SHARE * weightOf(name))
}

function overlapOf(item: readonly string[], request: readonly string[], isWholePrompt: boolean): number {
  const shared = item.filter((term) => request.includes(term))
  const telling = shared.filter((term) => weightOf([term]) === 1).length
  if (telling < (isWholePrompt ? 1 : 2)) return 0
  const overlap = weightOf(shared) / Math.sqrt(weightOf(item) * weightOf(request))
  return overlap >= (telling > 1 && isWholePrompt ? MIN_OVERLAP : MIN_DOUBTFUL_OVERLAP) ? overlap : 0
}

function weightOf(terms: readonly string[]): number {
  return terms.reduce((sum, term) => sum + (COMMON.has(term) || /^\d{1,2}$/.test(term) ? COMMON_WEIGHT : 1), 0)
}
