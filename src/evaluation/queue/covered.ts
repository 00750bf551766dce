// Whether a candidate would hold just what another rule does, so that promoting it would change nothing. Pure.

import { meaningOf } from '../../calls/bindings/keys.js'
import type { Binding } from '../../events/bindings.js'

interface Bound {
  id: string
  bindings?: readonly Binding[]
}

/** Returns a test of whether one of some rules has an item's id, or holds the same calls. */
export function coveredBy(rules: readonly Bound[]): (item: Bound) => boolean {
  const ids = new Set(rules.map(({ id }) => id))
  const held = new Set(rules.flatMap((rule) => heldCallsKey(rule) ?? []))
  return (item) => ids.has(item.id) || held.has(heldCallsKey(item) ?? '')
}

/** The same for rules that hold the same calls. A reminder has none, since its words are all that it has to give. */
export function heldCallsKey({ bindings = [] }: Bound): string | undefined {
  return bindings.some((binding) => !('remind' in binding)) ? meaningOf(bindings) : undefined
}
