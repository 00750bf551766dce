import { digest } from '../../events/digest.js'
import { type LedgerEvent, LOCAL_SOURCE } from '../../events/events.js'
import type { ExampleEvent, FeedbackEvent } from '../../events/reflex-events.js'
import { type Eraser, type Erasure, pendingTargets } from '../../ledger/rebuild/request.js'
import type { ScopeStore } from '../../store/transaction.js'
import { EXAMPLE_TOMBSTONES, exampleHash } from './examples.js'
import { type CueStats, cueKeys, intentCount, phraseKeyOf } from './induction/cues.js'

/** What a reflex or an example asserts: that a cue means an intent. */
export interface Association {
  cue: string
  intent: string
}

/**
 * Erases the examples behind a reflex, or one example with its repeats, and the feedback that quotes them. Those that
 * are barred or rolled back go too, since they could return. Its target holds hashes of the cue and the intent.
 */
export const REFLEX_ERASER: Eraser<Association> = {
  name: 'reflex',
  async erase(event, { data, append, target }) {
    if (!matchesAssociation(event, target)) return
    await data.events.rewrite(event.seq, erased(event))
    const tombstone = exampleHash(phraseKeyOf(event.text), event.intent)
    if ((await data.documents.get(EXAMPLE_TOMBSTONES, tombstone)).forgotten) return
    const at = new Date().toISOString()
    await append({ type: 'forget-example', at, source: LOCAL_SOURCE, tombstones: [tombstone] })
  },
}

/** Whether an event is an example or feedback for the target, whose cue and intent are hashes. */
export function matchesAssociation(
  event: LedgerEvent,
  target: Association,
): event is LedgerEvent<ExampleEvent | FeedbackEvent> {
  if ((event.type !== 'example' && event.type !== 'feedback') || digest(event.intent) !== target.intent) return false
  return cueKeys(event.text).some((cue) => digest(cue) === target.cue)
}

/** Whether a scope has an example with this cue and intent. */
export async function hasAssociation(data: ScopeStore, { cue, intent }: Association): Promise<boolean> {
  return intentCount((await data.reflexes.cues.get<CueStats>([cue])).get(cue), intent) > 0
}

export function associationErasure({ cue, intent }: Association): Erasure<Association> {
  return { eraser: REFLEX_ERASER, target: { cue: digest(cue), intent: digest(intent) } }
}

/** While examples are being erased, no reflex of their intent is used or shown, since any may depend on them. */
export async function loadHiddenIntents(data: ScopeStore): Promise<(intent: string) => boolean> {
  const targets = await pendingTargets(data, REFLEX_ERASER)
  return (intent) => targets.some((target) => target.intent === digest(intent))
}

function erased(event: ExampleEvent | FeedbackEvent): ExampleEvent | FeedbackEvent {
  const blank = { text: '', intent: '', erased: true } as const
  return event.type === 'example' ? { type: 'example', ...blank } : { type: 'feedback', good: event.good, ...blank }
}
