// A rule may meet calls that never passed through its fold: its failure arrived late, or it belongs to a scope above.

import { loadMask } from '../../ledger/rebuild/mask.js'
import type { ScopeStore } from '../../store/transaction.js'
import { loadAnalysedCall } from './analyse.js'
import type { LearnerConfig } from './features.js'
import { applySuccess, callsToCompare, type RuleUpdate } from './learn.js'
import type { Rule } from './rules/rule.js'

/** The calls are sought among this many of the newest events. */
const SEARCHED_EVENTS = 5000

/** What a scope's calls, up to the event `until`, do to a rule whose latest failure came before them. */
export async function applyLaterCalls(
  data: ScopeStore,
  rule: Rule,
  until: number,
  config: LearnerConfig,
): Promise<RuleUpdate[]> {
  const later = callsToCompare(
    rule,
    await data.events.laterCalls({ seq: until + 1, at: rule.last.at }, SEARCHED_EVENTS),
  )
  if (later.length === 0) return []
  const mask = await loadMask(data)
  const updates: RuleUpdate[] = []
  for (const seq of later) {
    const stored = await data.events.get(seq)
    const event = stored && mask(stored)
    if (event?.type !== 'call' || event.barred === 'untrusted') continue
    const update = applySuccess(updates.at(-1)?.rule ?? rule, await loadAnalysedCall(data, event, config))
    if (update) updates.push(update)
  }
  return updates
}
