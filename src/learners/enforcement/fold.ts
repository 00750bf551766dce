// How each event changes a session's activity and the rules' records.

import type { Action } from '../../calls/actions/action.js'
import type { EnforcementEvent } from '../../events/enforcement-events.js'
import type { CallEvent, LedgerEvent } from '../../events/events.js'
import type { CallOutcome, Fold, FoldResult } from '../../ledger/ledger.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type Activity, actionsInSession, afterCall, afterFinish, afterMessage, editActivity } from './activity.js'

/** What has come of one written rule, in one scope. */
export interface RuleRecord {
  /** Calls that ran, and turns that ended, against it. */
  broken: number
  held: number
  /** Holds after which it was broken anyway. */
  overridden: number
  reminded: number
  lastAt?: string
}

/** What folding a call gives back, so that `record` can judge the call by what came before it. */
export interface RecordedActions extends FoldResult {
  before: Activity
  actions: Action[]
  outcome: CallOutcome
}

export const RULE_RECORDS: Collection<RuleRecord> = {
  name: 'written rule record',
  empty: () => ({ broken: 0, held: 0, overridden: 0, reminded: 0 }),
}

/** The gate is not asked: a session's activity teaches nothing, and decides only about that session's own calls. */
export const foldEnforcement: Fold = async (data, event, earlier): Promise<RecordedActions | undefined> => {
  switch (event.type) {
    case 'call': {
      const outcome = earlier.find((result) => result.outcome)?.outcome
      return outcome && foldCall(data, event, outcome)
    }
    case 'turn': {
      const activity = await editActivity(data, event.source, event.session)
      Object.assign(activity, afterMessage(activity, event, event.seq))
      break
    }
    case 'hold':
      if (event.written) await countHold(data, { ...event, session: event.call.session, rules: event.written.rules })
      break
    case 'breach':
    case 'reminder':
    case 'finish':
    case 'compaction':
      await foldRuleEvent(data, event)
  }
  return undefined
}

export function isRecordedActions(result: FoldResult): result is RecordedActions {
  return 'actions' in result
}

async function foldCall(
  data: ScopeStore,
  { call, source, at, amends }: LedgerEvent<CallEvent>,
  outcome: CallOutcome,
): Promise<RecordedActions | undefined> {
  const activity = await editActivity(data, source, call.session)
  const before = { ...activity }
  const { agent, branch } = call
  const actions = actionsInSession(before, call, outcome.paths)
  const isAmendment = amends !== undefined
  const after = afterCall(before, { ...outcome, at, agent, branch, actions, amends: isAmendment })
  Object.assign(activity, after, { cwd: outcome.paths.cwd })
  return isAmendment ? undefined : { before, actions, outcome }
}

async function foldRuleEvent(data: ScopeStore, event: LedgerEvent<EnforcementEvent>): Promise<void> {
  const activity = await editActivity(data, event.source, event.session)
  if (event.type === 'compaction') activity.shown = []
  else if (event.type === 'finish') {
    Object.assign(activity, afterFinish(activity, event.agent, event.rules.length > 0))
    await countHold(data, event)
  } else if (event.type === 'reminder') {
    activity.shown = [...activity.shown, ...event.rules]
    for (const id of event.rules) (await editRecord(data, id, event.at)).reminded++
  } else {
    for (const id of event.rules) {
      const record = await editRecord(data, id, event.at)
      record.broken++
      if (activity.holding.includes(id)) record.overridden++
    }
    activity.holding = activity.holding.filter((id) => !event.rules.includes(id))
  }
}

async function countHold(
  data: ScopeStore,
  { source, session, at, rules }: { source: string; session: string; at: string; rules: string[] },
): Promise<void> {
  const activity = await editActivity(data, source, session)
  activity.holding = [...new Set([...activity.holding, ...rules])]
  activity.heldSincePrompt = [...new Set([...(activity.heldSincePrompt ?? []), ...rules])]
  for (const id of rules) (await editRecord(data, id, at)).held++
}

async function editRecord(data: ScopeStore, id: string, at: string): Promise<RuleRecord> {
  const record = await data.documents.edit(RULE_RECORDS, id)
  if (at > (record.lastAt ?? '')) record.lastAt = at
  return record
}
