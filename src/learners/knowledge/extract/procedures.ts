import { PRONOUN, pattern } from '../language/lexicon.js'
import { isQuestion } from '../language/mood.js'
import type { Sentence } from '../language/sentences.js'
import { MAX_STEPS } from '../limits.js'
import type { Binding, Lesson, Procedure } from '../types.js'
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
import { extractBindings, uniqueBindings } from './bindings.js'
import { candidateFields, contentId } from './candidate.js'
import { commandsIn } from './mentions.js'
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

/** A list nested deeper is detail. The limit also bounds how often one line is read. */
const MAX_LIST_INDENT = 4

const ASKS_TO_KEEP = /\b(?:memori[sz]e|remember) (?:this|these)\b/
const IN_SEQUENCE = /\bthen\b|\bfirst\b|→|->|: 1[.)] /
const LIST_OPENING = /^[^:]{0,40}\b(?:this|these|steps|order): /

function opened(sentence: Sentence, fields: Partial<ProcedureDraft>): ProcedureDraft {
  return { steps: [], sentences: new Map(), last: sentence, habitual: false, closed: false, ...fields }
}

/** The draft that a list belongs to: one that was announced or is being continued, or a new one under a heading. */
function draftForList(
  first: Sentence,
  items: readonly ListItem[],
  open: ProcedureDraft | undefined,
): ProcedureDraft | undefined {
  const { heading, intro, setting } = first
  const number = itemNumber(first)
  const title = first.block.kind === 'heading' ? first.parent : heading
  const labels = `${title?.shape ?? ''} ${intro?.shape ?? ''}`
  const near = open && turnsSince(open, first) <= 1 && (open.last.heading === heading || first.block.kind === 'heading')
  if (near && open.steps.length > 0 && number === open.steps.length + 1) return open
  if (!isActionList(items) || ONE_OFF.test(intro?.shape ?? title?.shape ?? '')) return undefined
  const ordered =
    number !== undefined || ORDERED_HEADING.test(labels) || items.some(({ step }) => SEQUENCE.test(step.phrase.shape))
  if (near && open.steps.length === 0 && (ordered || (open.habitual && setting.register !== 'file'))) return open
  if (!ordered || UNORDERED_HEADING.test(intro && ROUTINE_HEADING.test(intro.shape) ? '' : labels)) return undefined
  const habitual = ROUTINE_HEADING.test(title?.shape ?? '') || MARKS_ROUTINE.test(intro?.shape ?? '')
  return opened(first, { name: title && tidyName(title.cut().text), title: intro ?? title, habitual })
}

function addItems(draft: ProcedureDraft, items: readonly ListItem[]): void {
  for (const { step, sentences } of items) {
    draft.steps.push(step)
    for (const sentence of sentences) addSentence(draft, sentence, step)
    if (sentences.some(({ phrase }) => STRESSED_STEP.test(phrase.shape))) draft.critical ??= step
  }
}

/** A draft opened by an announcement, or by a bare sequence that later words may yet call a routine. */
function begin(
  sentence: Sentence,
  previous: Sentence | undefined,
  withoutReason: WithoutReason,
): ProcedureDraft | undefined {
  const { phrase, heading, setting } = sentence
  if (ONE_OFF.test(phrase.shape) || sentence.block.kind === 'heading' || sentence.block.kind === 'row') return undefined
  const announcement = announcementIn(phrase)
  const inSequence =
    IN_SEQUENCE.test(phrase.outline) || (setting.register === 'file' ? announcement?.habitual : announcement)
  const promises =
    announcement && (phrase.shape.endsWith(':') || (announcement.habitual && PREAMBLE.test(announcement.rest.shape)))
  if (!inSequence && !promises) return undefined
  const asked = previous?.setting === setting && ASKS_TO_KEEP.test(previous.phrase.shape)
  const habitual = asked || (announcement?.habitual ?? false) || MARKS_ROUTINE.test(phrase.shape)
  const draft = opened(sentence, {
    name: announcement?.name ?? (heading && tidyName(heading.cut().text)),
    title: phrase,
    habitual,
  })
  const rest = announcement?.rest ?? phrase.cut(LIST_OPENING.exec(phrase.shape)?.[0].length)
  const stepped = !phrase.shape.endsWith(':') && takeSteps(draft, sentence, withoutReason, rest)
  if (!(stepped ? inSequence : promises)) return undefined
  if (!stepped) addSentence(draft, sentence)
  draft.closed = draft.steps.length > 1 && CLOSING.test(phrase.shape)
  return draft
}

