// Splits prose and lists into the steps of a procedure.

import type { Lesson } from '../../../events/knowledge-items.js'
import { commandsIn } from '../grammar/tokens.js'
import { isFunctionWord, pattern, sharedStems } from '../language/lexicon.js'
import { directiveForce, isImperative, isStatement } from '../language/mood.js'
import { type Phrase, toPhrase } from '../language/phrase.js'
import type { Sentence } from '../language/sentences.js'
import { MAX_SENTENCE_CHARS, MAX_STEPS } from '../limits.js'

/** One step, and the phrase that it came from. */
export interface ProcedureStep {
  text: string
  phrase: Phrase
}

/** A list item with everything nested under it. */
export interface ListItem {
  step: ProcedureStep
  sentences: Sentence[]
}

/** A procedure whose sentences are still being read. */
export interface ProcedureDraft {
  name?: string
  steps: ProcedureStep[]
  critical?: ProcedureStep
  /** The steps of which the user said what goes wrong without them. */
  warned: ProcedureStep[]
  lessons: Lesson[]
  /** Every sentence that went into it, with the one step that the sentence is about, if there is one. */
  sentences: Map<Sentence, ProcedureStep | undefined>
  /** The latest of them. */
  last: Sentence
  /** The heading or sentence that announced it. */
  title?: Phrase
  /** Whether anything said that it will be needed again. */
  habitual: boolean
  /** Whether the user said that the list is complete. */
  closed: boolean
}

/** Cuts the reason, if there is one, off a sentence or a part of it. */
export type WithoutReason = (sentence: Sentence, part?: Phrase) => Phrase

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth', 'ninth', 'tenth']
const NUMBERS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten']

/** Opens a step by placing it in a sequence. */
export const SEQUENCE = pattern`^(?:(?:and|ok|okay|oh|so),? ){0,2}(?:(?:the )?(?:${ORDINALS.join('|')}|next|last|final) (?:step|thing)(?: is(?: to)?)?
  |${ORDINALS.join('|')}(?:ly)?(?: of all)?|(?:only )?then|next|after that|afterwards?|finally|last(?:ly)?|at the end|to finish|followed by
  |(?:once|when|after) (?:that's|that is|it's|you're) (?:done|finished|green|through)|(?:start|begin|finish) (?:by|with)
  |step (?:\d{1,2}|${NUMBERS.join('|')})(?: is(?: to)?)?|\(?\d{1,2}[.)])(?:[,:.]| —| -)? `
