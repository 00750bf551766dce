import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import { type EventHeader, eventId, LOCAL_SOURCE } from '../../events/events.js'
import type { FeedbackEvent } from '../../events/reflex-events.js'
import type { MemoryContext } from '../../ledger/context.js'
import { inSteps } from '../../ledger/steps.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import type { ScopeStore } from '../../store/transaction.js'
import { EXAMPLE_TOMBSTONES, type Example, exampleHash, findExamples } from './examples.js'
import { feedbackCounts } from './fold.js'
import { classifyUtterance, toClassifierInput } from './induction/classify.js'
import { type CueStats, intentCount, phraseKeyOf } from './induction/cues.js'
import { type AcceptedTeaching, acceptTeaching, type Teaching } from './intake.js'

/** The result of teaching one example. */
export interface Taught {
  admitted: boolean
  /** Why it was not admitted. Only the owner can teach a forgotten example again. */
  reason?: EventHeader['barred'] | 'forgotten'
  /** The example, for `why` and `forget`. A forgotten one is not stored, and has none. */
  id?: string
  /** The other intents that this very phrase was taught to mean. While there are any, it gets no answer. */
  conflicts?: string[]
}

/** A judgement of an answer: was `intent` what `text` meant? */
export interface Feedback {
  text: string
  intent: string
  good: boolean
  /** Who judges. By default, the memory's source. */
  source?: string
}

export interface Judged {
  /** Whether it counted. */
  admitted: boolean
  reason?: EventHeader['barred']
  /** The ids of the reflexes that it retired. */
  retired: string[]
}

export async function teach(context: MemoryContext, teaching: Teaching): Promise<Taught> {
  const accepted = acceptTeaching(teaching, context.source)
  return context.store.writeScope(context.locate().scope, (data) => teachOne(context, data, accepted))
}

async function teachOne(context: MemoryContext, data: ScopeStore, teaching: AcceptedTeaching): Promise<Taught> {
  const key = phraseKeyOf(teaching.text)
  if (teaching.source !== LOCAL_SOURCE) {
    const { forgotten } = await data.documents.get(EXAMPLE_TOMBSTONES, exampleHash(key, teaching.intent))
    if (forgotten) return { admitted: false, reason: 'forgotten' }
  }
  const earlier = await loadExamplesInForce(data, key)
  const { event } = await context.ledger.append(data, { type: 'example', at: new Date().toISOString(), ...teaching })
  const id = eventId(event)
  if (event.barred) return { admitted: false, reason: event.barred, id }

  const claim = digest(data.scope, exampleHash(key, teaching.intent))
  const agreeing = earlier.filter(({ intent }) => intent === teaching.intent)
  for (const source of new Set(agreeing.map((example) => example.source)))
    await context.ledger.applyTrustEvidence(data.tx, { source, by: teaching.source, claim })
  const conflicts = [...new Set(earlier.map(({ intent }) => intent))].filter((intent) => intent !== teaching.intent)
  return { admitted: true, id, ...(conflicts.length > 0 && { conflicts }) }
}

/** The examples of a phrase, except those that feedback has overruled. */
async function loadExamplesInForce({ reflexes }: ScopeStore, phraseKey: string): Promise<Example[]> {
  const examples = await reflexes.examples.ofPhrase<Example>(phraseKey)
  if (examples.length === 0) return []
  const stats = (await reflexes.cues.get<CueStats>([phraseKey])).get(phraseKey)
  return examples.filter(({ intent }) => intentCount(stats, intent) > 0)
}

/** Checks every example before it stores any. */
export async function teachAll(
  context: MemoryContext,
  teachings: readonly Teaching[],
  step = teachOne,
): Promise<Taught[]> {
  if (!Array.isArray(teachings)) throw new InputError('The examples must be an array.')
  const { scope } = context.locate()
  return inSteps(context.store, async (batch) => {
    const accepted: AcceptedTeaching[] = []
    for (const [at, teaching] of teachings.entries()) {
      try {
        accepted.push(acceptTeaching(teaching, context.source))
      } catch (error) {
        throw error instanceof InputError ? new InputError(`Example ${at + 1}: ${error.message}`) : error
      }
      await batch.pause()
    }
    return batch.write(accepted, async (tx, teaching) => step(context, await tx.scope(scope), teaching))
  })
}

/** Seeds are loaded at every start, so those that are known already are not stored again. */
export function bootstrap(context: MemoryContext, seeds: readonly Omit<Teaching, 'source'>[]): Promise<Taught[]> {
  return teachAll({ ...context, source: BOOTSTRAP_SOURCE }, seeds, async (_context, data, seed) => {
    const earlier = await data.reflexes.examples.ofPhrase<Example>(phraseKeyOf(seed.text))
    const known = earlier.find((example) =>
      (['source', 'intent', 'response', 'procedure'] as const).every(
        (field) => seed[field] === undefined || seed[field] === example[field],
      ),
    )
    return known ? { admitted: true, id: known.id } : teachOne(context, data, seed)
  })
}

export async function feedback(context: MemoryContext, judgement: Feedback): Promise<Judged> {
  if (typeof judgement?.good !== 'boolean')
    throw new InputError('Feedback must have text, intent, and good: true or false.')
  const { good } = judgement
  const { text, intent, source } = acceptTeaching(judgement, context.source)
  const request = toClassifierInput(text)
  return context.store.write(async (tx) => {
    const data = await tx.scope(context.locate().scope)
    const loadStats = (): Promise<Map<string, CueStats>> => data.reflexes.cues.get<CueStats>(request.keys)
    const before = await loadStats()
    const reflex = classifyUtterance(request, before)
    const supporting = good && reflex?.intent === intent ? await findExamples(data, reflex.cue, intent) : []
    const activeCues = [...before.values()].filter((stats) => stats.intent === intent).map(({ cue }) => cue)

    const header = { at: new Date().toISOString(), source }
    const { event } = await context.ledger.append<FeedbackEvent>(data, {
      type: 'feedback',
      ...header,
      text,
      intent,
      good,
    })
    if (!feedbackCounts(event)) return { admitted: false, reason: event.barred, retired: [] }
    const retired = [...(await loadStats()).values()].filter((stats) => activeCues.includes(stats.cue) && !stats.intent)

    // A teacher earns trust once for an answer, however many of its examples support it.
    const claim = digest(data.scope, exampleHash(request.phraseKey, intent))
    for (const teacher of new Set(supporting.map((example) => example.source))) {
      await context.ledger.applyTrustEvidence(tx, { source: teacher, by: source, claim })
    }
    return { admitted: true, retired: retired.flatMap(({ id }) => id ?? []) }
  })
}
