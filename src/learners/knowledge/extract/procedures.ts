import type { Procedure } from '../../../events/knowledge-items.js'
import { unique } from '../grammar/phrases.js'
import { extractBindings } from '../grammar/rules.js'
import { PRONOUN, pattern } from '../language/lexicon.js'
import { isQuestion } from '../language/mood.js'
import type { Sentence } from '../language/sentences.js'
import { MAX_STEPS } from '../limits.js'
import { orderBindingsByStep } from '../procedures/order.js'
import { procedureText } from '../render.js'
import {
  announcementIn,
  MARKS_ROUTINE,
  ONE_OFF,
  ORDERED_HEADING,
  PREAMBLE,
  ROUTINE_HEADING,
  STRESSED_STEP,
  stressedIn,
  tidyName,
  UNORDERED_HEADING,
} from './announcements.js'
import { candidateFields, contentId } from './candidate.js'
import { teachesRoutine } from './standing.js'
import {
  addSentence,
  CLOSING,
  isActionList,
  itemNumber,
  type ListItem,
  listAt,
  type ProcedureDraft,
  SEQUENCE,
  stepNamed,
  stepsIn,
  turnsSince,
  type WithoutReason,
} from './steps.js'

/** A more deeply nested list is detail. The limit also bounds how often one line is read. */
const MAX_LIST_INDENT = 4

const ASKS_TO_KEEP = /\b(?:memori[sz]e|remember) (?:this|these)\b/
const IN_SEQUENCE = /\bthen\b|\bfirst\b|→|->|: 1[.)] /
const LIST_OPENING = /^[^:]{0,40}\b(?:this|these|steps|order): /

/** A remark refers to a procedure only within this many user turns of it. */
export const REMARK_TURNS = 2

