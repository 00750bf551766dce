import { LOCAL_SOURCE } from '../../events/events.js'
import type { TrustEvidence } from '../../ledger/ledger.js'
import type { Observation, Rule } from './rules/rule.js'

/**
 * The sources whose latest outcomes a new one confirms. Call it before the outcome is added.
 * An opposite outcome is no evidence against them, since the world may have changed.
 */
export function testify(rule: Rule, { what, source: by = LOCAL_SOURCE, predicted }: Observation): TrustEvidence[] {
  if (what === 'worked' && !predicted) return []
  const agreeing = rule.history.slice(rule.history.findLastIndex((each) => each.what !== what) + 1)
  const sources = new Set(agreeing.flatMap(({ source }) => source ?? []))
  return [...sources].map((source) => ({ source, by, claim: `${rule.id} ${what}` }))
}
