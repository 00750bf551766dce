import { countHolds } from '../../../ledger/holds/counts.js'
import type { RuleFilter, RuleGroup } from '../../../store/tables/rule-listing.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { type CauseName, isLasting, type VerdictClass } from '../classify/causes.js'
import { lapsedBefore } from '../rules/confidence.js'
import type { Rule } from '../rules/rule.js'
import { groupWith, type RuleProfile } from '../rules/status.js'
import { costInCalls, storedRules } from '../rules/storage.js'
import { DAYS, type DayCounts, isFailure, TALLY } from '../state/tally.js'
import { loadRuleView, type RuleView, type Viewer } from './views.js'

/** What has been seen, in counts. */
export interface Counts {
  sessions: number
  calls: number
  /** Calls that ran and failed, red tests included. */
  failures: number
  /** Those that say something lasting about the call. */
  lasting: number
  /** Those of a part that had failed before. */
  repeats: number
  holds: number
  /** Held calls that the agent ran without what the hold asked for, by how they ended. */
  overridden: { failed: number; worked: number }
  verdicts: Partial<Record<VerdictClass, number>>
}

/** A failure that keeps coming back, with a change to the project or machine that would end it. None is muted. */
export interface Defect {
  rule: RuleView
  repair: string
}

/** Its lists leave out rules that have retired or expired, and edits that missed in only one session. */
export interface Report extends Counts {
  scopes: string[]
  /** Failures that happened more than once, the costliest first. */
  costliest: RuleView[]
  /** Failures that happened once and have a fix ready. */
  fixed: RuleView[]
  defects: Defect[]
  /** Rules whose fix waits for a reviewer's approval. */
  awaitingApproval: RuleView[]
}

/** One day's counts. */
export interface Day extends DayCounts {
  /** In UTC, as `2026-01-31`. */
  day: string
}

/** One session's mistake is the agent's; the same one in this many sessions is the project's. */
const DEFECT_SESSIONS = 3
const READ_AT_ONCE = 100
/** The agent's picture of a file was out of date, which says nothing about the project. */
const EDIT_MISMATCHES: CauseName[] = ['no-match', 'unread']

export async function loadCounts(scopes: ScopeStore[]): Promise<Counts> {
  const counts = { sessions: 0, calls: 0, failures: 0, lasting: 0, repeats: 0, holds: 0 }
  const verdicts: Counts['verdicts'] = {}
  for (const data of scopes) {
    const tally = await data.documents.get(TALLY)
    for (const name of ['sessions', 'repeats', 'holds'] as const) counts[name] += tally[name]
    for (const [verdict, count] of Object.entries(tally.verdicts) as [VerdictClass, number][]) {
      if (count > 0) verdicts[verdict] = (verdicts[verdict] ?? 0) + count
      counts.calls += count
      if (isFailure(verdict)) counts.failures += count
      if (isLasting(verdict)) counts.lasting += count
    }
  }
  const { failed, worked } = (await countHolds(scopes, {})).repeats
  return { ...counts, overridden: { failed, worked }, verdicts }
}

/** Every day on which something happened, oldest first. */
export async function loadActivity(scopes: ScopeStore[]): Promise<Day[]> {
  const days = new Map<string, Day>()
  for (const { documents } of scopes) {
    const counted = await documents.all(DAYS)
    const { current } = await documents.get(TALLY)
    if (current) counted.set(current.day, current.counts)
    for (const [day, counts] of counted) {
      const sum = days.get(day) ?? { day, ...DAYS.empty() }
      for (const name of ['calls', 'failures', 'repeats', 'holds'] as const) sum[name] += counts[name]
      days.set(day, sum)
    }
  }
  return [...days.values()].sort((a, b) => a.day.localeCompare(b.day))
}