/** Says that the sequence is complete. */
export const CLOSING = /\b(?:finally|lastly|(?:last|final) step|that's (?:it|all)|in (?:that|this) (?:exact )?order)\b/

const SUBJECT =
  /^(?:and )?(?:(?:i|we|you)(?:'ll| will)? )?(?:(?:always|usually|also|just|first|then|need to|have to|must|should) ){0,2}/
const ORDER_NOTE =
  /(?:,| —| -)? (?:and )?(?:always |strictly )?in (?:that|this) (?:exact )?order.*$|(?:,| —| -) (?:every time|always)$| first$| last$/
const STRONG_BREAK =
  /(?:,| and|, and|;)? (?=(?:only )?then |after that,? |finally,? |followed by |\(?\d{1,2}[.)] )|; | ?(?:→|->|=>) ?/g
/** No list has the verbs of every trade, so an unknown word before `it` or `for` may count as a verb. */
const UNKNOWN_VERB = /^[a-z-]{3,}(?<![^s]s|ly|ing|ed) (?:it|them|up|out|off|down|for|against|until|everything)\b/
const NOUN_ENDING = /^(?:ison|ion|iation|ication|al|ance|ence|ure|ery|sis)s?$/
const WEAK_BREAK = /, (?:and )?/g

const STEP_HEADING = /^(?:step )?(\d{1,2})(?:[.:)]| —| -) ?/
/** More fenced lines than this are a script, not the step's command. */
const MAX_COMMAND_LINES = 3

/** The steps that a sentence lists, in order. It must open with an action or a word such as `first`. */
export function stepsIn(sentence: Phrase, announced = false): ProcedureStep[] {
  const parts = sentence.split(STRONG_BREAK)
  const opens = parts[0] && (isAction(parts[0]) || SEQUENCE.test(parts[0].norm) || (announced && parts.length > 2))
  if (!opens) return []
  const phrases = parts
    .flatMap((part) => actionsIn(withoutSequenceWords(part), parts.length === 1))
    .map(withoutSequenceWords)
  return phrases
    .filter(({ norm }) => norm && !/^(?:in (?:that|this) order|that's (?:it|all)|(?:you're )?done)/.test(norm))
    .map((phrase) => ({ text: phrase.text, phrase }))
}

/** Splits at commas, but only where an action begins: `flag errors, warnings and drift` is one step. */
function actionsIn(part: Phrase, endsList: boolean): Phrase[] {
  const starts = [0]
  const ends: number[] = []
  for (const { index, 0: comma } of part.topLevel.matchAll(WEAK_BREAK)) {
    const [before, after] = [part.cut(starts.at(-1), index), part.cut(index + comma.length)]
    const head = after.split(WEAK_BREAK)[0] ?? after
    const isCondition = /^(?:if|when|once|in|on|for)\b/.test(before.norm) && !before.topLevel.includes(',')
    const isListedObject = !head.norm.includes(' ') && before.norm.split(' ').length > 2
    if (isCondition || isListedObject || !isAction(before) || !isAction(head)) continue
    ends.push(index)
    starts.push(index + comma.length)
  }
  // In `a, b, c and d` the last `and` stands for a comma; in `tag and push` it joins one step.
  const and = part.topLevel.lastIndexOf(' and ')
  if (endsList && starts.length > 1 && and > (starts.at(-1) ?? 0) && !part.topLevel.includes(', and ')) {
    const [before, after] = [part.cut(starts.at(-1), and), part.cut(and + ' and '.length)]
    if (before.norm.includes(' ') && after.norm.includes(' ') && isAction(after)) {
      ends.push(and)
      starts.push(and + ' and '.length)
    }
  }
  return starts.map((start, at) => part.cut(start, ends[at]))
}

/** A part of a sentence without `then I` before it or `in that order` after. */
function withoutSequenceWords(part: Phrase): Phrase {
  const placed = part.without(SEQUENCE)
  const led = placed.without(SUBJECT)
  return led.cut(0, ORDER_NOTE.exec(led.topLevel)?.index)
}

/** The items of the list that starts at `from`. Nested items and indented paragraphs stay with their parent. */
export function listAt(sentences: readonly Sentence[], from: number, withoutReason: WithoutReason): ListItem[] {
  const first = sentences[from] as Sentence
  const numbered = itemNumber(first) !== undefined
  const groups: Sentence[][] = []
  for (let at = from; sentences[at]?.context === first.context; at++) {
    const sentence = sentences[at] as Sentence
    const { block } = sentence
    const nested = first.block.kind === 'heading' ? block.kind !== 'heading' : block.indent > first.block.indent
    const number = itemNumber(sentence)
    const isSibling = block.kind === first.block.kind && block.indent >= first.block.indent
    const restarts = groups.length > 1 && number === 1 && itemNumber(groups.at(-1)?.[0] as Sentence) !== 1
    if (at > from && (block === sentences[at - 1]?.block || nested)) groups.at(-1)?.push(sentence)
    else if (!isSibling || (number !== undefined) !== numbered || restarts) break
    else groups.push([sentence])
  }
  return groups.map((group) => ({ step: listStep(group, withoutReason), sentences: group }))
}

function listStep(sentences: readonly Sentence[], withoutReason: WithoutReason): ProcedureStep {
  const { block, phrase: opening } = sentences[0] as Sentence
  // The rest of a long item is commentary, which only the evidence keeps.
  const leading = sentences.filter(({ phrase }) => phrase.start - opening.start <= MAX_SENTENCE_CHARS)
  const said = leading.map((sentence) => withoutReason(sentence).cut().text).filter(Boolean)
  const code = [...new Set(sentences.map((sentence) => sentence.block))]
    .flatMap((part) => part.code)
    .map((line) => opening.source.text.slice(line.start, line.end).trim())
    .filter((line) => !line.startsWith('#'))
  const commands =
    code.length <= MAX_COMMAND_LINES && code.join('').length <= MAX_SENTENCE_CHARS
      ? code.map((line) => `\`${line}\``).join(', ')
      : ''
  const text = said.join('. ').replace(/\. (?=`[^`]{1,400}`(?:$|\. `))/g, ': ') || opening.cut().text
  const unnumbered = block.kind === 'heading' ? text.replace(/^step \d{1,2}\W{1,3}/i, '') : text
  const lastLine = commands ? sentences.at(-1)?.block.code.at(-1) : undefined
  const phrase = lastLine ? toPhrase(opening.source, [{ start: opening.start, end: lastLine.end }]) : opening
  return { text: commands ? `${unnumbered}: ${commands}` : unnumbered, phrase }
}

