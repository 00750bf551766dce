// Picks what a scan has to show from a memory and a backtest: only what is still true, and calls for something.

import { meaningOf } from '../../calls/bindings/keys.js'
import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { isWritten } from '../../learners/knowledge/sources.js'
import { timesSaid } from '../../learners/knowledge/times-said.js'
import { type Contradiction, findContradictions } from '../../memory/contradictions.js'
import type { Memory } from '../../memory/memory.js'
import type { RuleBacktest } from '../backtest/tally.js'
import { loadRecurringFailures, type RecurringFailure, type ScanSubject } from './failures.js'

export interface BrokenRule extends RuleBacktest {
  /** Where it is written. */
  file?: string
  line?: number
  /** Absent if the rule is in force already. */
  candidate?: KnownItem
}

export interface RepeatedRequest {
  times: number
  sessions: number
  candidate: KnownItem
  /** Absent if it has no binding, or could not be tried. */
  backtest?: RuleBacktest
}

/** Each list has the most telling first. */
export interface RuleFindings {
  broken: BrokenRule[]
  /** How many other written rules were tried, and never broken. */
  unbroken: number
  /** What was said in two sessions or more, and has not been reviewed. A procedure is too long for a row. */
  repeated: RepeatedRequest[]
}

export interface Findings extends RuleFindings {
  contradictions: Contradiction[]
  /** Without those that a contradiction is about. */
  failures: RecurringFailure[]
}

export async function loadFindings(
  memory: Memory,
  subject: ScanSubject,
  tried: readonly RuleBacktest[],
): Promise<Findings> {
  const contradictions = await findContradictions(memory, subject)
  const failures = (await loadRecurringFailures(memory, subject)).filter(
    ({ rule }) => !contradictions.some((each) => each.rule.id === rule.id),
  )
  return { ...(await loadRuleFindings(memory, subject.scopes, tried)), contradictions, failures }
}

/** What people have written in the memory's scope, and what they have said in any of `scopes`. */
export async function loadRuleFindings(
  memory: Memory,
  scopes: readonly string[],
  tried: readonly RuleBacktest[],
): Promise<RuleFindings> {
  const items = [
    ...(await memory.knowledge({ status: 'candidate' })),
    ...(await memory.knowledge({ status: 'active' })),
  ]
  const inForce = (await memory.writtenRules()).filter(({ gone }) => !gone)
  const written = tried.flatMap((rule) => asWritten(rule, items, inForce) ?? [])
  const broken = written.filter((rule) => rule.broken > 0)

  const isNear = (item: KnownItem): boolean => item.scope === memory.scope
  const repeated = (await memory.knowledge({ status: 'candidate', all: true }))
    .filter((item) => scopes.includes(item.scope) && item.kind !== 'procedure' && timesSaid(item).sessions > 1)
    .filter((item) => !isNear(item) || !isCovered(item, inForce, broken))
    .map((candidate) => ({
      ...timesSaid(candidate),
      candidate,
      backtest: isNear(candidate) ? tried.find(({ id }) => id === candidate.id) : undefined,
    }))
  return { broken, unbroken: written.length - broken.length, repeated }
}

/** Nothing for a candidate that was only said, or that another rule in force stands for. */
function asWritten(
  rule: RuleBacktest,
  items: readonly KnownItem[],
  inForce: readonly WrittenRuleView[],
): BrokenRule | undefined {
  const item = items.find(({ id }) => id === rule.id)
  const quote = item?.evidence.find((each) => isWritten(each) && !each.goneAt)
  const view = inForce.find(({ id }) => id === rule.id)
  if (view) return { ...rule, file: quote?.file ?? view.sources[0]?.file, line: quote?.line }
  if (item?.status !== 'candidate' || !quote || isCovered(item, inForce)) return undefined
  return { ...rule, file: quote.file, line: quote.line, candidate: item }
}

/** Whether a rule that is in force, or that is shown already, holds just what the item would. */
export function isCovered(
  { id, bindings }: KnownItem,
  inForce: readonly WrittenRuleView[],
  shown: readonly BrokenRule[] = [],
): boolean {
  // Two reminders at the same moment differ in their words, which are all that they have to give.
  const checks = bindings?.some((binding) => !('remind' in binding))
  return [...inForce, ...shown.flatMap(({ candidate }) => candidate ?? [])].some(
    (rule) => rule.id === id || (checks && meaningOf(rule.bindings) === meaningOf(bindings)),
  )
}
