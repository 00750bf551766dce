import { InputError } from '../events/errors.js'
import { type LedgerEvent, seqOf } from '../events/events.js'
import { copyTaughtBy, hideRule } from '../learners/failures/forget.js'
import type { Rule } from '../learners/failures/rules/rule.js'
import { copyOfRule, storedRules } from '../learners/failures/rules/storage.js'
import type { Forgotten } from '../learners/knowledge/forget/forget.js'
import { associationErasure, hasAssociation, matchesAssociation } from '../learners/reflexes/forget.js'
import { findAssociation } from '../learners/reflexes/queries.js'
import { requireRole } from '../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../ledger/context.js'
import type { Erasure } from '../ledger/rebuild/request.js'
import { erase } from '../ledger/rebuild/worker.js'
import { scanUncounted } from '../ledger/scan.js'
import type { ScopeStore } from '../store/transaction.js'

/** Erases whatever has the id: a rule, a reflex, a call or, failing those, an item of knowledge. */
export async function forgetById(
  context: MemoryContext,
  id: string,
  forgetItem: (id: string) => Promise<Forgotten>,
): Promise<Forgotten> {
  const { forgetCall } = await import('./maintenance/forget/forget.js')
  return (await forgetRuleOrReflex(context, String(id))) ?? (await forgetCall(context, String(id))) ?? forgetItem(id)
}

/** Forgets a rule or a reflex, with its copies in every allowed scope. Returns nothing if the id is neither's. */
async function forgetRuleOrReflex(context: MemoryContext, id: string): Promise<Forgotten | undefined> {
  requireRole(context, 'owner', 'forget')
  const names = await context.store.read((tx) => searchableScopes(context, tx))
  const found = await context.store.read(async (tx) => {
    const scopes: ScopeStore[] = []
    for (const scope of names) scopes.push(await tx.scope(scope))
    await requireUnambiguous(scopes, id)
    return (await findRuleCopies(scopes, id)) ?? findReflexCopies(scopes, id)
  })
  if (!found) return undefined
  const copies = found.byScope
  // A scope without a copy may hold events that would give one if they were admitted or restored.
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

/** One scope's copy of a rule or a reflex, and how to hide it until it has been erased. */
interface Copy {
  id: string
  hide(data: ScopeStore): Erasure | Promise<Erasure>
}

interface Copies {
  byScope: Map<string, Copy>
  /** The copy that an event would give if it counted. */
  taughtBy(data: ScopeStore, event: LedgerEvent): Promise<Copy | undefined>
}

async function findRuleCopies(scopes: ScopeStore[], id: string): Promise<Copies | undefined> {
  const toCopy = (rule: Pick<Rule, 'id' | 'history'>): Copy => ({ id: rule.id, hide: (data) => hideRule(data, rule) })
  for (const home of scopes) {
    const original = await storedRules(home).get(id)
    if (!original) continue
    const byScope = new Map<string, Copy>()
    for (const data of scopes) {
      const rule = await copyOfRule(data, original)
      if (rule) byScope.set(data.scope, toCopy(rule))
    }
    return {
      byScope,
      async taughtBy(data, event) {
        const rule = await copyTaughtBy(data, event, home.scope, id)
        return rule ? toCopy({ id: rule, history: [] }) : undefined
      },
    }
  }
  return undefined
}

async function findReflexCopies(scopes: ScopeStore[], id: string): Promise<Copies | undefined> {
  for (const home of scopes) {
    const association = await findAssociation(home, id)
    if (!association) continue
    const erasure = associationErasure(association)
    const copy: Copy = { id, hide: () => erasure }
    const byScope = new Map<string, Copy>()
    for (const data of scopes)
      if (data === home || (await hasAssociation(data, association))) byScope.set(data.scope, copy)
    return { byScope, taughtBy: async (_data, event) => (matchesAssociation(event, erasure.target) ? copy : undefined) }
  }
  return undefined
}
