import { commandsIn } from '../bindings/mentions.js'
import { forceOf, isImperative, isStatement } from '../grammar/mood.js'
import { isFunctionWord, pattern, sharedTopic } from '../grammar/words.js'
import type { Phrase } from '../text/phrase.js'

/** One step, and the words that it was taught in. */
export interface Step {
  text: string
  phrase: Phrase
}

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth', 'ninth', 'tenth']
const NUMBERS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten']

/** Opens a step by placing it in a sequence. */
export const SEQUENCE = pattern`^(?:(?:and|ok|okay|oh|so),? ){0,2}(?:(?:the )?(?:${ORDINALS.join('|')}|next|last|final) (?:step|thing)(?: is(?: to)?)?
  |${ORDINALS.join('|')}(?:ly)?(?: of all)?|(?:only )?then|next|after that|afterwards?|finally|last(?:ly)?|at the end|to finish|followed by
  |(?:once|when|after) (?:that's|that is|it's|you're) (?:done|finished|green|through)|(?:start|begin|finish) (?:by|with)
  |step (?:\d{1,2}|${NUMBERS.join('|')})(?: is(?: to)?)?|\(?\d{1,2}[.)])(?:[,:.]| —| -)? `
/** Says that the sequence is complete. */
export const CLOSING = /\b(?:finally|lastly|(?:last|final) step|that's (?:it|all)|in (?:that|this) (?:exact )?order)\b/

const DOER =
  /^(?:and )?(?:(?:i|we|you)(?:'ll| will)? )?(?:(?:always|usually|also|just|first|then|need to|have to|must|should) ){0,2}/
const ORDER_NOTE =
  /(?:,| —| -)? (?:and )?(?:always |strictly )?in (?:that|this) (?:exact )?order.*$|(?:,| —| -) (?:every time|always)$| first$| last$/
const STRONG_BREAK =
  /(?:,| and|, and|;)? (?=(?:only )?then |after that,? |finally,? |followed by |\(?\d{1,2}[.)] )|; | ?(?:→|->|=>) ?/g
/** Routines come from every trade, so a word before `it` or `for` may pass as a verb that is not listed. */
const UNKNOWN_VERB = /^[a-z-]{3,}(?<![^s]s|ly|ing|ed) (?:it|them|up|out|off|down|for|against|until|everything)\b/
const NOUN_ENDING = /^(?:ison|ion|iation|ication|al|ance|ence|ure|ery|sis)s?$/
const WEAK_BREAK = /, (?:and )?/g

/** A part of a sentence without `then I` before it or `in that order` after. */
function bare(part: Phrase): Phrase {
  const placed = part.cut(SEQUENCE.exec(part.shape)?.[0].length)
  const led = placed.cut(DOER.exec(placed.shape)?.[0].length)
  return led.cut(0, ORDER_NOTE.exec(led.outline)?.index)
}

/** Whether a phrase is something to do. */
export function isAction(phrase: Phrase): boolean {
  const { outline, text } = bare(phrase)
  if (/^(?:remember|memori[sz]e|note|keep) (?:this|that|these|it)\b/.test(outline)) return false
  if (UNKNOWN_VERB.test(outline) && !isFunctionWord(outline.split(' ', 1)[0] ?? '') && !isStatement(outline))
    return true
  if (/^`x+`/.test(outline) || commandsIn(text).some((command) => text.startsWith(command))) return true
  return (
    isImperative(outline) ||
    (/^(?:if|when|once|in|on|for|make sure|ensure)\b/.test(outline) && forceOf(outline) !== undefined)
  )
}

/** Splits at commas, but only where an action begins: `flag errors, warnings and drift` is one step. */
function actionsIn(part: Phrase, endsList: boolean): Phrase[] {
  const starts = [0]
  const ends: number[] = []
  for (const { index, 0: comma } of part.outline.matchAll(WEAK_BREAK)) {
    const [before, after] = [part.cut(starts.at(-1), index), part.cut(index + comma.length)]
    const head = after.split(WEAK_BREAK)[0] ?? after
    const condition = /^(?:if|when|once|in|on|for)\b/.test(before.shape) && !before.outline.includes(',')
    if (
      condition ||
      !isAction(before) ||
      !isAction(head) ||
      (!head.shape.includes(' ') && before.shape.split(' ').length > 2)
    )
      continue
    ends.push(index)
    starts.push(index + comma.length)
  }
  // In `a, b, c and d` the last `and` stands for a comma; in `tag and push` it joins one step.
  const and = part.outline.lastIndexOf(' and ')
  if (endsList && starts.length > 1 && and > (starts.at(-1) ?? 0) && !part.outline.includes(', and ')) {
    const [before, after] = [part.cut(starts.at(-1), and), part.cut(and + ' and '.length)]
    if (before.shape.includes(' ') && after.shape.includes(' ') && isAction(after)) {
      ends.push(and)
      starts.push(and + ' and '.length)
    }
  }
  return starts.map((start, at) => part.cut(start, ends[at]))
}

/** The steps that a sentence lists, in order; none if it does not open with an action or a place in a sequence. */
export function stepsIn(sentence: Phrase, announced = false): Step[] {
  const parts = sentence.split(STRONG_BREAK)
  const opens = parts[0] && (isAction(parts[0]) || SEQUENCE.test(parts[0].shape) || (announced && parts.length > 2))
  if (!opens) return []
  const phrases = parts.flatMap((part) => actionsIn(bare(part), parts.length === 1)).map(bare)
  return phrases
    .filter(({ shape }) => shape && !/^(?:in (?:that|this) order|that's (?:it|all)|(?:you're )?done)/.test(shape))
    .map((phrase) => ({ text: phrase.text, phrase }))
}

/** How many nouns of `words` are made from the step's verb: `comparison` from `compare`. */
function sharedRoots(words: string, step: string): number {
  const root = /^[a-z]{4,}?(?=[ey]?\b)/.exec(step.toLowerCase())?.[0]
  const nouns = words.toLowerCase().split(/[^a-z]+/)
  return root ? nouns.filter((noun) => noun.startsWith(root) && NOUN_ENDING.test(noun.slice(root.length))).length : 0
}

/** The step that some words refer to: `step 2`, `the last step`, `the diff step`. None if two fit equally. */
export function stepNamed(words: string, steps: readonly Step[]): Step | undefined {
  const lower = words.toLowerCase()
  const numbered = /\b(?:step|number) #?(\w+)|\b(\w+) (?:step|one)\b/.exec(lower)
  for (const word of [numbered?.[1], numbered?.[2]]) {
    if (word === 'last' || word === 'final') return steps.at(-1)
    const at = Math.max(
      ORDINALS.indexOf(word ?? ''),
      NUMBERS.indexOf(word ?? ''),
      /^\d+$/.test(word ?? '') ? Number(word) - 1 : -1,
    )
    if (at >= 0) return steps[at]
  }
  const exact = steps.map(({ text }) => sharedTopic(words, text))
  const scores = exact.some(Boolean) ? exact : steps.map(({ text }) => sharedRoots(words, text))
  const best = Math.max(...scores)
  return best > 0 && scores.indexOf(best) === scores.lastIndexOf(best) ? steps[scores.indexOf(best)] : undefined
}
