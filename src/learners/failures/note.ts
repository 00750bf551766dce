// Chooses what to show beside a call's result.

import type { ScopeStore } from '../../store/transaction.js'
import { type Advice, fixNote, limitNote, PASS, remedyNote, transientNote } from './advice.js'
import type { AnalysedCall } from './analyse.js'
import { isTransient } from './classify/causes.js'
import { publicFix } from './fix/fix.js'
import { suggestFor } from './fix/suggest.js'
import { loadRemedy } from './remedies/fold.js'
import { offeredRemedy } from './remedies/remedy.js'
import { findUsableFix, storedRules } from './rules/storage.js'

/** The fix of the call's own rule comes first, then the remedy for its error, then a similar name. */
export async function findNote(data: ScopeStore, call: AnalysedCall): Promise<Advice> {
  const { event, classification, target } = call
  const verdict = classification.class
  // An agent that guards a step against failure expects the failure.
  if (target?.subject.step?.role === 'incidental') return PASS
  const rule = target && (await storedRules(data).get(target.id))
  if (rule?.muted) return PASS
  const step = target?.subject.step
  const fix = rule && (await findUsableFix(data, rule, step))
  if (rule && fix) return fixNote(rule, fix)
  const remedy = await findRemedyNote(data, call)
  if (remedy) return remedy
  if (isTransient(verdict)) return transientNote(verdict, event)
  if (!rule) return PASS
  const similar = target && step && (await suggestFor(data, rule, target.subject.part, step)).fix
  if (similar) return fixNote(rule, similar)
  return verdict === 'timeout' || verdict === 'translation_refusal' ? limitNote(rule) : PASS
}

async function findRemedyNote(data: ScopeStore, call: AnalysedCall): Promise<Advice | undefined> {
  const remedy = await loadRemedy(data, call)
  const fix = remedy && call.signature && offeredRemedy(remedy, call.signature)
  // Steps are no way forward if one of them is what has just failed.
  const isCircular = call.parsed.steps.some(({ words }) => fix?.steps?.includes(words.join(' ')))
  return remedy && fix && !isCircular ? remedyNote(remedy.id, publicFix(fix), fix.worked) : undefined
}
