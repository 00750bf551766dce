import { setImmediate as pause } from 'node:timers/promises'
import { InputError, NotFoundError } from '../events/errors.js'
import { type LedgerEvent, seqOf } from '../events/events.js'
import { optionalName } from '../events/intake.js'
import { RULE_STATUSES, type RuleStatus } from '../learners/failures/confidence.js'
import { copyOfRule, copyTaughtBy, hideRule } from '../learners/failures/forget.js'
import { type CallExplanation, explainFailure, type RuleExplanation } from '../learners/failures/review/explain.js'
import { listRules } from '../learners/failures/review/listing.js'
import { type Counts, countsOf } from '../learners/failures/review/report.js'
import { censusOf } from '../learners/failures/review/status-counts.js'
import { ownerAt, viewerOf } from '../learners/failures/review/views.js'
import type { Rule } from '../learners/failures/rules/rule.js'
import { fixSentence } from '../learners/failures/wording.js'
import type { Forgotten } from '../learners/knowledge/forget/forget.js'
import type { ItemRecord } from '../learners/knowledge/items.js'
import { countKnowledge, explainKnowledge, type KnowledgeExplanation } from '../learners/knowledge/queries.js'
import {
  explainReflex,
  findAssociation,
  type ReflexExplanation,
  toReflexView as reflexViewOf,
  type StoredReflex,
} from '../learners/reflexes/explain.js'
import { associationErasure, hasAssociation, matchesAssociation } from '../learners/reflexes/forget.js'
import { countReflexes } from '../learners/reflexes/index.js'
import { requireRole } from '../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../ledger/context.js'
import type { LearnedSummary } from '../ledger/rebuild/checkpoints.js'
import type { Erasure } from '../ledger/rebuild/request.js'
import { erase } from '../ledger/rebuild/worker.js'
import { scanUncounted } from '../ledger/scan.js'
import { GATE_COUNTS, SETTINGS } from '../ledger/trust/gate.js'
import { addCounts, loadGateCounts } from '../ledger/trust/sources.js'
import type { ScopeStore } from '../store/scope-store.js'
import type { Store } from '../store/store.js'

// What spans all three learners.

const PAGE = 200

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
    for (const scope of await searchableScopes(context, tx)) {
      for (const explain of [explainFailure, explainKnowledge, explainReflex]) {
        const explanation = await explain(await tx.scope(scope), String(id), viewer)
        if (explanation) return explanation
      }
    }
    throw new NotFoundError(`Nothing has the id ${id}.`)
  })
}

export function status(context: MemoryContext): Promise<MemoryStatus> {
  return context.store.read(async (tx) => {
    const scopes = await searchableScopes(context, tx)
    const all = await Promise.all(scopes.map((scope) => tx.scope(scope)))
    const rules = { active: 0, watching: 0, retired: 0 }
    const sums = { reflexes: 0, knowledge: 0, pendingReviews: 0, events: 0 }
    for (const data of all) {
      const counts = {
        ...(await countKnowledge(data)),
        ...(await countReflexes(data)),
        events: await data.events.lastSeq(),
      }
      for (const name of Object.keys(sums) as (keyof typeof sums)[]) sums[name] += counts[name]
      const census = await censusOf(data, new Date().toISOString())
      for (const name of RULE_STATUSES) rules[name] += census.counts[name]
      sums.pendingReviews += census.risky
    }
    const gate = [...(await loadGateCounts(context, tx)).values()].reduce(addCounts, GATE_COUNTS.empty())
    return {
      state: (await tx.control.get(SETTINGS)).frozen ? 'frozen' : 'running',
      compiledRules: rules.active + rules.watching + sums.reflexes,
      rules,
      ...sums,
      admitted: gate.admitted,
      rejected: gate.untrusted + gate.frozen,
      ...(await countsOf(all)),
      scopes,
      store: { location: context.store.location, bytes: await tx.bytes() },
    }
  })
}

