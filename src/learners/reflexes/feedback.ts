import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import type { EventHeader } from '../../events/events.js'
import type { FeedbackEvent } from '../../events/reflex-events.js'
import type { MemoryContext } from '../../ledger/context.js'
import { decide, requestOf } from './decide.js'
import { claimOf, examplesWith } from './examples.js'
import { isHeeded } from './fold.js'
import { acceptTeaching } from './intake.js'
import { read } from './language/read.js'
import type { Tally } from './tally.js'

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
  const request = requestOf(read(text))
  return context.store.write(async (tx) => {
    const data = await tx.scope(context.locate().scope)
    const tallies = (): Promise<Map<string, Tally>> => data.reflexes.cues.get<Tally>(request.keys)
    const before = await tallies()
    const reflex = decide(request, before)
    const behind = good && reflex?.intent === intent ? await examplesWith(data, reflex.cue, intent) : []
    const speaking = [...before.values()].filter((tally) => tally.intent === intent).map(({ cue }) => cue)

    const at = new Date().toISOString()
    const event = await context.ledger.append<FeedbackEvent>(data, { type: 'feedback', at, source, text, intent, good })
    if (!isHeeded(event)) return { admitted: false, reason: event.barred, retired: [] }
    const retired = [...(await tallies()).values()].filter((tally) => speaking.includes(tally.cue) && !tally.intent)

    // One answer is one claim, however many of a source's examples stand behind it.
    const claim = digest(data.scope, claimOf(request.phraseKey, intent))
    for (const teacher of new Set(behind.map((example) => example.source))) {
      await context.ledger.applyTrustEvidence(tx, { source: teacher, by: source, claim })
    }
    return { admitted: true, retired: retired.flatMap(({ id }) => id ?? []) }
  })
}
