import type { ScopeData } from '../store/scope-data.js'
import { assess } from './assessment.js'
import { benchOf } from './evidence.js'
import { featuresWithout } from './features.js'
import type { Rule } from './rule.js'

/** Erases the failures behind a rule, and the holds that it made. Returns false if the scope has no such rule. */
export async function forgetRule(data: ScopeData, id: string): Promise<boolean> {
  const rule = await data.rules.get<Rule>(id)
  if (!rule) return false
  const bench = benchOf(data, featuresWithout())
  const cited = new Set(rule.history.filter(({ what }) => what === 'failed').map(({ event }) => event))
  const erased = new Set<number>()
  for await (const page of data.events.pages()) {
    for (const event of page) {
      const taught = event.type === 'call' && (cited.has(event.seq) || (await assess(bench, event)).lesson?.rule === id)
      const followed =
        (event.type === 'hold' && event.advice.id === id) || (event.type === 'probe' && event.rule === id)
      if (taught || followed) erased.add(event.seq)
      // Every copy of a call goes, or none.
      if (event.type === 'call' && event.amends !== undefined && (taught || erased.has(event.amends)))
        erased.add(event.amends).add(event.seq)
    }
  }
  for (const seq of erased) await data.events.rewrite(seq, { type: 'erased' })
  return true
}