/** An item's number, or that of a heading such as `Step 2: Build`. */
export function itemNumber({ block, phrase }: Sentence): number | undefined {
  if (block.kind !== 'heading') return block.number
  const line = phrase.source.text.slice(block.runs[0]?.[0]?.start, phrase.end).toLowerCase()
  return line.startsWith('step') ? Number(STEP_HEADING.exec(line)?.[1]) || undefined : undefined
}

/** Whether a list is mostly things to do, rather than things to know or to avoid. */
export function isActionList(items: readonly ListItem[]): boolean {
  const actions = items.filter(({ sentences }) => {
    const parts = sentences.slice(0, 2).flatMap(({ phrase }) => phrase.split(/: | — | - /g))
    return !/^(?:never|always|do not|don't|avoid|prefer)\b/.test(parts[0]?.norm ?? '') && parts.some(isAction)
  })
  return items.length <= MAX_STEPS && actions.length * 2 > items.length
}

/** The step that some words refer to: `step 2`, `the last step`, `the diff step`. None if two fit equally. */
export function stepNamed(words: string, steps: readonly ProcedureStep[]): ProcedureStep | undefined {
  const numbered = /\b(?:step|number) #?(\w+)|\b(\w+) (?:step|one)\b/.exec(words.toLowerCase())
  const word = numbered?.[1] ?? numbered?.[2] ?? ''
  if (word === 'last' || word === 'final') return steps.at(-1)
  const at = /^\d+$/.test(word) ? Number(word) - 1 : Math.max(ORDINALS.indexOf(word), NUMBERS.indexOf(word))
  if (at >= 0) return steps[at]
  const exact = steps.map(({ text }) => sharedStems(words, text))
  const scores = exact.some(Boolean) ? exact : steps.map(({ text }) => sharedRoots(words, text))
  const best = Math.max(...scores)
  return best > 0 && scores.indexOf(best) === scores.lastIndexOf(best) ? steps[scores.indexOf(best)] : undefined
}

/** How many nouns of `words` are made from the step's verb: `comparison` from `compare`. */
function sharedRoots(words: string, step: string): number {
  const root = /^[a-z]{4,}?(?=[ey]?\b)/.exec(step.toLowerCase())?.[0]
  const nouns = words.toLowerCase().split(/[^a-z]+/)
  return root ? nouns.filter((noun) => noun.startsWith(root) && NOUN_ENDING.test(noun.slice(root.length))).length : 0
}

/** Whether a phrase is something to do. */
function isAction(phrase: Phrase): boolean {
  const { topLevel, text } = withoutSequenceWords(phrase)
  if (/^(?:remember|memori[sz]e|note|keep) (?:this|that|these|it)\b/.test(topLevel)) return false
  if (UNKNOWN_VERB.test(topLevel) && !isFunctionWord(topLevel.split(' ', 1)[0] ?? '') && !isStatement(topLevel))
    return true
  if (/^`x+`/.test(topLevel) || commandsIn(text).some((command) => text.startsWith(command))) return true
  return (
    isImperative(topLevel) ||
    (/^(?:if|when|once|in|on|for|make sure|ensure)\b/.test(topLevel) && directiveForce(topLevel) !== undefined)
  )
}

export function addSentence(draft: ProcedureDraft, sentence: Sentence, step?: ProcedureStep): void {
  draft.sentences.set(sentence, step)
  draft.last = sentence
}

/** How many user turns lie between a draft's last sentence and this one. */
export function turnsSince(draft: ProcedureDraft, sentence: Sentence): number {
  return sentence.context.position - draft.last.context.position
}
