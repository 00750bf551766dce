import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import { type EventHeader, eventId, LOCAL_SOURCE } from '../../events/events.js'
import type { MemoryContext } from '../../ledger/context.js'
import { inSteps } from '../../ledger/steps.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { phraseCue } from './cues.js'
import { claimOf, type Example, TOMBSTONES } from './examples.js'
import { type AcceptedTeaching, acceptTeaching, type Teaching } from './intake.js'
import { read } from './language/read.js'
import { countOf, type Tally } from './tally.js'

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
    const earlier = await data.reflexes.examples.ofPhrase<Example>(phraseCue(read(seed.text)).key)
    const known = earlier.find((example) =>
      (['source', 'intent', 'response', 'procedure'] as const).every(
        (field) => seed[field] === undefined || seed[field] === example[field],
      ),
    )
    return known ? { admitted: true, id: known.id } : teachOne(context, data, seed)
  })
}

async function teachOne(context: MemoryContext, data: ScopeStore, teaching: AcceptedTeaching): Promise<Taught> {
  const { key } = phraseCue(read(teaching.text))
  if (teaching.source !== LOCAL_SOURCE) {
    const { forgotten } = await data.documents.get(TOMBSTONES, claimOf(key, teaching.intent))
    if (forgotten) return { admitted: false, reason: 'forgotten' }
  }
  const earlier = await standingExamples(data, key)
  const event = await context.ledger.append(data, { type: 'example', at: new Date().toISOString(), ...teaching })
  const id = eventId(event)
  if (event.barred) return { admitted: false, reason: event.barred, id }

  const claim = digest(data.scope, claimOf(key, teaching.intent))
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
  const tally = (await reflexes.cues.get<Tally>([phraseKey])).get(phraseKey)
  return examples.filter(({ intent }) => countOf(tally, intent) > 0)
}
