// Sums up what a scope has learned, so that a rollback can say what it changes.

import { setImmediate } from 'node:timers/promises'
import { describeBinding } from '../calls/bindings/describe.js'
import { describeFix } from '../learners/failures/review/describe-fix.js'
import { listRules } from '../learners/failures/review/listing.js'
import { ownerAt, type RuleView } from '../learners/failures/review/views.js'
import { currentItem, type ItemRecord, type KnownItem } from '../learners/knowledge/items.js'
import { isPhraseKey } from '../learners/reflexes/induction/cues.js'
import { type StoredReflex, toReflexView } from '../learners/reflexes/queries.js'
import { loadReply } from '../learners/reflexes/respond.js'
import type { Learned } from '../ledger/rebuild/differences.js'
import type { Store } from '../store/store.js'
import type { ScopeStore } from '../store/transaction.js'

const ROWS_PER_READ = 200

/** Leaves out what has retired, or was rejected or superseded. It yields between reads. */
export async function summarizeLearned(store: Store, scope: string): Promise<Learned[]> {
  const read = <T>(work: (data: ScopeStore) => Promise<T>): Promise<T> =>
    setImmediate().then(() => store.readScope(scope, work))
  const viewer = ownerAt(new Date().toISOString())
  const learned: Learned[] = []
  for (let after: string | undefined, hasMore = true; hasMore; ) {
    const rules = await read((data) => listRules([data], { limit: ROWS_PER_READ, after }, viewer))
    for (const rule of rules) {
      if (rule.status !== 'retired') learned.push(summarizeRule(rule))
      after = [rule.failures, rule.lastAt, rule.id].join('_')
    }
    hasMore = rules.length === ROWS_PER_READ
  }
  for (const status of ['active', 'candidate'] as const)
    for (const record of await read((data) => data.knowledge.list<ItemRecord>({ status })))
      learned.push(summarizeItem(currentItem(record, scope)))
  for (const stored of await read((data) => data.reflexes.cues.compiled<StoredReflex>()))
    learned.push(await read((data) => summarizeReflex(data, stored)))
  return learned
}

function summarizeRule({ id, claim, status, muted, fix, riskyFix }: RuleView): Learned {
  const noFix = riskyFix ? 'its fix waits for approval' : 'no fix is offered'
  const offer = fix ? `offers the fix: ${describeFix(fix, (code) => `\`${code}\``)}` : noFix
  const traits: Learned['traits'] = {
    muted: [muted, muted ? 'muted' : 'unmuted'],
    status: [status, `now ${status}`],
    fix: [offer, offer],
  }
  return { id, kind: 'rule', text: claim, traits }
}

function summarizeItem(item: KnownItem): Learned {
  const { id, kind, text, status, bindings = [], strict = false, inRulesFile = false } = item
  const clauses = bindings.map(describeBinding).map((text) => text.charAt(0).toLowerCase() + text.slice(1, -1))
  const traits: Learned['traits'] = {
    status: [status, status === 'active' ? 'promoted' : 'a candidate again'],
    text: [text, `reworded to "${text}"`],
    bindings: [bindings, clauses.length > 0 ? `its binding now ${clauses.join('; ')}` : 'no binding'],
    strict: [strict, strict ? 'Strict' : 'no longer Strict'],
    inRulesFile: [inRulesFile, inRulesFile ? 'left to the rules file' : 'no longer left to the rules file'],
  }
  if (item.kind === 'procedure') {
    const { name, steps, criticalStep } = item
    traits.name = [name, 'renamed']
    traits.steps = [steps, 'other steps']
    traits.criticalStep = [criticalStep, criticalStep ? `the critical step is "${criticalStep}"` : 'no critical step']
  }
  if (item.kind === 'lesson')
    traits.reason = [item.consequence, item.consequence ? `the reason is "${item.consequence}"` : 'no reason']
  return { id, kind: status === 'active' ? kind : 'candidate', text, traits }
}

async function summarizeReflex(data: ScopeStore, stored: StoredReflex): Promise<Learned> {
  const { id, pattern, intent } = toReflexView(stored, data.scope)
  const reply = await loadReply(data, intent, isPhraseKey(stored.cue) ? stored.cue : undefined)
  const traits: Learned['traits'] = { intent: [intent, `means ${intent}`], reply: [reply, 'another answer'] }
  return { id, kind: 'reflex', text: `${pattern} → ${intent}`, traits }
}
