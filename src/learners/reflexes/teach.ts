import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import { type EventHeader, eventId, LOCAL_SOURCE } from '../../events/events.js'
import type { FeedbackEvent } from '../../events/reflex-events.js'
import type { MemoryContext } from '../../ledger/context.js'
import { inSteps } from '../../ledger/steps.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { EXAMPLE_TOMBSTONES, type Example, exampleHash, findExamples } from './examples.js'
import { feedbackCounts } from './fold.js'
import { classify, toClassifierInput } from './induction/classify.js'
import { type CueStats, intentCount, phraseCue } from './induction/cues.js'
import { type AcceptedTeaching, acceptTeaching, type Teaching } from './intake.js'
import { parseUtterance } from './language/utterance.js'

/** What became of an example. */
export interface Taught {
  admitted: boolean
  /** Why nothing was compiled from it. Only the owner can teach again what was forgotten. */
  reason?: EventHeader['barred'] | 'forgotten'
  /** The example, for `why` and `forget`. A forgotten one is not stored, and has none. */
  id?: string
  /** The other intents that this very phrase was taught to mean. While there are any, it gets no answer. */
  conflicts?: string[]
}

export async function teach(context: MemoryContext, teaching: Teaching): Promise<Taught> {
  const accepted = acceptTeaching(teaching, context.source)
  return context.store.write(async (tx) => teachOne(context, await tx.scope(context.locate().scope), accepted))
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
  return teachAll({ ...context, source: BOOTSTRAP_SOURCE }, seeds, async (_core, data, seed) => {
    const earlier = await data.reflexes.examples.ofPhrase<Example>(phraseCue(parseUtterance(seed.text)).key)
    const known = earlier.find((example) =>
      (['source', 'intent', 'response', 'procedure'] as const).every(
        (field) => seed[field] === undefined || seed[field] === example[field],
      ),
    )
    return known ? { admitted: true, id: known.id } : teachOne(context, data, seed)
  })
}

async function teachOne(context: MemoryContext, data: ScopeStore, teaching: AcceptedTeaching): Promise<Taught> {
  const { key } = phraseCue(parseUtterance(teaching.text))
  if (teaching.source !== LOCAL_SOURCE) {
    const { forgotten } = await data.documents.get(EXAMPLE_TOMBSTONES, exampleHash(key, teaching.intent))
    if (forgotten) return { admitted: false, reason: 'forgotten' }
  }
  const earlier = await standingExamples(data, key)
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

/** The examples of a phrase, but for those that feedback has overruled. */
async function standingExamples({ reflexes }: ScopeStore, phraseKey: string): Promise<Example[]> {
  const examples = await reflexes.examples.ofPhrase<Example>(phraseKey)
  if (examples.length === 0) return []
  const tally = (await reflexes.cues.get<CueStats>([phraseKey])).get(phraseKey)
  return examples.filter(({ intent }) => intentCount(tally, intent) > 0)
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

export async function feedback(context: MemoryContext, judgement: Feedback): Promise<Judged> {
  if (typeof judgement?.good !== 'boolean')
    throw new InputError('Feedback must have text, intent, and good: true or false.')
  const { good } = judgement
  const { text, intent, source } = acceptTeaching(judgement, context.source)
  const request = toClassifierInput(parseUtterance(text))
  return context.store.write(async (tx) => {
    const data = await tx.scope(context.locate().scope)
    const tallies = (): Promise<Map<string, CueStats>> => data.reflexes.cues.get<CueStats>(request.keys)
    const before = await tallies()
    const reflex = classify(request, before)
    const behind = good && reflex?.intent === intent ? await findExamples(data, reflex.cue, intent) : []
    const speaking = [...before.values()].filter((tally) => tally.intent === intent).map(({ cue }) => cue)

    const at = new Date().toISOString()
    const { event } = await context.ledger.append<FeedbackEvent>(data, {
      type: 'feedback',
      at,
      source,
      text,
      intent,
      good,
    })
    if (!feedbackCounts(event)) return { admitted: false, reason: event.barred, retired: [] }
    const retired = [...(await tallies()).values()].filter((tally) => speaking.includes(tally.cue) && !tally.intent)

    // One answer is one claim, however many of a source's examples stand behind it.
    const claim = digest(data.scope, exampleHash(request.phraseKey, intent))
    for (const teacher of new Set(behind.map((example) => example.source))) {
      await context.ledger.applyTrustEvidence(tx, { source: teacher, by: source, claim })
    }
    return { admitted: true, retired: retired.flatMap(({ id }) => id ?? []) }
  })
}
