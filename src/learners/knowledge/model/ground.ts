import type { Evidence, Knowledge, KnowledgeBase, Lesson, Procedure } from '../../../events/knowledge-items.js'
import { redact } from '../../../events/redaction/redact.js'
import { contentId, mergeDuplicates } from '../extract/candidate.js'
import { extractBindings } from '../grammar/rules.js'
import { contentStems, sharedStems } from '../language/lexicon.js'
import { MAX_SENTENCE_CHARS, MAX_STEPS } from '../limits.js'
import { orderBindingsByStep } from '../procedures/order.js'
import { oneLine, procedureText } from '../render.js'
import type { ReplyItem } from './parse.js'
import type { QuoteMatch, TurnWindow } from './window.js'

/** A faithful rewording reuses at least this share of its content words. */
const MIN_SUPPORT = 0.5

type Grounded<Item> = Item extends Knowledge ? Omit<Item, 'status' | 'confidence' | 'extractor'> : never

/**
 * Turns proposals into candidates. Consequences, triggers, steps and quotes are cut from the transcript, never taken
 * from the reply, and a proposal whose words the user did not say is dropped and counted as `unquoted`.
 */
export function ground(
  proposals: readonly ReplyItem[],
  window: TurnWindow,
  extractor: string,
): { candidates: Knowledge[]; unquoted: number } {
  const items = proposals.flatMap((proposal): Knowledge[] => {
    const item = groundItem(proposal, window)
    return item ? [{ ...item, status: 'candidate', confidence: proposal.confidence, extractor }] : []
  })
  const candidates = mergeDuplicates(items)
  const procedures = candidates.filter((item) => item.kind === 'procedure')
  for (const item of candidates) if (item.kind === 'lesson') attachToStep(item, procedures)
  // A procedure from earlier turns is proposed again only to carry a new lesson.
  const isNew = (item: Knowledge): boolean =>
    item.kind !== 'procedure' || item.lessons.length > 0 || item.evidence.some(({ turn }) => turn === window.turn)
  return { candidates: candidates.filter(isNew), unquoted: proposals.length - items.length }
}

function groundItem(proposal: ReplyItem, window: TurnWindow): Grounded<Knowledge> | undefined {
  if (proposal.type === 'procedure') return groundProcedure(proposal, window)
  const found = window.find(proposal.type === 'lesson' ? proposal.consequence : proposal.quote)
  if (found?.evidence.turn !== window.turn) return undefined
  if (proposal.type === 'lesson') return groundLesson(proposal, found, window)
  const text = ifSupported(proposal.content, found.evidence.quote) ?? oneLine(found.evidence.quote)
  return { kind: 'fact', type: proposal.type, id: contentId('fact', text), text, ...evidenceAndBindings([found]) }
}

function groundLesson(
  proposal: ReplyItem & { type: 'lesson' },
  reason: QuoteMatch,
  window: TurnWindow,
): Grounded<Lesson> {
  const cause = window.find(proposal.trigger)
  const support = evidenceAndBindings(cause ? [cause, reason] : [reason])
  const said = oneLine(support.evidence.map(({ quote }) => quote).join(' '))
  const step = ifSupported(proposal.content, window.text)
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

/** Every step must be found, because a procedure with a step missing is worse than none. */
function groundProcedure(
  proposal: ReplyItem & { type: 'procedure' },
  window: TurnWindow,
): Grounded<Procedure> | undefined {
  const found = proposal.steps.slice(0, MAX_STEPS).flatMap((step) => window.find(step) ?? [])
  if (found.length < proposal.steps.length) return undefined
  const steps = found.map(({ words }) => oneLine(words))
  const name = ifSupported(proposal.content, window.text)
  const criticalStep = closestStep(steps, proposal.critical)
  const bindings = orderBindingsByStep(steps, criticalStep ? [criticalStep] : []).flat()
  return {
    kind: 'procedure',
    id: contentId('procedure', ...steps),
    text: procedureText(name, steps),
    ...(name && { name }),
    steps,
    ...(criticalStep && { criticalStep }),
    ...(bindings.length > 0 && { bindings }),
    lessons: [],
    evidence: evidenceAndBindings(found).evidence,
  }
}

function attachToStep(lesson: Lesson, procedures: readonly Procedure[]): void {
  for (const procedure of procedures) {
    const step = closestStep(procedure.steps, lesson.step ?? '')
    if (!step) continue
    Object.assign(lesson, { step, procedure: procedure.id })
    procedure.lessons.push(lesson)
    return
  }
}

/** The one step that shares the most words with a text. */
function closestStep(steps: readonly string[], text: string): string | undefined {
  const shared = steps.map((step) => sharedStems(step, text))
  const most = Math.max(...shared)
  return most > 0 && shared.indexOf(most) === shared.lastIndexOf(most) ? steps[shared.indexOf(most)] : undefined
}

/** Evidence in the order said. Bindings come from the quotes, so that a hold never depends on a model's wording. */
function evidenceAndBindings(found: readonly QuoteMatch[]): Pick<KnowledgeBase, 'evidence' | 'bindings'> {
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

/** The model's own wording, unless it shares too few words with what was said, as when it copies the prompt. */
function ifSupported(content: string, said: string): string | undefined {
  const stems = content.length <= MAX_SENTENCE_CHARS ? contentStems(content).size : 0
  return stems > 0 && sharedStems(content, said) >= MIN_SUPPORT * stems ? redact(content) : undefined
}