function isProcedure({ steps, habitual, last, title, sentences }: ProcedureDraft): boolean {
  const listed = [...sentences.keys()].some(({ block }) => block.kind !== 'paragraph') && sentences.size > 1
  // Two steps in one sentence are a rule ("lint, then commit"), unless they were announced as a routine.
  const enough =
    steps.length > 2 ||
    (steps.length === 2 && (listed || (sentences.size > 1 && habitual) || (title && announcementIn(title)?.habitual)))
  return Boolean(enough) && steps.length <= MAX_STEPS && (habitual || last.setting.register === 'file')
}

/** The procedures taught in a session. A list or sequence that nothing marks as a routine is one job, and is left out. */
export function findProcedures(sentences: readonly Sentence[], withoutReason: WithoutReason): ProcedureDraft[] {
  const drafts: ProcedureDraft[] = []
  const tried = new Set<Sentence['block'] | undefined>()
  for (let at = 0; at < sentences.length; at++) {
    const sentence = sentences[at] as Sentence
    const open = drafts.at(-1)
    const listed = sentence.block.kind === 'item' || itemNumber(sentence) !== undefined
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

/** A remark on a procedure comes within this many of the user's turns; later, the talk has moved on. */
export const REMARK_TURNS = 2

const AFTERTHOUGHT =
  /^(?:oh,? )?(?:and )?(?:i (?:forgot|missed|left out)(?: (?:a|one) step| one| to say| to mention)?|one more step|there's one more step)[,:—. -]{1,3}/
const ABOUT_ROUTINE =
  /\b(?:memori[sz]e|remember) (?:this|that|these|it)(?! \w+ (?:is|are))\b(?: for| order|\W*$)|\b(?:always do|do) (?:it|this|that) (?:th(?:is|at) way|every time|from now on)|^always do (?:this|that)/
const PLACED = pattern`^(?:oh,? )?(?:and |also,? |but )?(?:right |just )?(before|after) ([^,]{1,80}), `

/** `The diff step matters most.` */
function takeStress(draft: ProcedureDraft, sentence: Sentence): boolean {
  const stressed = stressedIn(sentence.phrase)
  if (!stressed) return false
  const step = PRONOUN.test(stressed.shape) ? draft.sentences.get(draft.last) : stepNamed(stressed.text, draft.steps)
  if (!step) return false
  draft.critical = step
  // Naming a sequence and then its vital step is teaching it, though no word says `always`.
  draft.habitual ||= draft.title !== undefined && announcementIn(draft.title) !== undefined
  addSentence(draft, sentence, step)
  return true
}

/** `The diff step is the slow one`: a remark that puts one step in mind for the pronouns that follow. */
function takeMention(draft: ProcedureDraft, sentence: Sentence): boolean {
  const subject = /^(?:the )?(?:(?:\S+ ){1,3}step\b|step \w+)/.exec(sentence.phrase.shape)?.[0]
  const step = subject && stepNamed(sentence.phrase.text.slice(0, subject.length), draft.steps)
  if (step) addSentence(draft, sentence, step)
  return Boolean(step)
}

/** `Oh, and before you tag it, update the changelog.` */
function takeInsertion(draft: ProcedureDraft, sentence: Sentence, withoutReason: WithoutReason): boolean {
  const afterthought = AFTERTHOUGHT.exec(sentence.phrase.shape)
  const said = withoutReason(sentence).cut(afterthought?.[0].length)
  const placed = PLACED.exec(said.shape)
  const anchor = placed?.[2] ? stepNamed(placed[2], draft.steps) : undefined
  const steps = anchor || afterthought ? stepsIn(said.cut(anchor && placed?.[0].length)) : []
  if (steps.length === 0) return false
  const at = anchor ? draft.steps.indexOf(anchor) + Number(placed?.[1] === 'after') : draft.steps.length
  draft.steps.splice(at, 0, ...steps)
  addSentence(draft, sentence, steps.length === 1 ? steps[0] : undefined)
  return true
}

/** Steps in prose. A sentence with no `then` continues only a routine that is told one step a sentence. */
export function takeSteps(
  draft: ProcedureDraft,
  sentence: Sentence,
  withoutReason: WithoutReason,
  from = sentence.phrase,
): boolean {
  const announcing = from !== sentence.phrase
  const awaited = draft.steps.length === 0 && (draft.habitual || announcing)
  const latest = draft.steps.at(-1)
  const stepPerSentence = latest && draft.sentences.get(draft.last) === latest && draft.last.phrase.holds(latest.phrase)
  const flowing =
    draft.habitual && stepPerSentence && sentence.block === draft.last.block && !MARKS_ROUTINE.test(from.shape)
  if (draft.closed || !(awaited || flowing || SEQUENCE.test(from.shape))) return false
  const steps = stepsIn(withoutReason(sentence, from), awaited && draft.habitual)
  draft.steps.push(...steps)
  if (steps.length > 0) addSentence(draft, sentence, steps.length === 1 ? steps[0] : undefined)
  return steps.length > 0
}

/** Adds a later sentence to a draft if it goes on with it, or remarks on one of its steps. */
export function extend(draft: ProcedureDraft, sentence: Sentence, withoutReason: WithoutReason): boolean {
  const { phrase, heading } = sentence
  const since = turnsSince(draft, sentence)
  if (since > REMARK_TURNS || heading !== draft.last.heading || draft.steps.length > MAX_STEPS) return false
  if (takeStress(draft, sentence)) return true
  if (since > 1 || ONE_OFF.test(phrase.shape)) return false
  const stepped = takeSteps(draft, sentence, withoutReason) || takeInsertion(draft, sentence, withoutReason)
  const aboutOrder = CLOSING.test(phrase.shape) || ABOUT_ROUTINE.test(phrase.shape)
  if (!stepped && !aboutOrder) return takeMention(draft, sentence)
  if (!stepped) addSentence(draft, sentence)
  draft.habitual ||= MARKS_ROUTINE.test(phrase.shape)
  draft.closed ||= draft.steps.length > 1 && CLOSING.test(phrase.shape)
  return true
}

/** In hundredths. A name shows that the user thinks of the steps as one thing. */
const CONFIDENCE = { named: 85, unnamed: 65 }

/** Commands that send work out, and so are not run outside their procedure. */
const SHIPS = /\b(?:publish|deploy|release|upload|apply)\b/

/** The id leaves out the name and the critical step, which may be taught later. */
export function procedureId({ steps }: ProcedureDraft): string {
  return contentId('procedure', ...steps.map(({ text }) => text))
}

/** Most of a procedure's commands are also run on their own, so only its critical step guards its last word. */
function guard({ steps, critical }: ProcedureDraft): Binding[] {
  if (!critical) return []
  const [first, ...others] = commandsIn(critical.text)
  const later = steps.slice(steps.indexOf(critical) + 1).flatMap(({ text }) => commandsIn(text))
  const before = later.find((command) => SHIPS.test(command))
  return first && before && others.length === 0 && first !== before ? [{ type: 'order', first, before }] : []
}

/** The finished procedure, with its lessons inside it. */
export function toProcedure(draft: ProcedureDraft, lessons: Lesson[]): Procedure {
  const { name, critical, title } = draft
  const steps = draft.steps.map(({ text }) => text)
  const text = [...(name ? [`${name}:`] : []), ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n')
  const stated = steps.filter((step) => /\b(?:always|never)\b/i.test(step)).flatMap((step) => extractBindings(step))
  const quotes = [
    ...(title ? [title] : []),
    ...draft.steps.map(({ phrase }) => phrase),
    ...[...draft.sentences.keys()].map(({ phrase }) => phrase),
  ]
  const confidence = name ? CONFIDENCE.named : CONFIDENCE.unnamed
  return {
    ...candidateFields(
      { id: procedureId(draft), text, confidence, bindings: uniqueBindings([...stated, ...guard(draft)]) },
      quotes,
    ),
    kind: 'procedure',
    ...(name && { name }),
    steps,
    ...(critical && { criticalStep: critical.text }),
    lessons,
  }
}
