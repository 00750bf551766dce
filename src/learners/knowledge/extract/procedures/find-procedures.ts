import { isQuestion } from '../grammar/mood.js'
import { MAX_STEPS } from '../limits.js'
import type { Sentence } from '../read.js'
import {
  announcementIn,
  KEEP,
  ONE_OFF,
  ORDERED_HEADING,
  PREAMBLE,
  ROUTINE_HEADING,
  tidyName,
  UNORDERED_HEADING,
} from './announcement.js'
import { type Draft, include, turnsSince, type WithoutReason } from './draft.js'
import { STRESSED_STEP } from './emphasis.js'
import { extend, takeSteps } from './extend.js'
import { type Item, isActionList, listAt, numberOf } from './lists.js'
import { CLOSING, SEQUENCE } from './steps.js'

/** A list nested deeper is detail. The limit also bounds how often one line is read. */
const MAX_LIST_INDENT = 4

const ASKS_TO_KEEP = /\b(?:memori[sz]e|remember) (?:this|these)\b/
const IN_SEQUENCE = /\bthen\b|\bfirst\b|→|->|: 1[.)] /
const LIST_OPENING = /^[^:]{0,40}\b(?:this|these|steps|order): /

function opened(sentence: Sentence, fields: Partial<Draft>): Draft {
  return { steps: [], sentences: new Map(), last: sentence, habitual: false, closed: false, ...fields }
}

/** The draft that a list belongs to: one that was announced or is being continued, or a new one under a heading. */
function draftForList(first: Sentence, items: readonly Item[], open: Draft | undefined): Draft | undefined {
  const { heading, intro, setting } = first
  const number = numberOf(first)
  const title = first.block.kind === 'heading' ? first.parent : heading
  const labels = `${title?.shape ?? ''} ${intro?.shape ?? ''}`
  const near = open && turnsSince(open, first) <= 1 && (open.last.heading === heading || first.block.kind === 'heading')
  if (near && open.steps.length > 0 && number === open.steps.length + 1) return open
  if (!isActionList(items) || ONE_OFF.test(intro?.shape ?? title?.shape ?? '')) return undefined
  const ordered =
    number !== undefined || ORDERED_HEADING.test(labels) || items.some(({ step }) => SEQUENCE.test(step.phrase.shape))
  if (near && open.steps.length === 0 && (ordered || (open.habitual && setting.register !== 'file'))) return open
  if (!ordered || UNORDERED_HEADING.test(intro && ROUTINE_HEADING.test(intro.shape) ? '' : labels)) return undefined
  const habitual = ROUTINE_HEADING.test(title?.shape ?? '') || KEEP.test(intro?.shape ?? '')
  return opened(first, { name: title && tidyName(title.cut().text), title: intro ?? title, habitual })
}

function addItems(draft: Draft, items: readonly Item[]): void {
  for (const { step, sentences } of items) {
    draft.steps.push(step)
    for (const sentence of sentences) include(draft, sentence, step)
    if (sentences.some(({ phrase }) => STRESSED_STEP.test(phrase.shape))) draft.critical ??= step
  }
}

/** A draft opened by an announcement, or by a bare sequence that later words may yet call a routine. */
function begin(sentence: Sentence, previous: Sentence | undefined, withoutReason: WithoutReason): Draft | undefined {
  const { phrase, heading, setting } = sentence
  if (ONE_OFF.test(phrase.shape) || sentence.block.kind === 'heading' || sentence.block.kind === 'row') return undefined
  const announcement = announcementIn(phrase)
  const inSequence =
    IN_SEQUENCE.test(phrase.outline) || (setting.register === 'file' ? announcement?.habitual : announcement)
  const promises =
    announcement && (phrase.shape.endsWith(':') || (announcement.habitual && PREAMBLE.test(announcement.rest.shape)))
  if (!inSequence && !promises) return undefined
  const asked = previous?.setting === setting && ASKS_TO_KEEP.test(previous.phrase.shape)
  const habitual = asked || (announcement?.habitual ?? false) || KEEP.test(phrase.shape)
  const draft = opened(sentence, {
    name: announcement?.name ?? (heading && tidyName(heading.cut().text)),
    title: phrase,
    habitual,
  })
  const rest = announcement?.rest ?? phrase.cut(LIST_OPENING.exec(phrase.shape)?.[0].length)
  const stepped = !phrase.shape.endsWith(':') && takeSteps(draft, sentence, withoutReason, rest)
  if (!(stepped ? inSequence : promises)) return undefined
  if (!stepped) include(draft, sentence)
  draft.closed = draft.steps.length > 1 && CLOSING.test(phrase.shape)
  return draft
}

function isProcedure({ steps, habitual, last, title, sentences }: Draft): boolean {
  const listed = [...sentences.keys()].some(({ block }) => block.kind !== 'paragraph') && sentences.size > 1
  // Two steps in one sentence are a rule ("lint, then commit"), unless they were announced as a routine.
  const enough =
    steps.length > 2 ||
    (steps.length === 2 && (listed || (sentences.size > 1 && habitual) || (title && announcementIn(title)?.habitual)))
  return Boolean(enough) && steps.length <= MAX_STEPS && (habitual || last.setting.register === 'file')
}

/** The procedures taught in a session. A list or sequence that nothing marks as a routine is one job, and is left out. */
export function findProcedures(sentences: readonly Sentence[], withoutReason: WithoutReason): Draft[] {
  const drafts: Draft[] = []
  const tried = new Set<Sentence['block'] | undefined>()
  for (let at = 0; at < sentences.length; at++) {
    const sentence = sentences[at] as Sentence
    const open = drafts.at(-1)
    const listed = sentence.block.kind === 'item' || numberOf(sentence) !== undefined
    const fresh = listed && sentence.block.indent <= MAX_LIST_INDENT && !tried.has(sentence.block)
    const items = fresh ? listAt(sentences, at, withoutReason) : []
    for (const item of items) tried.add(item.sentences[0]?.block)
    let draft = items.length > 0 ? draftForList(sentence, items, open) : undefined
    if (draft) {
      addItems(draft, items)
      at += items.flatMap((item) => item.sentences).length - 1
    } else if (!isQuestion(sentence.phrase.shape)) {
      const follows =
        open && (!listed || open.last.block === sentence.block) && !announcementIn(sentence.phrase)?.habitual
      draft =
        follows && extend(open, sentence, withoutReason) ? open : begin(sentence, sentences[at - 1], withoutReason)
    }
    if (draft && draft !== open) drafts.push(draft)
  }
  return drafts.filter(isProcedure)
}
