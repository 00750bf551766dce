import type { Core } from '../governance/learner.js'
import { LOCAL_SOURCE } from '../ledger/events.js'
import type { ExampleEvent, FeedbackEvent } from '../ledger/reflex-events.js'
import type { Access } from '../store/access.js'
import type { ScopeData } from '../store/scope-data.js'
import { cueKeys, phraseCue } from './cues.js'
import { claimOf } from './examples.js'
import { exampleEvent, type Named, viewOf } from './explain.js'
import { read } from './language/read.js'

/**
 * Erases the examples behind a reflex, or one example with its repeats, and the feedback that quotes them. Those that
 * are barred or rolled back go too, since they could return. The caller rebuilds the scope.
 */
export async function forgetReflex(core: Core, _access: Access, data: ScopeData, id: string): Promise<boolean> {
  const target = await targetOf(data, id)
  if (!target) return false
  const tombstones = new Set<string>()
  for await (const page of data.events.pages()) {
    for (const event of page) {
      if ((event.type !== 'example' && event.type !== 'feedback') || event.intent !== target.intent) continue
      const reading = read(event.text)
      if (!cueKeys(reading).includes(target.cue)) continue
      tombstones.add(claimOf(phraseCue(reading).key, event.intent))
      await data.events.rewrite(event.seq, erased(event))
    }
  }
  const at = new Date().toISOString()
  await core.journal.append(data, { type: 'forget-example', at, source: LOCAL_SOURCE, tombstones: [...tombstones] })
  return true
}

async function targetOf(data: ScopeData, id: string): Promise<{ cue: string; intent: string } | undefined> {
  const example = await exampleEvent(data, id)
  if (example) return { cue: phraseCue(read(example.text)).key, intent: example.intent }
  const tally = await data.reflexes.cues.withId<Named>(id)
  return tally && { cue: tally.cue, intent: viewOf(tally, data.scope).intent }
}

function erased(event: ExampleEvent | FeedbackEvent): ExampleEvent | FeedbackEvent {
  const blank = { text: '', intent: '', erased: true } as const
  return event.type === 'example' ? { type: 'example', ...blank } : { type: 'feedback', good: event.good, ...blank }
}
