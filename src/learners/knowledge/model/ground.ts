import type { Evidence, Fact, Knowledge, KnowledgeBase, Lesson, Procedure } from '../../../events/knowledge-items.js'
import { redact } from '../../../events/redaction/redact.js'
import { extractBindings } from '../extract/bindings.js'
import { contentId, mergeDuplicates } from '../extract/candidate.js'
import { contentStems, sharedStems } from '../language/lexicon.js'
import { MAX_SENTENCE_CHARS, MAX_STEPS } from '../limits.js'
import type { ReplyItem } from './parse.js'
import type { Found, Scene } from './window.js'

/** A faithful rewording reuses at least this share of its topic words. */
const MIN_SUPPORT = 0.5

type Grounded<Item extends Knowledge> = Omit<Item, 'status' | 'confidence' | 'extractor'>

/**
 * Turns proposals into candidates. Consequences, triggers, steps and quotes are cut from the transcript, never taken
 * from the reply, and a proposal whose words the user did not say is dropped and counted as `unquoted`.
 */
export function ground(
  proposals: readonly ReplyItem[],
  scene: Scene,
  extractor: string,
): { candidates: Knowledge[]; unquoted: number } {
  const items = proposals.flatMap((proposal): Knowledge[] => {
    const item = itemOf(proposal, scene)
    return item ? [{ ...item, status: 'candidate', confidence: proposal.confidence, extractor }] : []
  })
  const candidates = mergeDuplicates(items)
  const procedures = candidates.filter((item) => item.kind === 'procedure')
  for (const item of candidates) if (item.kind === 'lesson') attach(item, procedures)
  // A procedure from earlier turns is news only as the home of a new warning.
  const isNews = (item: Knowledge): boolean =>
    item.kind !== 'procedure' || item.lessons.length > 0 || item.evidence.some(({ turn }) => turn === scene.turn)
  return { candidates: candidates.filter(isNews), unquoted: proposals.length - items.length }
}

function itemOf(
  proposal: ReplyItem,
  scene: Scene,
): Grounded<Lesson> | Grounded<Procedure> | Grounded<Fact> | undefined {
  if (proposal.type === 'procedure') return procedureOf(proposal, scene)
  const found = scene.find(proposal.type === 'lesson' ? proposal.consequence : proposal.quote)
  if (found?.evidence.turn !== scene.turn) return undefined
  if (proposal.type === 'lesson') return lessonOf(proposal, found, scene)
  const text = supported(proposal.content, found.evidence.quote) ?? oneLine(found.evidence.quote)
  return { kind: 'fact', type: proposal.type, id: contentId('fact', text), text, ...restingOn([found]) }
}

function lessonOf(proposal: ReplyItem & { type: 'lesson' }, reason: Found, scene: Scene): Grounded<Lesson> {
  const cause = scene.find(proposal.trigger)
  const support = restingOn(cause ? [cause, reason] : [reason])
  const said = oneLine(support.evidence.map(({ quote }) => quote).join(' '))
  const step = supported(proposal.content, scene.text)
  const trigger = oneLine(cause?.words ?? reason.evidence.quote)
  return {
    kind: 'lesson',
    id: contentId('lesson', step ?? trigger, reason.words),
    text: step && !said.toLowerCase().includes(step.toLowerCase()) ? `${said} (${step})` : said,
    trigger,
    consequence: reason.words,
    ...(step && { step }),
    ...support,
  }
}

/** Whole or not at all: a procedure with a step missing is worse than none. */
function procedureOf(proposal: ReplyItem & { type: 'procedure' }, scene: Scene): Grounded<Procedure> | undefined {
  const found = proposal.steps.slice(0, MAX_STEPS).flatMap((step) => scene.find(step) ?? [])
  if (found.length < proposal.steps.length) return undefined
  const steps = found.map(({ words }) => oneLine(words))
  const name = supported(proposal.content, scene.text)
  const criticalStep = closest(steps, proposal.critical)
  return {
    kind: 'procedure',
    id: contentId('procedure', ...steps),
    text: [...(name ? [`${name}:`] : []), ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n'),
    ...(name && { name }),
    steps,
    ...(criticalStep && { criticalStep }),
    lessons: [],
    evidence: restingOn(found).evidence,
  }
}

/** Puts a lesson beside the step that it warns about. */
function attach(lesson: Lesson, procedures: readonly Procedure[]): void {
  for (const procedure of procedures) {
    const step = closest(procedure.steps, lesson.step ?? '')
    if (!step) continue
    Object.assign(lesson, { step, procedure: procedure.id })
    procedure.lessons.push(lesson)
    return
  }
}

/** The one step that shares the most words with a text. */
function closest(steps: readonly string[], text: string): string | undefined {
  const shared = steps.map((step) => sharedStems(step, text))
  const most = Math.max(...shared)
  return most > 0 && shared.indexOf(most) === shared.lastIndexOf(most) ? steps[shared.indexOf(most)] : undefined
}

/** Evidence in the order said, and bindings from it: what is held at a call never rests on a model's wording. */
function restingOn(found: readonly Found[]): Pick<KnowledgeBase, 'evidence' | 'bindings'> {
  const all = found
    .map(({ evidence }) => evidence)
    .sort((a, b) => (a.turn ?? 0) - (b.turn ?? 0) || (a.start ?? 0) - (b.start ?? 0))
  const covers = (outer: Evidence, inner: Evidence): boolean =>
    outer.turn === inner.turn && outer.quote.includes(inner.quote)
  const evidence = all.filter(
    (one, at) => !all.some((other, index) => covers(other, one) && (index < at || !covers(one, other))),
  )
  const bindings = extractBindings(evidence.map(({ quote }) => quote).join(' '))
  return { evidence, ...(bindings.length > 0 && { bindings }) }
}

/** The model's own wording, unless it has nothing to do with what was said, as when it parrots the prompt. */
function supported(content: string, said: string): string | undefined {
  const isRelated =
    content.length <= MAX_SENTENCE_CHARS && sharedStems(content, said) >= MIN_SUPPORT * contentStems(content).size
  return isRelated && contentStems(content).size > 0 ? redact(content) : undefined
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ')
}
