import { isFunctionWord, pattern, sharedStems } from '../language/lexicon.js'
import { directiveForce, isImperative, isStatement } from '../language/mood.js'
import { type Phrase, toPhrase } from '../language/phrase.js'
import type { Sentence } from '../language/sentences.js'
import { MAX_SENTENCE_CHARS, MAX_STEPS } from '../limits.js'
import { commandsIn } from './mentions.js'

/** One step, and the words that it was taught in. */
export interface ProcedureStep {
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
    (/^(?:if|when|once|in|on|for|make sure|ensure)\b/.test(outline) && directiveForce(outline) !== undefined)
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
export function stepsIn(sentence: Phrase, announced = false): ProcedureStep[] {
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
export function stepNamed(words: string, steps: readonly ProcedureStep[]): ProcedureStep | undefined {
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
  const exact = steps.map(({ text }) => sharedStems(words, text))
  const scores = exact.some(Boolean) ? exact : steps.map(({ text }) => sharedRoots(words, text))
  const best = Math.max(...scores)
  return best > 0 && scores.indexOf(best) === scores.lastIndexOf(best) ? steps[scores.indexOf(best)] : undefined
}

/** A list item with all that hangs under it. */
export interface ListItem {
  step: ProcedureStep
  sentences: Sentence[]
}

const STEP_HEADING = /^(?:step )?(\d{1,2})(?:[.:)]| —| -) ?/
/** More fenced lines than this are a script, not the step's command. */
const MAX_COMMAND_LINES = 3

/** An item's number, or that of a heading such as `Step 2: Build`. */
export function itemNumber({ block, phrase }: Sentence): number | undefined {
  if (block.kind !== 'heading') return block.number
  const line = phrase.source.text.slice(block.runs[0]?.[0]?.start, phrase.end).toLowerCase()
  return line.startsWith('step') ? Number(STEP_HEADING.exec(line)?.[1]) || undefined : undefined
}

function stepOf(sentences: readonly Sentence[], withoutReason: WithoutReason): ProcedureStep {
  const { block, phrase: opening } = sentences[0] as Sentence
  // Past a sentence's length an item is commentary, which the evidence keeps.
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

/** The items of the list that starts at `from`. Nested items and indented paragraphs stay with their parent. */
export function listAt(sentences: readonly Sentence[], from: number, withoutReason: WithoutReason): ListItem[] {
  const first = sentences[from] as Sentence
  const numbered = itemNumber(first) !== undefined
  const groups: Sentence[][] = []
  for (let at = from; sentences[at]?.setting === first.setting; at++) {
    const sentence = sentences[at] as Sentence
    const { block } = sentence
    const nested = first.block.kind === 'heading' ? block.kind !== 'heading' : block.indent > first.block.indent
    if (at > from && (block === sentences[at - 1]?.block || nested)) groups.at(-1)?.push(sentence)
    else if (
      block.kind !== first.block.kind ||
      block.indent < first.block.indent ||
      (itemNumber(sentence) !== undefined) !== numbered
    )
      break
    else if (groups.length > 1 && itemNumber(sentence) === 1 && itemNumber(groups.at(-1)?.[0] as Sentence) !== 1) break
    else groups.push([sentence])
  }
  return groups.map((group) => ({ step: stepOf(group, withoutReason), sentences: group }))
}

/** Whether a list is mostly things to do, rather than things to know or to avoid. */
export function isActionList(items: readonly ListItem[]): boolean {
  const actions = items.filter(({ sentences }) => {
    const parts = sentences.slice(0, 2).flatMap(({ phrase }) => phrase.split(/: | — | - /g))
    return !/^(?:never|always|do not|don't|avoid|prefer)\b/.test(parts[0]?.shape ?? '') && parts.some(isAction)
  })
  return items.length <= MAX_STEPS && actions.length * 2 > items.length
}

/** A procedure while it is being taught. */
export interface ProcedureDraft {
  name?: string
  steps: ProcedureStep[]
  critical?: ProcedureStep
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

/** Cuts the reason, if it gives one, off a sentence. */
export type WithoutReason = (sentence: Sentence, part?: Phrase) => Phrase

/** Records that a sentence belongs to a draft. */
export function addSentence(draft: ProcedureDraft, sentence: Sentence, step?: ProcedureStep): void {
  draft.sentences.set(sentence, step)
  draft.last = sentence
}

/** How many of the user's turns have passed since a draft was last spoken of. */
export function turnsSince(draft: ProcedureDraft, sentence: Sentence): number {
  return sentence.setting.position - draft.last.setting.position
}
