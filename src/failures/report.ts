import type { ScopeData } from '../store/scope-data.js'
import { teaches, type VerdictClass } from './causes.js'
import { TALLY } from './tally.js'
import { type RuleView, viewsOf } from './views.js'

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
  /** Held calls that the agent ran anyway, by how they ended. */
  overridden: { failed: number; worked: number }
  verdicts: Partial<Record<VerdictClass, number>>
}

/** A failure that keeps coming back, with a change to the project or machine that would end it. */
export interface Defect {
  rule: RuleView
  repair: string
}

export interface Report extends Counts {
  scopes: string[]
  /** Failures that happened more than once, the costliest first. */
  costliest: RuleView[]
  /** Failures that happened once and have a fix ready. */
  fixed: RuleView[]
  defects: Defect[]
  /** Rules whose fix waits for the owner's approval. */
  awaitingApproval: RuleView[]
}

/** One session's mistake is the agent's; the same one in this many sessions is the project's. */
const DEFECT_SESSIONS = 3

export async function countsOf(scopes: ScopeData[]): Promise<Counts> {
  const overridden = { failed: 0, worked: 0 }
  const counts: Counts = {
    sessions: 0,
    calls: 0,
    failures: 0,
    lasting: 0,
    repeats: 0,
    holds: 0,
    overridden,
    verdicts: {},
  }
  for (const data of scopes) {
    const tally = await data.documents.get(TALLY)
    for (const name of ['sessions', 'repeats', 'holds'] as const) counts[name] += tally[name]
    for (const name of ['failed', 'worked'] as const) overridden[name] += tally.overridden[name]
    for (const [verdict, count] of Object.entries(tally.verdicts) as [VerdictClass, number][]) {
      if (count > 0) counts.verdicts[verdict] = (counts.verdicts[verdict] ?? 0) + count
      counts.calls += count
      if (verdict !== 'ok' && verdict !== 'declined') counts.failures += count
      if (teaches(verdict)) counts.lasting += count
    }
  }
  return counts
}

export async function reportOf(scopes: ScopeData[], limit: number, now: string): Promise<Report> {
  const rules: RuleView[] = []
  for (const data of scopes) {
    for await (const rule of viewsOf(data, now)) if (rule.failures > 1 || rule.fix || rule.riskyFix) rules.push(rule)
  }
  rules.sort((a, b) => cost(b) - cost(a) || b.lostMs - a.lostMs || b.lastAt.localeCompare(a.lastAt))
  const first = (wanted: (rule: RuleView) => unknown): RuleView[] => rules.filter(wanted).slice(0, limit)
  const defects = first((rule) => rule.sessions >= DEFECT_SESSIONS && rule.status !== 'retired' && repairOf(rule))
  return {
    scopes: scopes.map(({ scope }) => scope),
    ...(await countsOf(scopes)),
    costliest: first((rule) => rule.failures > 1),
    fixed: first((rule) => rule.failures === 1 && rule.fix && rule.status !== 'retired'),
    defects: defects.map((rule) => ({ rule, repair: repairOf(rule) ?? '' })),
    awaitingApproval: first((rule) => rule.riskyFix),
  }
}

/** In calls: each failure, and each call spent on the way to its fix. */
function cost({ failures, lostCalls }: RuleView): number {
  return failures + lostCalls
}

function repairOf({ culprit: { kind, name }, class: verdict, fix }: RuleView): string | undefined {
  if (verdict === 'precondition') return fix?.use && `Run \`${fix.use}\` as part of setting up a checkout.`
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