const AFTERTHOUGHT =
  /^(?:oh,? )?(?:and )?(?:i (?:forgot|missed|left out)(?: (?:a|one) step| one| to say| to mention)?|one more step|there's one more step)[,:—. -]{1,3}/
const ABOUT_ROUTINE =
  /\b(?:memori[sz]e|remember) (?:this|that|these|it)(?! \w+ (?:is|are))\b(?: for| order|\W*$)|\b(?:always do|do) (?:it|this|that) (?:th(?:is|at) way|every time|from now on)|^always do (?:this|that)/
const PLACED = pattern`^(?:oh,? )?(?:and |also,? |but )?(?:right |just )?(before|after) ([^,]{1,80}), `

/** In hundredths. A name shows that the user thinks of the steps as one thing. */
const CONFIDENCE = { named: 85, unnamed: 65 }

/** The procedures in a session. A sequence that nothing marks as a routine is a one-off task, and is left out. */
export function findProcedures(sentences: readonly Sentence[], withoutReason: WithoutReason): ProcedureDraft[] {
  const drafts: ProcedureDraft[] = []
  const tried = new Set<Sentence['block'] | undefined>()
  for (let at = 0; at < sentences.length; at++) {
    const sentence = sentences[at] as Sentence
    const open = drafts.at(-1)
    const listed = sentence.block.kind === 'item' || itemNumber(sentence) !== undefined
    const isNewList = listed && sentence.block.indent <= MAX_LIST_INDENT && !tried.has(sentence.block)
    const items = isNewList ? listAt(sentences, at, withoutReason) : []
    for (const item of items) tried.add(item.sentences[0]?.block)
    let draft = items.length > 0 ? draftForList(sentence, items, open) : undefined
    if (draft) {
      addItems(draft, items)
      at += items.flatMap((item) => item.sentences).length - 1
    } else if (!isQuestion(sentence.phrase.norm)) {
      const follows =
        open && (!listed || open.last.block === sentence.block) && !announcementIn(sentence.phrase)?.habitual
      draft =
        follows && extendDraft(open, sentence, withoutReason)
          ? open
          : startDraft(sentence, sentences[at - 1], withoutReason)
    }
    if (draft && draft !== open) drafts.push(draft)
  }
  return drafts.filter((draft) => isProcedure(draft) && teachesRoutine(draft))
}

/** The draft that a list belongs to: one that was announced or is being continued, or a new one under a heading. */
function draftForList(
  first: Sentence,
  items: readonly ListItem[],
  open: ProcedureDraft | undefined,
): ProcedureDraft | undefined {
  const { heading, intro, context } = first
  const number = itemNumber(first)
  const title = first.block.kind === 'heading' ? first.parent : heading
  const labels = `${title?.norm ?? ''} ${intro?.norm ?? ''}`
  const near = open && turnsSince(open, first) <= 1 && (open.last.heading === heading || first.block.kind === 'heading')
  if (near && open.steps.length > 0 && number === open.steps.length + 1) return open
  if (!isActionList(items) || ONE_OFF.test(intro?.norm ?? title?.norm ?? '')) return undefined
  const ordered =
    number !== undefined || ORDERED_HEADING.test(labels) || items.some(({ step }) => SEQUENCE.test(step.phrase.norm))
  if (near && open.steps.length === 0 && (ordered || (open.habitual && context.register !== 'file'))) return open
  if (!ordered || UNORDERED_HEADING.test(intro && ROUTINE_HEADING.test(intro.norm) ? '' : labels)) return undefined
  const habitual = ROUTINE_HEADING.test(title?.norm ?? '') || MARKS_ROUTINE.test(intro?.norm ?? '')
  return newDraft(first, { name: title && tidyName(title.cut().text), title: intro ?? title, habitual })
}

function newDraft(sentence: Sentence, fields: Partial<ProcedureDraft>): ProcedureDraft {
  return {
    steps: [],
    warned: [],
    lessons: [],
    sentences: new Map(),
    last: sentence,
    habitual: false,
    closed: false,
    ...fields,
  }
}

function addItems(draft: ProcedureDraft, items: readonly ListItem[]): void {
  for (const { step, sentences } of items) {
    draft.steps.push(step)
    for (const sentence of sentences) addSentence(draft, sentence, step)
    if (sentences.some(({ phrase }) => STRESSED_STEP.test(phrase.norm))) draft.critical ??= step
  }
}

/** Adds a sentence to a draft if it continues the draft or remarks on one of its steps. */
function extendDraft(draft: ProcedureDraft, sentence: Sentence, withoutReason: WithoutReason): boolean {
  const { phrase, heading } = sentence
  const since = turnsSince(draft, sentence)
  if (since > REMARK_TURNS || heading !== draft.last.heading || draft.steps.length > MAX_STEPS) return false
  if (takeStress(draft, sentence)) return true
  if (since > 1 || ONE_OFF.test(phrase.norm)) return false
  const hasSteps = takeSteps(draft, sentence, withoutReason) || takeInsertion(draft, sentence, withoutReason)
  const aboutOrder = CLOSING.test(phrase.norm) || ABOUT_ROUTINE.test(phrase.norm)
  if (!hasSteps && !aboutOrder) return takeMention(draft, sentence)
  if (!hasSteps) addSentence(draft, sentence)
  draft.habitual ||= MARKS_ROUTINE.test(phrase.norm)
  draft.closed ||= draft.steps.length > 1 && CLOSING.test(phrase.norm)
  return true
}

/** `The diff step matters most.` */
function takeStress(draft: ProcedureDraft, sentence: Sentence): boolean {
  const stressed = stressedIn(sentence.phrase)
  if (!stressed) return false
  const step = PRONOUN.test(stressed.norm) ? draft.sentences.get(draft.last) : stepNamed(stressed.text, draft.steps)
  if (!step) return false
  draft.critical = step
  // A sequence with a name and a critical step is a routine, even without a word such as `always`.
  draft.habitual ||= draft.title !== undefined && announcementIn(draft.title) !== undefined
  addSentence(draft, sentence, step)
  return true
}

/** Steps in prose. A sentence with no `then` continues only a routine that is told one step a sentence. */
function takeSteps(
  draft: ProcedureDraft,
  sentence: Sentence,
  withoutReason: WithoutReason,
  from = sentence.phrase,
): boolean {
  const announcing = from !== sentence.phrase
  const expectsSteps = draft.steps.length === 0 && (draft.habitual || announcing)
  const latest = draft.steps.at(-1)
  const stepPerSentence =
    latest && draft.sentences.get(draft.last) === latest && draft.last.phrase.containsStartOf(latest.phrase)
  const continues =
    draft.habitual && stepPerSentence && sentence.block === draft.last.block && !MARKS_ROUTINE.test(from.norm)
  if (draft.closed || !(expectsSteps || continues || SEQUENCE.test(from.norm))) return false
  const steps = stepsIn(withoutReason(sentence, from), expectsSteps && draft.habitual)
  draft.steps.push(...steps)
  if (steps.length > 0) addSentence(draft, sentence, steps.length === 1 ? steps[0] : undefined)
  return steps.length > 0
}

/** `Oh, and before you tag it, update the changelog.` */
function takeInsertion(draft: ProcedureDraft, sentence: Sentence, withoutReason: WithoutReason): boolean {
  const afterthought = AFTERTHOUGHT.exec(sentence.phrase.norm)
  const said = withoutReason(sentence).cut(afterthought?.[0].length)
  const placed = PLACED.exec(said.norm)
  const anchor = placed?.[2] ? stepNamed(placed[2], draft.steps) : undefined
  const steps = anchor || afterthought ? stepsIn(said.cut(anchor && placed?.[0].length)) : []
  if (steps.length === 0) return false
  const at = anchor ? draft.steps.indexOf(anchor) + Number(placed?.[1] === 'after') : draft.steps.length
  draft.steps.splice(at, 0, ...steps)
  addSentence(draft, sentence, steps.length === 1 ? steps[0] : undefined)
  return true
}

/** `The diff step is the slow one` makes that step the antecedent of the pronouns that follow. */
function takeMention(draft: ProcedureDraft, sentence: Sentence): boolean {
  const subject = /^(?:the )?(?:(?:\S+ ){1,3}step\b|step \w+)/.exec(sentence.phrase.norm)?.[0]
  const step = subject && stepNamed(sentence.phrase.text.slice(0, subject.length), draft.steps)
  if (step) addSentence(draft, sentence, step)
  return Boolean(step)
}

/** Starts a draft at an announcement, or at a bare sequence that later words may mark as a routine. */
function startDraft(
  sentence: Sentence,
  previous: Sentence | undefined,
  withoutReason: WithoutReason,
): ProcedureDraft | undefined {
  const { phrase, heading, context } = sentence
  if (ONE_OFF.test(phrase.norm) || sentence.block.kind === 'heading' || sentence.block.kind === 'row') return undefined
  const announcement = announcementIn(phrase)
  const inSequence =
    IN_SEQUENCE.test(phrase.topLevel) || (context.register === 'file' ? announcement?.habitual : announcement)
  const stepsFollow =
    announcement && (phrase.norm.endsWith(':') || (announcement.habitual && PREAMBLE.test(announcement.rest.norm)))
  if (!inSequence && !stepsFollow) return undefined
  const asked = previous?.context === context && ASKS_TO_KEEP.test(previous.phrase.norm)
  const habitual = asked || (announcement?.habitual ?? false) || MARKS_ROUTINE.test(phrase.norm)
  const draft = newDraft(sentence, {
    name: announcement?.name ?? (heading && tidyName(heading.cut().text)),
    title: phrase,
    habitual,
  })
  const rest = announcement?.rest ?? phrase.without(LIST_OPENING)
  const hasSteps = !phrase.norm.endsWith(':') && takeSteps(draft, sentence, withoutReason, rest)
  if (!(hasSteps ? inSequence : stepsFollow)) return undefined
  if (!hasSteps) addSentence(draft, sentence)
  draft.closed = draft.steps.length > 1 && CLOSING.test(phrase.norm)
  return draft
}

function isProcedure({ steps, habitual, last, title, sentences }: ProcedureDraft): boolean {
  const listed = [...sentences.keys()].some(({ block }) => block.kind !== 'paragraph') && sentences.size > 1
  // Two steps in one sentence are a rule ("lint, then commit"), unless they were announced as a routine.
  const enough =
    steps.length > 2 ||
    (steps.length === 2 && (listed || (sentences.size > 1 && habitual) || (title && announcementIn(title)?.habitual)))
  return Boolean(enough) && steps.length <= MAX_STEPS && (habitual || last.context.register === 'file')
}

/** The finished procedure, with its lessons inside it. */
export function toProcedure(draft: ProcedureDraft): Procedure {
  const { name, warned, critical, title, lessons } = draft
  const steps = draft.steps.map(({ text }) => text)
  const text = procedureText(name, steps)
  const stated = steps.filter((step) => /\b(?:always|never)\b/i.test(step)).flatMap((step) => extractBindings(step))
  const vital = [critical, ...warned].flatMap((step) => step?.text ?? [])
  const bindings = unique([...stated, ...orderBindingsByStep(steps, vital).flat()])
  const phrases = [...draft.steps, ...draft.sentences.keys()].map(({ phrase }) => phrase)
  const confidence = name ? CONFIDENCE.named : CONFIDENCE.unnamed
  return {
    ...candidateFields({ id: procedureId(draft), text, confidence, bindings }, title ? [title, ...phrases] : phrases),
    kind: 'procedure',
    ...(name && { name }),
    steps,
    ...(critical && { criticalStep: critical.text }),
    lessons,
  }
}

/** The id leaves out the name and the critical step, which may be taught later. */
export function procedureId({ steps }: ProcedureDraft): string {
  return contentId('procedure', ...steps.map(({ text }) => text))
}
