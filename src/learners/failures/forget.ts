import { digest } from '../../events/digest.js'
import type { LedgerEvent } from '../../events/events.js'
import type { Eraser, Erasure } from '../../ledger/rebuild/request.js'
import { FORGOTTEN_RULES } from '../../store/kept-collections.js'
import type { ScopeStore } from '../../store/transaction.js'
import { loadAnalysedCall } from './analyse.js'
import { remedyId } from './remedies/remedy.js'
import { type Rule, ruleId } from './rules/rule.js'
import { storedRules } from './rules/storage.js'

interface ForgottenRule {
  id: string
  /** The failures in the rule's history. */
  cited: number[]
}

/** Erases the failures behind a rule, and the holds that it made. */
export const RULE_ERASER: Eraser<ForgottenRule> = {
  name: 'rule',
  async erase(event, { data, target, until }) {
    const isTarget = event.seq <= until && (await belongsToRule(data, event, target))
    if (!isTarget && (await loadAmended(data, event))?.type !== 'erased') return
    // Every copy of a call goes, or none.
    let copy: LedgerEvent | undefined = event
    for (; copy && copy.type !== 'erased'; copy = await loadAmended(data, copy))
      await data.events.rewrite(copy.seq, { type: 'erased' })
  },
}

/** The id of the rule that an event would teach, if that is a copy of a rule in the scope `home`. */
export async function copyTaughtBy(
  data: ScopeStore,
  event: LedgerEvent,
  home: string,
  id: string,
): Promise<string | undefined> {
  if (event.type !== 'call' || event.result.ok) return undefined
  const { target, machine, signature } = await loadAnalysedCall(data, event)
  if (signature && remedyId(home, signature) === id) return remedyId(event.scope, signature)
  return target && ruleId(home, target.subject, machine, target.role) === id ? target.id : undefined
}

/** Stops a rule from answering, and says what to erase of it. */
export async function hideRule(
  data: ScopeStore,
  { id, history }: Pick<Rule, 'id' | 'history'>,
): Promise<Erasure<ForgottenRule>> {
  await storedRules(data).delete(id)
  const forgotten = await data.documents.edit(FORGOTTEN_RULES)
  forgotten[digest(id)] = new Date().toISOString()
  const cited = history.filter(({ what }) => what === 'failed').map(({ event }) => event)
  return { eraser: RULE_ERASER, target: { id, cited } }
}

async function belongsToRule(data: ScopeStore, event: LedgerEvent, { id, cited }: ForgottenRule): Promise<boolean> {
  if (event.type === 'hold') return event.advice.id === id
  if (event.type === 'probe') return event.rule === id
  if (event.type !== 'call') return false
  if (cited.includes(event.seq)) return true
  const { target, signature } = await loadAnalysedCall(data, event)
  return target?.id === id || (signature !== undefined && remedyId(event.scope, signature) === id)
}

async function loadAmended(data: ScopeStore, event: LedgerEvent): Promise<LedgerEvent | undefined> {
  return event.type === 'call' && event.amends !== undefined ? data.events.get(event.amends) : undefined
}
