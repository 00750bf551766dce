import type { Testimony } from '../governance/journal.js'
import { isPinned } from '../governance/trust.js'
import { LOCAL_SOURCE } from '../ledger/events.js'
import type { Example } from './examples.js'

type Claim = Pick<Example, 'source' | 'intent'>

/** What a new example shows about those who taught its phrase before, and they about its own source. */
export function testimonyOf(newcomer: Claim, earlier: Claim[], claimId: (intent: string) => string): Testimony[] {
  const ownersIntents = new Set(earlier.filter(({ source }) => isPinned(source)).map(({ intent }) => intent))
  const others = earlier.filter(({ source }) => source !== newcomer.source && !isPinned(source))
  const onOthers = others.map(({ source, intent }) => ({
    source,
    by: newcomer.source,
    claim: claimId(intent),
    good: intent === newcomer.intent,
  }))
  const defiesOwner = !isPinned(newcomer.source) && ownersIntents.size > 0 && !ownersIntents.has(newcomer.intent)
  // Where the owner has spoken, one who says otherwise is no witness against the rest.
  return defiesOwner
    ? [{ source: newcomer.source, by: LOCAL_SOURCE, claim: claimId(newcomer.intent), good: false }]
    : onOthers
}
