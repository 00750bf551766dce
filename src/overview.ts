import { InputError } from './errors.js'
import { type CallExplanation, explainFailure, type RuleExplanation } from './failures/explain.js'
import { type Counts, countsOf } from './failures/report.js'
import type { RuleStatus } from './failures/standing.js'
import { viewsOf } from './failures/views.js'
import { type Core, scopesInReach } from './governance/learner.js'
import { countKnowledge, explainKnowledge, type KnowledgeExplanation } from './knowledge/index.js'
import { countReflexes, explainReflex, type ReflexExplanation } from './reflexes/index.js'

// The two questions that span all three learners.

export type Explanation = RuleExplanation | CallExplanation | KnowledgeExplanation | ReflexExplanation

/** The memory's scope if it was given one, else the whole store. */
export interface MemoryStatus extends Counts {
  state: 'running' | 'frozen'
  /** Failure rules that have not retired, and reflexes. */
  compiledRules: number
  rules: Record<RuleStatus, number>
  reflexes: number
  /** Active lessons, procedures and facts. */
  knowledge: number
  /** Candidates, and fixes that remove a safeguard. */
  pendingReviews: number
  events: number
  scopes: string[]
  store: { location: string; bytes: number }
}

export function why(core: Core, id: string): Promise<Explanation> {
  return core.store.read(async (access) => {
    for (const scope of await scopesInReach(core, access)) {
      for (const explain of [explainFailure, explainKnowledge, explainReflex]) {
        const explanation = await explain(await access.scope(scope), String(id))
        if (explanation) return explanation
      }
    }
    throw new InputError(`Nothing has the id ${id}.`)
  })
}

export function status(core: Core): Promise<MemoryStatus> {
  return core.store.read(async (access) => {
    const scopes = await scopesInReach(core, access)
    const all = await Promise.all(scopes.map((scope) => access.scope(scope)))
    const rules = { active: 0, watching: 0, retired: 0 }
    const sums = { reflexes: 0, knowledge: 0, pendingReviews: 0, events: 0 }
    for (const data of all) {
      const counts = {
        ...(await countKnowledge(data)),
        ...(await countReflexes(data)),
        events: await data.events.lastSeq(),
      }
      for (const name of Object.keys(sums) as (keyof typeof sums)[]) sums[name] += counts[name]
      for await (const rule of viewsOf(data, new Date().toISOString())) {
        rules[rule.status]++
        if (rule.riskyFix) sums.pendingReviews++
      }
    }
    return {
      state: 'running',
      compiledRules: rules.active + rules.watching + sums.reflexes,
      rules,
      ...sums,
      ...(await countsOf(all)),
      scopes,
      store: { location: core.store.location, bytes: await access.bytes() },
    }
  })
}