/** What a scope knows, in short, for comparing one state with another. It lets other work run between its pages. */
export async function contentsOf(store: Store, scope: string): Promise<LearnedSummary[]> {
  const read = <T>(work: (data: ScopeStore) => Promise<T>): Promise<T> =>
    pause().then(() => store.read(async (tx) => work(await tx.scope(scope))))
  const viewer = ownerAt(new Date().toISOString())
  const known: LearnedSummary[] = []
  for (let after: string | undefined, isLeft = true; isLeft; ) {
    const rules = await read((data) => listRules([data], { limit: PAGE, after }, viewer))
    for (const { id, status, claim, fix, failures, lastAt } of rules) {
      if (status !== 'retired') known.push({ id, kind: 'rule', text: claim })
      if (status !== 'retired' && fix) known.push({ id, kind: 'fix', text: `${claim}. ${fixSentence(fix)}` })
      after = [failures, lastAt, id].join('_')
    }
    isLeft = rules.length === PAGE
  }
  for (const { item } of await read((data) => data.knowledge.list<ItemRecord>({ status: 'active' })))
    known.push({ id: item.id, kind: item.kind, text: item.text })
  for (const { item } of await read((data) => data.knowledge.list<ItemRecord>({ status: 'candidate' })))
    known.push({ id: item.id, kind: 'candidate', text: item.text })
  for (const tally of await read((data) => data.reflexes.cues.compiled<StoredReflex>())) {
    const { id, pattern, intent } = reflexViewOf(tally, scope)
    known.push({ id, kind: 'reflex', text: `${pattern} → ${intent}` })
  }
  return known
}

/** Forgets a rule or a reflex, with its copies in every scope within reach. Returns nothing if the id is neither's. */
export async function forgetCompiled(context: MemoryContext, id: string): Promise<Forgotten | undefined> {
  requireRole(context, 'owner', 'forget')
  const names = await context.store.read((tx) => searchableScopes(context, tx))
  const found = await context.store.read(async (tx) => {
    const scopes: ScopeStore[] = []
    for (const scope of names) scopes.push(await tx.scope(scope))
    await requireUnambiguous(scopes, id)
    return (await copiesOfRule(scopes, id)) ?? copiesOfReflex(scopes, id)
  })
  if (!found) return undefined
  const copies = found.byScope
  for (const scope of names.filter((name) => !copies.has(name))) {
    await scanUncounted(context, scope, async (data, event) => {
      const copy = await found.taughtBy(data, event)
      if (copy) copies.set(scope, copy)
    })
  }
  const { events } = await erase(context, [...copies.keys()], async (data) => copies.get(data.scope)?.hide(data))
  return { ids: [...new Set([id, ...[...copies.values()].map((copy) => copy.id)])], events }
}

/** An event's id has a short hash of its scope, and among thousands of scopes two will have the same. */
async function requireUnambiguous(scopes: ScopeStore[], id: string): Promise<void> {
  const homes: string[] = []
  for (const { scope, events } of scopes) {
    const seq = seqOf(id, scope)
    if (seq && (await events.get(seq))) homes.push(scope)
  }
  if (homes.length > 1)
    throw new InputError(`The scopes ${homes.join(' and ')} each have the id ${id}, so nothing was erased. Name one.`)
}

/** One scope's copy of a rule or a reflex, and how its erasure begins. */
interface Copy {
  id: string
  hide(data: ScopeStore): Erasure | Promise<Erasure>
}

interface Copies {
  byScope: Map<string, Copy>
  /** The copy that an event would give if it counted. */
  taughtBy(data: ScopeStore, event: LedgerEvent): Promise<Copy | undefined>
}

async function copiesOfRule(scopes: ScopeStore[], id: string): Promise<Copies | undefined> {
  const copyOf = (rule: Pick<Rule, 'id' | 'history'>): Copy => ({ id: rule.id, hide: (data) => hideRule(data, rule) })
  for (const home of scopes) {
    const original = await home.rules.get<Rule>(id)
    if (!original) continue
    const byScope = new Map<string, Copy>()
    for (const data of scopes) {
      const rule = await copyOfRule(data, original)
      if (rule) byScope.set(data.scope, copyOf(rule))
    }
    return {
      byScope,
      async taughtBy(data, event) {
        const rule = await copyTaughtBy(data, event, home.scope, id)
        return rule ? copyOf({ id: rule, history: [] }) : undefined
      },
    }
  }
  return undefined
}

async function copiesOfReflex(scopes: ScopeStore[], id: string): Promise<Copies | undefined> {
  for (const home of scopes) {
    const meaning = await findAssociation(home, id)
    if (!meaning) continue
    const erasure = associationErasure(meaning)
    const copy: Copy = { id, hide: () => erasure }
    const byScope = new Map<string, Copy>()
    for (const data of scopes) if (data === home || (await hasAssociation(data, meaning))) byScope.set(data.scope, copy)
    return { byScope, taughtBy: async (_data, event) => (matchesAssociation(event, erasure.target) ? copy : undefined) }
  }
  return undefined
}
