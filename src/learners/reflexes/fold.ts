import { digest } from '../../events/digest.js'
import type { LedgerEvent } from '../../events/events.js'
import type { ExampleEvent, FeedbackEvent } from '../../events/reflex-events.js'
import { isAdmitted } from '../../ledger/context.js'
import type { Fold } from '../../ledger/ledger.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { EXAMPLE_TOMBSTONES, type Example, storeExample } from './examples.js'
import {
  addCount,
  addFeedback,
  type CueStats,
  cueKeys,
  induce,
  MIN_SUPPORT,
  phraseCue,
  wordCues,
} from './induction/cues.js'
import { usageKeys } from './induction/usage.js'
import { parseUtterance } from './language/utterance.js'

/** 48 bits keep a million reflexes apart. */
const ID_CHARS = 12

export const foldReflexes: Fold = async (data, event) => {
  if (event.type === 'example') {
    if (isAdmitted(event) && !event.erased) await foldExample(data, event)
  } else if (event.type === 'feedback') {
    if (feedbackCounts(event) && !event.erased) await foldFeedback(data, event)
  } else if (event.type === 'forget-example') {
    for (const tombstone of event.tombstones)
      (await data.documents.edit(EXAMPLE_TOMBSTONES, tombstone)).forgotten = true
  }
}

/** A freeze stops learning, not retiring. */
export function feedbackCounts(event: LedgerEvent<FeedbackEvent>): boolean {
  return isAdmitted(event) || (event.barred === 'frozen' && !event.good)
}

async function foldExample(data: ScopeStore, event: LedgerEvent<ExampleEvent>): Promise<void> {
  const reading = parseUtterance(event.text)
  const phrase = phraseCue(reading)
  const earlier = await data.reflexes.examples.ofPhrase<Example>(phrase.key)
  await storeExample(data, phrase.key, event, earlier)

  // Repeating a phrase says nothing new about which of its words matter.
  const isRepeat = earlier.some(({ intent }) => intent === event.intent)
  const cues: { key: string; pattern?: string }[] = isRepeat
    ? [phrase]
    : [phrase, ...wordCues(reading), ...usageKeys(reading).map((key) => ({ key }))]
  const tallies = await data.reflexes.cues.get<CueStats>(cues.map(({ key }) => key))
  for (const cue of cues) {
    const tally = tallies.get(cue.key) ?? { cue: cue.key, counts: [] }
    addCount(tally, event.intent, cue === phrase && event.source === BOOTSTRAP_SOURCE ? MIN_SUPPORT : 1)
    compile(data, tally, cue.pattern)
  }
}

function compile(data: ScopeStore, tally: CueStats, pattern?: string): void {
  const was = tally.intent ?? tally.was
  tally.intent = induce(tally)
  tally.was = tally.intent === undefined ? was : undefined
  if (tally.intent !== undefined) {
    tally.id ??= `x${digest(data.scope, tally.cue).slice(0, ID_CHARS)}`
    tally.pattern ??= pattern
  }
  data.reflexes.cues.put(tally)
}

/** Every reflex that speaks for the answer is scored, or the next would repeat the mistake of the one that retired. */
async function foldFeedback(data: ScopeStore, event: LedgerEvent<FeedbackEvent>): Promise<void> {
  const { intent, good } = event
  const reading = parseUtterance(event.text)
  const tallies = await data.reflexes.cues.get<CueStats>(cueKeys(reading))
  for (const tally of tallies.values()) {
    if (tally.intent !== intent) continue
    addFeedback(tally, intent, good)
    compile(data, tally)
  }
  if (good) return

  const { key, pattern } = phraseCue(reading)
  const phrase = tallies.get(key) ?? { cue: key, counts: [] }
  phrase.denied = [...new Set(phrase.denied).add(intent)]
  // Dropping the wrong meaning settles a conflict, and so may compile the right one, which a freeze forbids.
  if (isAdmitted(event) || phrase.intent === intent) phrase.counts = phrase.counts.filter(([other]) => other !== intent)
  compile(data, phrase, pattern)
}
