// Picks what a scan has to show from a memory and a backtest: only what is still true, and calls for something.

import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { isWritten } from '../../learners/knowledge/sources.js'
import { timesSaid } from '../../learners/knowledge/times-said.js'
import { type Contradiction, findContradictions } from '../../memory/contradictions.js'
import type { Memory } from '../../memory/memory.js'
import type { RuleBacktest } from '../backtest/tally.js'
import { coveredBy } from '../queue/covered.js'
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
  const [itemsById, views, backtests] = [byId(items), byId(inForce), byId(tried)]
  const isInForce = coveredBy(inForce)
  const written = tried
    .flatMap((rule) => asWritten(rule, itemsById.get(rule.id), views.get(rule.id)) ?? [])
    .filter(({ candidate }) => !candidate || !isInForce(candidate))
  const broken = written.filter((rule) => rule.broken > 0)

  const isNear = (item: KnownItem): boolean => item.scope === memory.scope
  const isShown = coveredBy(broken.flatMap(({ candidate }) => candidate ?? []))
  const repeated = (await memory.knowledge({ status: 'candidate', all: true }))
    .filter((item) => scopes.includes(item.scope) && item.kind !== 'procedure' && timesSaid(item).sessions > 1)
    .filter((item) => !isNear(item) || !(isInForce(item) || isShown(item)))
    .map((candidate) => ({
      ...timesSaid(candidate),
      candidate,
      backtest: isNear(candidate) ? backtests.get(candidate.id) : undefined,
    }))
  return { broken, unbroken: written.length - broken.length, repeated }
}

/** Nothing for a candidate that was only said. */
function asWritten(rule: RuleBacktest, item?: KnownItem, view?: WrittenRuleView): BrokenRule | undefined {
  const quote = item?.evidence.find((each) => isWritten(each) && !each.goneAt)
  if (view) return { ...rule, file: quote?.file ?? view.sources[0]?.file, line: quote?.line }
  if (item?.status !== 'candidate' || !quote) return undefined
  return { ...rule, file: quote.file, line: quote.line, candidate: item }
}

/** Of two with one id, the first counts. */
function byId<Each extends { id: string }>(all: readonly Each[]): Map<string, Each> {
  return new Map(all.toReversed().map((each) => [each.id, each]))
}
