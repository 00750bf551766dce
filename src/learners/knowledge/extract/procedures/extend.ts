import { PRONOUN } from '../grammar/signs.js'
import { pattern } from '../grammar/words.js'
import { MAX_STEPS } from '../limits.js'
import type { Sentence } from '../read.js'
import { announcementIn, KEEP, ONE_OFF } from './announcement.js'
import { type Draft, include, turnsSince, type WithoutReason } from './draft.js'
import { stressedIn } from './emphasis.js'
import { CLOSING, SEQUENCE, stepNamed, stepsIn } from './steps.js'

/** A remark on a procedure comes within this many of the user's turns; later, the talk has moved on. */
export const REMARK_TURNS = 2

const AFTERTHOUGHT =
  /^(?:oh,? )?(?:and )?(?:i (?:forgot|missed|left out)(?: (?:a|one) step| one| to say| to mention)?|one more step|there's one more step)[,:—. -]{1,3}/
const ABOUT_ROUTINE =
  /\b(?:memori[sz]e|remember) (?:this|that|these|it)(?! \w+ (?:is|are))\b(?: for| order|\W*$)|\b(?:always do|do) (?:it|this|that) (?:th(?:is|at) way|every time|from now on)|^always do (?:this|that)/
const PLACED = pattern`^(?:oh,? )?(?:and |also,? |but )?(?:right |just )?(before|after) ([^,]{1,80}), `

/** `The diff step matters most.` */
function takeStress(draft: Draft, sentence: Sentence): boolean {
  const stressed = stressedIn(sentence.phrase)
  if (!stressed) return false
  const step = PRONOUN.test(stressed.shape) ? draft.sentences.get(draft.last) : stepNamed(stressed.text, draft.steps)
  if (!step) return false
  draft.critical = step
  // Naming a sequence and then its vital step is teaching it, though no word says `always`.
  draft.habitual ||= draft.title !== undefined && announcementIn(draft.title) !== undefined
  include(draft, sentence, step)
  return true
}

/** `The diff step is the slow one`: a remark that puts one step in mind for the pronouns that follow. */
function takeMention(draft: Draft, sentence: Sentence): boolean {
  const subject = /^(?:the )?(?:(?:\S+ ){1,3}step\b|step \w+)/.exec(sentence.phrase.shape)?.[0]
  const step = subject && stepNamed(sentence.phrase.text.slice(0, subject.length), draft.steps)
  if (step) include(draft, sentence, step)
  return Boolean(step)
}

/** `Oh, and before you tag it, update the changelog.` */
function takeInsertion(draft: Draft, sentence: Sentence, withoutReason: WithoutReason): boolean {
  const afterthought = AFTERTHOUGHT.exec(sentence.phrase.shape)
  const said = withoutReason(sentence).cut(afterthought?.[0].length)
  const placed = PLACED.exec(said.shape)
  const anchor = placed?.[2] ? stepNamed(placed[2], draft.steps) : undefined
  const steps = anchor || afterthought ? stepsIn(said.cut(anchor && placed?.[0].length)) : []
  if (steps.length === 0) return false
  const at = anchor ? draft.steps.indexOf(anchor) + Number(placed?.[1] === 'after') : draft.steps.length
  draft.steps.splice(at, 0, ...steps)
  include(draft, sentence, steps.length === 1 ? steps[0] : undefined)
  return true
}

/** Steps in prose. A sentence with no `then` continues only a routine that is told one step a sentence. */
export function takeSteps(
  draft: Draft,
  sentence: Sentence,
  withoutReason: WithoutReason,
  from = sentence.phrase,
): boolean {
  const announcing = from !== sentence.phrase
  const awaited = draft.steps.length === 0 && (draft.habitual || announcing)
  const latest = draft.steps.at(-1)
  const stepPerSentence = latest && draft.sentences.get(draft.last) === latest && draft.last.phrase.holds(latest.phrase)
  const flowing = draft.habitual && stepPerSentence && sentence.block === draft.last.block && !KEEP.test(from.shape)
  if (draft.closed || !(awaited || flowing || SEQUENCE.test(from.shape))) return false
  const steps = stepsIn(withoutReason(sentence, from), awaited && draft.habitual)
  draft.steps.push(...steps)
  if (steps.length > 0) include(draft, sentence, steps.length === 1 ? steps[0] : undefined)
  return steps.length > 0
}

/** Adds a later sentence to a draft if it goes on with it, or remarks on one of its steps. */
export function extend(draft: Draft, sentence: Sentence, withoutReason: WithoutReason): boolean {
  const { phrase, heading } = sentence
  const since = turnsSince(draft, sentence)
  if (since > REMARK_TURNS || heading !== draft.last.heading || draft.steps.length > MAX_STEPS) return false
  if (takeStress(draft, sentence)) return true
  if (since > 1 || ONE_OFF.test(phrase.shape)) return false
  const stepped = takeSteps(draft, sentence, withoutReason) || takeInsertion(draft, sentence, withoutReason)
  const aboutOrder = CLOSING.test(phrase.shape) || ABOUT_ROUTINE.test(phrase.shape)
  if (!stepped && !aboutOrder) return takeMention(draft, sentence)
  if (!stepped) include(draft, sentence)
  draft.habitual ||= KEEP.test(phrase.shape)
  draft.closed ||= draft.steps.length > 1 && CLOSING.test(phrase.shape)
  return true
}
