// Remembers where each rule came up in each session. A reviewer changes one rule at a time, and an agent adds to one
// session, so most of a backtest that is run again need not be played again.

import { FINISH_KEY } from '../../calls/bindings/keys.js'
import type { WrittenRule } from '../../events/bindings.js'
import { digest } from '../../events/digest.js'
import { overrulersAmong } from '../../learners/enforcement/precedence.js'
import { indexRules, type Occasion, playSession } from './play.js'
import type { LoggedSession } from './sessions.js'

/** The rules that have one id, as the steps of a procedure do. */
interface Group {
  id: string
  /** With those that may overrule them, these are all that their occasions depend on. */
  rules: WrittenRule[]
  hash: string
}

/** Each draft adds a rule, so past this many more than are in use, a session's results are dropped. */
const MAX_UNUSED = 100

/** By session, and then by the `hash` of a group. */
const played = new WeakMap<LoggedSession, { revision: number; occasions: Map<string, Occasion[]> }>()

/** Returns a function that gives the occasions of all the rules in a session. */
export function sessionPlayer(
  rules: readonly WrittenRule[],
  probes: boolean,
): (session: LoggedSession) => Promise<Occasion[]> {
  const [rulesWith, overrulersOf] = [indexRules(rules), overrulersAmong(rules)]
  const hashes = new Map([...new Set(rules.map(overrulersOf))].map((list) => [list, digest(list, probes)]))
  const groups = new Map<string, Group>()
  for (const rule of rules) {
    const { id, rules: earlier = [], hash = '' } = groups.get(rule.id) ?? { id: rule.id }
    groups.set(id, { id, rules: [...earlier, rule], hash: digest(hash, rule, hashes.get(overrulersOf(rule))) })
  }
  return async (session) => {
    const wanted = [...new Set(rulesWith([...session.keys, FINISH_KEY]).flatMap(({ id }) => groups.get(id) ?? []))]
    const known = played.get(session)
    const isUsable = known?.revision === session.revision && known.occasions.size <= wanted.length + MAX_UNUSED
    const { occasions } = isUsable ? known : { occasions: new Map<string, Occasion[]>() }
    played.set(session, { revision: session.revision, occasions })
    const missing = wanted.filter(({ hash }) => !occasions.has(hash))
    if (missing.length > 0) {
      const own = missing.flatMap((group) => group.rules)
      const needed = new Set([...own, ...[...new Set(own.map(overrulersOf))].flat()])
      const found = new Map(missing.map(({ id }): [string, Occasion[]] => [id, []]))
      const neededWith = (keys: readonly string[]): WrittenRule[] => rulesWith(keys).filter((rule) => needed.has(rule))
      for (const occasion of await playSession(session, neededWith, probes)) found.get(occasion.rule)?.push(occasion)
      for (const { id, hash } of missing) occasions.set(hash, found.get(id) ?? [])
    }
    return wanted.flatMap(({ hash }) => occasions.get(hash) ?? [])
  }
}
