// The failure learner's methods for people. To follow a call, read `check.ts` and `predict.ts` for what happens before it
// runs, and `record.ts`, `fold.ts` and `learn.ts` for what happens after. Both begin with `analyse.ts`.

import { InputError, NotFoundError } from '../../events/errors.js'
import type { RuleControlEvent } from '../../events/events.js'
import { acceptTime } from '../../events/intake.js'
import { writeAs } from '../../ledger/authority.js'
import { listedScopes, type MemoryContext, searchableScopes } from '../../ledger/context.js'
import { scopeNames } from '../../store/merges.js'
import type { ScopeStore, Transaction } from '../../store/transaction.js'
import { listRules, loadRulePage, type RulePage, type RuleQuery } from './review/listing.js'
import { type Day, loadActivity } from './review/report.js'
import { loadRuleView, type RuleView, viewerOf } from './review/views.js'
import { storedRules } from './rules/storage.js'

export interface FailureMethods {
  /** Failure rules, those with the most failures first. */
  rules(query?: RuleQuery): Promise<RuleView[]>
  /** The same a page at a time, by default 50, with their number. */
  rulePage(query?: RuleQuery): Promise<RulePage>
  /** Calls, failures, repeats and holds for each day that had any. */
  activity(options?: Pick<RuleQuery, 'all' | 'scopes'>): Promise<Day[]>
  /** Silences a rule. It is still scored. */
  mute(id: string): Promise<RuleView>
  unmute(id: string): Promise<RuleView>
  /** Lets a rule offer a fix that removes a safeguard. */
  approve(id: string): Promise<RuleView>
}

export function failureMethods(context: MemoryContext): FailureMethods {
  const read = <T>(query: RuleQuery, work: (scopes: ScopeStore[]) => Promise<T>): Promise<T> =>
    context.store.read(async (tx) => work(await openScopes(context, tx, query)))
  return {
    rules: (query = {}) => read(query, (scopes) => listRules(scopes, query, viewerOf(context))),
    rulePage: (query = {}) => read(query, (scopes) => loadRulePage(scopes, query, viewerOf(context))),
    activity: (query = {}) => read(query, loadActivity),
    mute: (id) => control(context, 'mute', id),
    unmute: (id) => control(context, 'unmute', id),
    approve: (id) => control(context, 'approve', id),
  }
}

/** The scopes that a listing with these options covers. */
export async function openScopes(
  context: MemoryContext,
  tx: Transaction,
  { all, scopes }: Pick<RuleQuery, 'all' | 'scopes'>,
): Promise<ScopeStore[]> {
  const listed = await listedScopes(context, tx, all || scopes !== undefined)
  const merges = await tx.merges()
  const isWanted = (scope: string): boolean => scopeNames(merges, scope).some((name) => scopes?.includes(name) ?? true)
  return Promise.all(listed.filter(isWanted).map((scope) => tx.scope(scope)))
}

function control(context: MemoryContext, type: RuleControlEvent['type'], id: string): Promise<RuleView> {
  return writeAs(context, 'reviewer', `${type} a rule`, async (tx) => {
    const at = acceptTime(undefined)
    for (const scope of await searchableScopes(context, tx)) {
      const data = await tx.scope(scope)
      const rule = await storedRules(data).get(String(id))
      if (!rule) continue
      if (type === 'approve' && !(await loadRuleView(data, rule, viewerOf(context))).riskyFix)
        throw new InputError(`The rule ${id} has no fix that waits for approval.`)
      await context.ledger.append(data, { type, at, source: context.source, rule: id })
      return loadRuleView(data, (await storedRules(data).get(id)) ?? rule, viewerOf(context))
    }
    const hint = type === 'mute' ? ` To end a written rule or a correction: hardwon review reject ${id}` : ''
    throw new NotFoundError(`There is no rule ${id}.${hint}`)
  })
}
