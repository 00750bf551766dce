// Remembers where each rule came up in each session. A reviewer changes one rule at a time, and an agent adds to one
// session, so most of a backtest that is run again need not be played again.

import { FINISH_KEY } from '../../calls/bindings/keys.js'
import type { WrittenRule } from '../../events/bindings.js'
import { digest } from '../../events/digest.js'
import { keysOf } from '../../learners/enforcement/enforcer.js'
import { overrulersAmong } from '../../learners/enforcement/precedence.js'
import { indexRules, type Occasion, playSession } from './play.js'
import type { LoggedSession } from './sessions.js'

interface Played {
  revision: number
  /** Only a rule with one of these can come up in the session. */
  keys: string[]
  /** By the `hash` of a group. */
  occasions: Map<string, Occasion[]>
}

/** The rules that have one id, as the steps of a procedure do. */
interface Group {
  id: string
  /** With those that may overrule them, these are all that their occasions depend on. */
  rules: WrittenRule[]
  hash: string
}

/** Each draft adds a rule, so past this many more than are in use, a session's results are dropped. */
const MAX_UNUSED = 100

const played = new WeakMap<LoggedSession, Played>()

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
    const known = playedSoFar(session)
    const wanted = [...new Set(rulesWith(known.keys).flatMap(({ id }) => groups.get(id) ?? []))]
    if (known.occasions.size > wanted.length + MAX_UNUSED) known.occasions = new Map()
    const { occasions } = known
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

/** It is begun again whenever the session has grown. */
function playedSoFar(session: LoggedSession): Played {
  const { revision, moments } = session
  const known = played.get(session)
  if (known?.revision === revision) return known
  const keys = [...moments.values()].flatMap((moment) => (moment.type === 'call' ? keysOf(moment.actions) : FINISH_KEY))
  const fresh = { revision, keys: [...new Set(keys)], occasions: new Map() }
  played.set(session, fresh)
  return fresh
}
