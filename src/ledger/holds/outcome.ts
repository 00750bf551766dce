// What can come of a hold, for rules of both kinds. Each learner follows its own holds, and saves their outcomes here.
// The log, a written rule's record and the report all read these rows, so they cannot disagree.

import { digest } from '../../events/digest.js'
import type { EventHeader } from '../../events/events.js'
import type { HoldRow } from '../../store/tables/holds.js'
import type { ScopeStore } from '../../store/transaction.js'

/** A hold by several rules has the first of these that any of them has. */
export const OUTCOME_KINDS = ['repeated', 'pending', 'obeyed', 'diverted', 'shadow'] as const
export const OUTCOME_RESULTS = ['passed', 'failed', 'predicted', 'held'] as const

/**
 * `obeyed`: the agent ran the fix or the owed step, or left the call to the user. `repeated`: it made the call again, or
 * ended its turn, without that. `diverted`: it went another way. `pending`: it has done nothing yet. `shadow`: it was never
 * held, so the result is that of the call itself.
 */
export type OutcomeKind = (typeof OUTCOME_KINDS)[number]

export interface HoldOutcome {
  kind: OutcomeKind
  /** How that ended. `predicted` is the very failure that a learned rule foretold, and `held` is another hold. */
  result?: (typeof OUTCOME_RESULTS)[number]
  /** The `seq` of the call that shows it. */
  event?: number
}

/** A hold whose session is still watched for what the agent does next. */
export interface FollowedHold {
  /** The `seq` of the hold. */
  event: number
  rule: string
  at: string
  agent?: string
  outcome: HoldOutcome
  /** Only a fuller report of the call that settled it can still change its outcome. */
  isSettled?: boolean
}

/** Of one session. An older one keeps the outcome that it has. */
export const MAX_FOLLOWED = 24

/** The held call ran, or the turn ended, without what the hold asked for. */
export function isOverridden({ kind, result }: HoldOutcome): boolean {
  return kind === 'repeated' && result !== 'held'
}

/** Whether a call can be the answer to a hold. One that arrives late from a log may have come before it. */
export function mayAnswer(hold: FollowedHold, { at, amends }: { at: string; amends?: number }): boolean {
  return at >= hold.at && (!hold.isSettled || (amends !== undefined && amends === hold.outcome.event))
}

export function outcomeOfRow({
  outcome,
  result,
  shown_by,
}: Pick<HoldRow, 'outcome' | 'result'> & Partial<HoldRow>): HoldOutcome {
  return { kind: outcome, ...(result && { result }), ...(shown_by && { event: shown_by }) } as HoldOutcome
}

/** How a session is named in the rows, which hold no one's words. */
export function sessionKey(session: string): string {
  return digest(session)
}

/** Enters a hold in the log, with nothing done about it yet. */
export async function logHold(
  data: ScopeStore,
  { seq, at, source, shadow }: EventHeader & { shadow?: true },
  session: string,
  rules: readonly string[],
): Promise<void> {
  const outcome: OutcomeKind = shadow ? 'shadow' : 'pending'
  const shared = { seq, at, source, session: sessionKey(session), outcome, result: null, shown_by: null }
  for (const [index, rule] of [...new Set(rules)].entries())
    await data.holds.put({ ...shared, rule, leads: Number(index === 0) })
}

/** Saves the outcomes that differ between two states of the same holds, and returns the later state. */
export async function saveOutcomes<Hold extends FollowedHold>(
  data: ScopeStore,
  before: readonly Hold[],
  after: Hold[],
): Promise<Hold[]> {
  for (const [index, hold] of after.entries())
    if (JSON.stringify(hold.outcome) !== JSON.stringify(before[index]?.outcome)) await saveOutcome(data, hold)
  return after
}

async function saveOutcome(data: ScopeStore, { event, rule, outcome }: FollowedHold): Promise<void> {
  const changes = { outcome: outcome.kind, result: outcome.result ?? null, shown_by: outcome.event ?? null }
  const rows = (await data.holds.rowsOf(event)).map((row) => (row.rule === rule ? { ...row, ...changes } : row))
  const [leading] = rows.toSorted((a, b) => rank(outcomeOfRow(a)) - rank(outcomeOfRow(b)))
  for (const row of rows) {
    const leads = Number(row === leading)
    if (row.rule === rule || row.leads !== leads) await data.holds.put({ ...row, leads })
  }
}

/** Within a kind, an override comes before a repeat that was held, and a step that failed before one that passed. */
function rank(outcome: HoldOutcome): number {
  const isWorse = isOverridden(outcome) || (outcome.kind === 'obeyed' && outcome.result !== 'passed')
  return 2 * OUTCOME_KINDS.indexOf(outcome.kind) - Number(isWorse)
}
