// The written rules that are in force, for people: what each holds, and what has come of it.

import { describeBinding } from '../../calls/bindings/describe.js'
import type { Binding, RuleSource, WrittenRule } from '../../events/bindings.js'
import type { MemoryContext } from '../../ledger/context.js'
import { BUILT_IN_RULES } from './built-in.js'
import { type Enforcer, withFileRules } from './enforcer.js'
import { isGone } from './findings.js'
import { type CallerView, decideAsking } from './questions.js'
import { loadRecords, NO_RECORD, type WrittenRuleRecord } from './record.js'

export interface WrittenRuleView {
  kind: 'written'
  id: string
  text: string
  /** Whether it is an active item, an entry of the rules file, or Hardwon's own. */
  origin: 'item' | 'file' | 'built-in'
  bindings: Binding[]
  /** A sentence for each binding. */
  holds: string[]
  strict: boolean
  sources: RuleSource[]
  /** Its line has been changed or removed, so it holds nothing. */
  gone: boolean
  /** In the memory's scope. */
  record: WrittenRuleRecord
}

/** Those that have come up most come first. Hardwon's own rules are listed once they have come up. */
export async function listWrittenRules(
  context: MemoryContext,
  enforcer: Enforcer,
  caller: CallerView,
): Promise<WrittenRuleView[]> {
  const { scope, checkout } = context.locate()
  const place = { scope, source: context.source, hasFolder: checkout !== undefined }
  const { stored, records } = await context.store.readScope(scope, async (data) => ({
    stored: await enforcer.loadStoredRules(data, place),
    records: await loadRecords(data, context.source),
  }))
  const file = await caller.fileRules()
  const rules = joinedById([...withFileRules(stored, file), ...BUILT_IN_RULES.filter(({ id }) => records.has(id))])
  const gone = await decideAsking(caller, (ask) => rules.filter((rule) => isGone(rule, ask)))
  const views = rules.map((rule): WrittenRuleView => {
    const { id, words, bindings, strict = false, sources = [] } = rule
    return {
      ...{ kind: 'written', id, text: words, bindings, strict, sources },
      origin: BUILT_IN_RULES.some((each) => each.id === id) ? 'built-in' : file.ids.includes(id) ? 'file' : 'item',
      holds: bindings.map(describeBinding),
      gone: gone.includes(rule),
      record: records.get(id) ?? { ...NO_RECORD },
    }
  })
  const timesUp = ({ record }: WrittenRuleView): number => record.held + record.broken + record.reminded
  return views.sort((a, b) => timesUp(b) - timesUp(a))
}

/** The steps of a procedure are rules with one id. */
function joinedById(rules: readonly WrittenRule[]): WrittenRule[] {
  const joined = new Map<string, WrittenRule>()
  for (const rule of rules) {
    const first = joined.get(rule.id)
    joined.set(rule.id, first ? { ...first, bindings: [...first.bindings, ...rule.bindings] } : rule)
  }
  return [...joined.values()]
}
