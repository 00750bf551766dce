// Remembers where each rule came up in each session. A reviewer changes one rule at a time, and an agent adds to one
// session, so most of a backtest that is run again need not be played again.

import type { WrittenRule } from '../../events/bindings.js'
import { digest } from '../../events/digest.js'
import { mayOverrule } from '../../learners/enforcement/precedence.js'
import { indexRules, type Occasion, playSession } from './play.js'
import type { LoggedSession } from './sessions.js'

/** Each draft adds a rule, so past this many more than are in use, a session's results are dropped. */
const MAX_UNUSED = 100

/** By session, and then by a hash of all that a rule's occasions depend on. */
const played = new WeakMap<LoggedSession, { revision: number; occasions: Map<string, Occasion[]> }>()

/** Returns a function that gives the occasions of all the rules in a session. */
export function sessionPlayer(
  rules: readonly WrittenRule[],
  probes: boolean,
): (session: LoggedSession) => Promise<Occasion[]> {
  // The steps of a procedure are rules with one id.
  const groups = [...new Set(rules.map(({ id }) => id))].map((id) => {
    const own = rules.filter((rule) => rule.id === id)
    const needed = rules.filter((rule) => own.some((each) => each === rule || mayOverrule(rule, each)))
    return { id, needed, key: digest(id, needed, probes) }
  })
  return async (session) => {
    const known = played.get(session)
    const isUsable = known?.revision === session.revision && known.occasions.size <= groups.length + MAX_UNUSED
    const { occasions } = isUsable ? known : { occasions: new Map<string, Occasion[]>() }
    played.set(session, { revision: session.revision, occasions })
    const missing = groups.filter(({ key }) => !occasions.has(key))
    if (missing.length > 0) {
      const found = await playSession(
        session,
        indexRules([...new Set(missing.flatMap(({ needed }) => needed))]),
        probes,
      )
      for (const { id, key } of missing)
        occasions.set(
          key,
          found.filter(({ rule }) => rule === id),
        )
    }
    return groups.flatMap(({ key }) => occasions.get(key) ?? [])
  }
}
