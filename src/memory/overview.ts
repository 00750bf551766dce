import { NotFoundError } from '../events/errors.js'
import { optionalName } from '../events/intake.js'
import { mayUseScope } from '../events/scope-access.js'
import type { EnforcementMethods } from '../learners/enforcement/index.js'
import type { WrittenRuleView } from '../learners/enforcement/listing.js'
import {
  type CallExplanation,
  explainFailure,
  explainInheritedRule,
  type RuleExplanation,
} from '../learners/failures/review/explain.js'
import { countRules } from '../learners/failures/review/listing.js'
import { type Counts, loadCounts } from '../learners/failures/review/report.js'
import { type Viewer, viewerOf } from '../learners/failures/review/views.js'
import { RULE_STATUSES, type RuleStatus } from '../learners/failures/rules/status.js'
import {
  asInherited,
  countKnowledge,
  explainKnowledge,
  type KnowledgeExplanation,
} from '../learners/knowledge/queries.js'
import { countReflexes, explainReflex, type ReflexExplanation } from '../learners/reflexes/queries.js'
import { type MemoryContext, searchableScopes } from '../ledger/context.js'
import { scopesAboveAny } from '../ledger/nested-scopes.js'
import { GATE_COUNTS, SETTINGS } from '../ledger/trust/gate.js'
import { addCounts, loadGateCounts } from '../ledger/trust/sources.js'
import type { ScopeStore } from '../store/transaction.js'

// The queries that span all the learners.

export type Explanation = RuleExplanation | CallExplanation | KnowledgeExplanation | ReflexExplanation | WrittenRuleView

/** The memory's scope if it was given one, else the whole store. */
export interface MemoryStatus extends Counts {
  state: 'running' | 'frozen'
  /** Failure rules that have not retired, and reflexes. */
  compiledRules: number
  rules: Record<RuleStatus, number>
  /** Muted rules, each of which is also counted under its status. */
  mutedRules: number
  reflexes: number
  /** Active lessons, procedures and facts. */
  knowledge: number
  /** Candidates, and fixes that remove a safeguard. */
  pendingReviews: number
  /** Events that could teach something: those that the gate let in, and those that it kept out. */
  admitted: number
  rejected: number
  events: number
  scopes: string[]
  store: { location: string; bytes: number }
}

export interface WhyOptions {
  /** For an answer that a model will read: only this session's calls and words are shown with their values. */
  session?: string
}

export async function why(context: MemoryContext, id: string, { session }: WhyOptions = {}): Promise<Explanation> {
  const viewer = viewerOf(context, optionalName(session, 'session'))
  return context.store.read(async (tx) => {
    const scopes = await searchableScopes(context, tx)
    for (const scope of scopes) {
      const explanation = await explain(await tx.scope(scope), String(id), viewer)
      if (explanation) return explanation
    }
    for (const data of await tx.existing(scopesAboveAny(context, scopes))) {
      const explanation = await (mayUseScope(context, data.scope) ? explain : explainInherited)(
        data,
        String(id),
        viewer,
      )
      if (explanation) return explanation
    }
    throw new NotFoundError(`Nothing has the id ${id}.`)
  })
}

async function explain(data: ScopeStore, id: string, viewer: Viewer): Promise<Explanation | undefined> {
  return (
    (await explainFailure(data, id, viewer)) ??
    (await explainKnowledge(data, id, viewer)) ??
    explainReflex(data, id, viewer)
  )
}

/** From a scope above its own, a caller learns about what can hold its calls, and nothing of that scope's callers. */
async function explainInherited(data: ScopeStore, id: string, viewer: Viewer): Promise<Explanation | undefined> {
  const item = await explainKnowledge(data, id, { sees: () => false })
  if (!item) return explainInheritedRule(data, id, viewer)
  return item.status === 'active' ? { ...asInherited(item), history: [] } : undefined
}

/** A rule in a rules file is not in the store, so it is looked for once the store has nothing with its id. */
export function orWrittenRule(
  explanation: Promise<Explanation>,
  id: string,
  { writtenRules }: Pick<EnforcementMethods, 'writtenRules'>,
): Promise<Explanation> {
  return explanation.catch(async (error: unknown) => {
    const rule = error instanceof NotFoundError && (await writtenRules()).find((each) => each.id === id)
    return rule || Promise.reject(error)
  })
}

export function status(context: MemoryContext): Promise<MemoryStatus> {
  return context.store.read(async (tx) => {
    const scopes = await searchableScopes(context, tx)
    const all = await Promise.all(scopes.map((scope) => tx.scope(scope)))
    const rules = { active: 0, watching: 0, retired: 0 }
    let mutedRules = 0
    const sums = { reflexes: 0, knowledge: 0, pendingReviews: 0, events: 0 }
    for (const data of all) {
      const counts = {
        ...(await countKnowledge(data)),
        ...(await countReflexes(data)),
        events: await data.events.lastSeq(),
      }
      for (const name of Object.keys(sums) as (keyof typeof sums)[]) sums[name] += counts[name]
      const byStatus = await countRules(data, new Date().toISOString())
      for (const name of RULE_STATUSES) rules[name] += byStatus[name]
      mutedRules += byStatus.muted
      sums.pendingReviews += byStatus.risky
    }
    const gate = [...(await loadGateCounts(context, tx)).values()].reduce(addCounts, GATE_COUNTS.empty())
    return {
      state: (await tx.control.get(SETTINGS)).frozen ? 'frozen' : 'running',
      compiledRules: rules.active + rules.watching + sums.reflexes,
      rules,
      mutedRules,
      ...sums,
      admitted: gate.admitted,
      rejected: gate.untrusted + gate.frozen,
      ...(await loadCounts(all)),
      scopes,
      store: { location: context.store.location, bytes: await tx.bytes() },
    }
  })
}
