import { describeCall, describeStructure, parseCall } from '../../../calls/parse.js'
import { OMITTED } from '../../../calls/structure.js'
import { eventId, type LedgerEvent, seqOf } from '../../../events/events.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { VerdictClass } from '../classify/causes.js'
import { classify } from '../classify/classify.js'
import { type Fix, offeredFix, publicFix } from '../fix/fix.js'
import { inheritedFix } from '../rules/inherited.js'
import type { Observation } from '../rules/rule.js'
import { storedRules } from '../rules/storage.js'
import { loadRuleView, type RuleView, type Viewer } from './views.js'

/** An event behind a rule or a note. */
export interface CallEvidence {
  id: string
  at: string
  source: string
  session?: string
  /** The call, or what a probe saw. Below the reviewer's role, another source's call has no values and no output. */
  text: string
  output?: string
  exitCode?: number
}

export interface RuleExplanation extends RuleView {
  kind: 'rule'
  /** The latest things that happened to the rule, oldest first. */
  evidence: (CallEvidence & { what: Observation['what']; prediction?: 'right' | 'wrong' })[]
  /** Every fix that has been seen. Below the reviewer's role, only the one that is offered. */
  fixes: (Fix & { worked: number; failed: number; risk?: string; evidence: string })[]
}

export interface CallExplanation extends CallEvidence {
  kind: 'call'
  scope: string
  class?: VerdictClass
}

/** The evidence behind a rule's id, or behind the id of a note about one call. */
export async function explainFailure(
  data: ScopeStore,
  id: string,
  viewer: Viewer,
): Promise<RuleExplanation | CallExplanation | undefined> {
  const seq = seqOf(id, data.scope)
  if (seq !== undefined) return explainCall(await data.events.get(seq), viewer)
  const rule = await storedRules(data).get(id)
  if (!rule) return undefined
  const evidence: RuleExplanation['evidence'] = []
  for (const { what, event, predicted } of rule.history) {
    const found = await data.events.get(event)
    const prediction = predicted && (what === 'failed' ? 'right' : 'wrong')
    if (found) evidence.push({ ...evidenceOf(found, viewer), what, prediction })
  }
  const view = await loadRuleView(data, rule, viewer)
  const shown = viewer.reviews ? rule.fixes : rule.fixes.filter((fix) => view.fix && fix === offeredFix(rule.fixes))
  const fixes = shown.map((fix) => {
    const { worked, failed, risk, event } = fix
    return { ...publicFix(fix), worked, failed, risk, evidence: eventId({ scope: data.scope, seq: event }) }
  })
  return { kind: 'rule', ...view, evidence, fixes }
}

/** A rule as it is shown to a caller that may not use its scope: without any call's values, error text or source. */
export async function explainInheritedRule(
  data: ScopeStore,
  id: string,
  viewer: Viewer,
): Promise<RuleExplanation | undefined> {
  const found = await explainFailure(data, id, { ...viewer, sees: () => false, reviews: false })
  const rule = await storedRules(data).get(id)
  if (!rule || found?.kind !== 'rule') return undefined
  return {
    ...found,
    machine: OMITTED,
    error: rule.last.code ?? '',
    evidence: found.evidence.map((each) => ({ ...each, source: OMITTED })),
    fix: found.fix && inheritedFix(found.fix, rule),
    fixes: found.fixes.flatMap((fix) => inheritedFix(fix, rule) ?? []),
  }
}

function explainCall(event: LedgerEvent | undefined, viewer: Viewer): CallExplanation | undefined {
  if (event?.type !== 'call') return undefined
  const verdict = classify(parseCall(event.call, { checkouts: [] }), event.result).class
  return { kind: 'call', scope: event.scope, class: verdict, ...evidenceOf(event, viewer) }
}

function evidenceOf(event: LedgerEvent, { sees }: Viewer): CallEvidence {
  const header = { id: eventId(event), at: event.at, source: event.source }
  if (event.type !== 'call') return { ...header, text: event.type === 'probe' ? event.saw : event.type }
  const { output, exitCode } = event.result
  const { session } = event.call
  if (!sees({ source: event.source, session })) return { ...header, text: describeStructure(event.call), exitCode }
  return { ...header, session, text: describeCall(event.call), output, exitCode }
}