export async function loadReport(scopes: ScopeStore[], limit: number, viewer: Viewer): Promise<Report> {
  const stored = new Set<string>()
  for (const data of scopes) for (const profile of await storedRules(data).listing.profiles()) stored.add(profile)
  const top = async (filter: RuleFilter, wanted?: (rule: RuleView) => unknown): Promise<RuleView[]> => {
    const rules: RuleView[] = []
    for (const data of scopes) rules.push(...(await loadCostliest(data, { filter, wanted, limit }, viewer)))
    rules.sort((a, b) => costInCalls(b) - costInCalls(a) || b.lostMs - a.lostMs || b.lastAt.localeCompare(a.lastAt))
    return rules.slice(0, limit)
  }
  const current = (wanted: (profile: RuleProfile) => boolean = () => true): RuleGroup => ({
    ...groupWith(stored, (profile) => profile.state !== 'retired' && wanted(profile)),
    since: lapsedBefore(viewer.now),
  })
  // The bound on failures follows from the one on sessions, and lets the query use an index.
  const widespread = { within: current(), minSessions: DEFECT_SESSIONS, minFailures: DEFECT_SESSIONS }
  return {
    scopes: scopes.map(({ scope }) => scope),
    ...(await loadCounts(scopes)),
    costliest: await top({ within: current(), minFailures: 2 }),
    fixed: await top({ within: current(({ hasFix }) => hasFix), maxFailures: 1 }, (rule) => rule.fix),
    defects: (await top(widespread, (rule) => !rule.muted && repairOf(rule))).map((rule) => ({
      rule,
      repair: repairOf(rule) ?? '',
    })),
    awaitingApproval: viewer.reviews ? await top({ within: current(({ isRisky }) => isRisky) }) : [],
  }
}

/** At least `limit` of a scope's costliest rules that are wanted, if it has so many. */
async function loadCostliest(
  data: ScopeStore,
  { filter, wanted, limit }: { filter: RuleFilter; wanted?: (rule: RuleView) => unknown; limit: number },
  viewer: Viewer,
): Promise<RuleView[]> {
  const found: RuleView[] = []
  for (let offset = 0; found.length < limit; offset += READ_AT_ONCE) {
    const rules = await storedRules(data).listing.costliest(filter, READ_AT_ONCE, offset)
    for (const rule of rules) {
      const cheapest = found[limit - 1]
      if (cheapest && costInCalls(rule) < costInCalls(cheapest)) break
      if (isOneOffMismatch(rule)) continue
      const view = await loadRuleView(data, rule, viewer)
      if (!wanted || wanted(view)) found.push(view)
    }
    if (rules.length < READ_AT_ONCE) break
  }
  return found
}

function isOneOffMismatch({ cause, sessions }: Rule): boolean {
  return EDIT_MISMATCHES.includes(cause) && sessions === 1
}

function repairOf({ culprit: { kind, name }, class: verdict, fix }: RuleView): string | undefined {
  if (verdict === 'precondition') return fix?.use && `Run \`${fix.use}\` as part of setting up a checkout.`
  if (kind === 'error') return fix?.use && `Make whatever meets it run \`${fix.use}\` first.`
  if (verdict === 'permission') return 'Grant the permission, or tell agents that this is off limits.'
  if (kind === 'program') return `Install \`${name}\`${fix?.use ? `, or make it run \`${fix.use}\`` : ''}.`
  if (kind === 'module') return `Install \`${name}\`.`
  if (kind === 'script') return `Add a \`${name}\` task${fix?.use ? ` that runs \`${fix.use}\`` : ''}.`
  if (kind === 'path')
    return fix?.use
      ? `Rename \`${fix.use}\`, or correct the docs that point here.`
      : 'Look for docs or instructions that still point here.'
  if (kind === 'whole') return 'Split the file.'
  if (kind === 'table' || kind === 'column') return "Put the schema in the agent's prompt."
  if (kind === 'tool') return 'Repair the tool, or remove it from the agent.'
  return verdict === 'usage' ? "Say what works in the agent's instructions." : undefined
}
