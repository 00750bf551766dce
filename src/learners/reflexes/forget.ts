import { digest } from '../../events/digest.js'
import { type LedgerEvent, LOCAL_SOURCE } from '../../events/events.js'
import type { ExampleEvent, FeedbackEvent } from '../../events/reflex-events.js'
import { type Eraser, type Erasure, pendingTargets } from '../../ledger/rebuild/request.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { claimOf, TOMBSTONES } from './examples.js'
import { countOf, cueKeys, phraseCue, type Tally } from './induction/cues.js'
import { read } from './language/utterance.js'

/** What a reflex or an example says: that a cue means an intent. */
export interface Meaning {
  cue: string
  intent: string
}

/**
 * Erases the examples behind a reflex, or one example with its repeats, and the feedback that quotes them. Those that
 * are barred or rolled back go too, since they could return. Its target holds hashes of the cue and the intent.
 */
export const REFLEX_ERASER: Eraser<Meaning> = {
  name: 'reflex',
  async erase(event, { data, append, target }) {
    if (!hasTarget(event, target)) return
    await data.events.rewrite(event.seq, erased(event))
    const tombstone = claimOf(phraseCue(read(event.text)).key, event.intent)
    if ((await data.documents.get(TOMBSTONES, tombstone)).forgotten) return
    const at = new Date().toISOString()
    await append({ type: 'forget-example', at, source: LOCAL_SOURCE, tombstones: [tombstone] })
  },
}

/** Whether an event is one that the eraser takes for this target. */
export function hasTarget(event: LedgerEvent, target: Meaning): event is LedgerEvent<ExampleEvent | FeedbackEvent> {
  if ((event.type !== 'example' && event.type !== 'feedback') || digest(event.intent) !== target.intent) return false
  return cueKeys(read(event.text)).some((cue) => digest(cue) === target.cue)
}

/** Whether a scope has been taught the same. */
export async function hasMeaning(data: ScopeStore, { cue, intent }: Meaning): Promise<boolean> {
  return countOf((await data.reflexes.cues.get<Tally>([cue])).get(cue), intent) > 0
}

export function erasureOfMeaning({ cue, intent }: Meaning): Erasure<Meaning> {
  return { eraser: REFLEX_ERASER, target: { cue: digest(cue), intent: digest(intent) } }
}

/** Any reflex of an intent may rest on the examples being erased, so none is used or shown until that is done. */
export async function hiddenIntents(data: ScopeStore): Promise<(intent: string) => boolean> {
  const targets = await pendingTargets(data, REFLEX_ERASER)
  return (intent) => targets.some((target) => target.intent === digest(intent))
}

function erased(event: ExampleEvent | FeedbackEvent): ExampleEvent | FeedbackEvent {
  const blank = { text: '', intent: '', erased: true } as const
  return event.type === 'example' ? { type: 'example', ...blank } : { type: 'feedback', good: event.good, ...blank }
}
