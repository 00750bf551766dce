import { digest } from '../../events/digest.js'
import type { LedgerEvent } from '../../events/events.js'
import type { ExampleEvent, FeedbackEvent } from '../../events/reflex-events.js'
import { isAdmitted } from '../../ledger/context.js'
import type { Fold } from '../../ledger/ledger.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import type { ScopeStore } from '../../store/transaction.js'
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

/** 48 bits make a collision unlikely among a million reflexes. */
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

async function foldExample(data: ScopeStore, event: LedgerEvent<ExampleEvent>): Promise<void> {
  const utterance = parseUtterance(event.text)
  const phrase = phraseCue(utterance)
  const earlier = await data.reflexes.examples.ofPhrase<Example>(phrase.key)
  await storeExample(data, phrase.key, event, earlier)

  // Repeating a phrase says nothing new about which of its words matter.
  const isRepeat = earlier.some(({ intent }) => intent === event.intent)
  const cues: { key: string; pattern?: string }[] = isRepeat
    ? [phrase]
    : [phrase, ...wordCues(utterance), ...usageKeys(utterance).map((key) => ({ key }))]
  const statsByCue = await data.reflexes.cues.get<CueStats>(cues.map(({ key }) => key))
  for (const cue of cues) {
    const stats = statsByCue.get(cue.key) ?? { cue: cue.key, counts: [] }
    addCount(stats, event.intent, cue === phrase && event.source === BOOTSTRAP_SOURCE ? MIN_SUPPORT : 1)
    saveWithInduction(data, stats, cue.pattern)
  }
}

function saveWithInduction(data: ScopeStore, stats: CueStats, pattern?: string): void {
  const was = stats.intent ?? stats.was
  stats.intent = induce(stats)
  stats.was = stats.intent === undefined ? was : undefined
  if (stats.intent !== undefined) {
    stats.id ??= `x${digest(data.scope, stats.cue).slice(0, ID_CHARS)}`
    stats.pattern ??= pattern
  }
  data.reflexes.cues.put(stats)
}

/** Scores every matching reflex of the intent. Otherwise the next one would repeat the mistake of one that retired. */
async function foldFeedback(data: ScopeStore, event: LedgerEvent<FeedbackEvent>): Promise<void> {
  const { intent, good } = event
  const statsByCue = await data.reflexes.cues.get<CueStats>(cueKeys(event.text))
  for (const stats of statsByCue.values()) {
    if (stats.intent !== intent) continue
    addFeedback(stats, intent, good)
    saveWithInduction(data, stats)
  }
  if (good) return

  const { key, pattern } = phraseCue(parseUtterance(event.text))
  const phrase = statsByCue.get(key) ?? { cue: key, counts: [] }
  phrase.denied = [...new Set(phrase.denied).add(intent)]
  // Dropping the wrong intent settles a conflict, which may activate a reflex for the right one. A freeze forbids that.
  if (isAdmitted(event) || phrase.intent === intent) phrase.counts = phrase.counts.filter(([other]) => other !== intent)
  saveWithInduction(data, phrase, pattern)
}

/** Negative feedback counts even during a freeze, which stops learning but not the retiring of reflexes. */
export function feedbackCounts(event: LedgerEvent<FeedbackEvent>): boolean {
  return isAdmitted(event) || (event.barred === 'frozen' && !event.good)
}
