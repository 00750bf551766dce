// How each event changes a session's activity, the outcomes of its holds, and the rules' records.

import type { Action } from '../../calls/actions/action.js'
import { fingerprint } from '../../calls/parse.js'
import { demandsIn } from '../../events/demands.js'
import { digest } from '../../events/digest.js'
import type { EnforcementEvent, FinishEvent } from '../../events/enforcement-events.js'
import type { CallEvent, EventHeader, HoldEvent, LedgerEvent } from '../../events/events.js'
import { logHold, MAX_FOLLOWED, saveOutcomes } from '../../ledger/holds/outcome.js'
import type { CallOutcome, Fold, FoldResult } from '../../ledger/ledger.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'
import {
  type Activity,
  actionsInSession,
  afterCall,
  afterFinish,
  afterMessage,
  editActivity,
  loadActivity,
} from './activity.js'
import {
  afterBreach,
  afterNewHold,
  afterNextCall,
  afterTurnEnd,
  afterUserMessage,
  followHold,
  type NextCall,
  type WrittenHoldState,
} from './hold-outcome.js'
import { RULE_RECORDS, type RuleRecord, recordId } from './record.js'

/** A session's latest holds by written rules. */
interface Followed {
  holds: WrittenHoldState[]
  /** Its latest call, which a breach may be about. */
  last?: NextCall
}

/** What folding a call gives back, so that `record` can judge the call by what came before it. */
export interface RecordedActions extends FoldResult {
  before: Activity
  actions: Action[]
  outcome: CallOutcome
}

export const FOLLOWED: Collection<Followed> = { name: 'followed holds', empty: () => ({ holds: [] }) }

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
      if (event.role === 'user')
        await follow(data, event, ({ holds }) => holds.map((hold) => afterUserMessage(hold, event.at)))
      break
    }
    case 'hold':
      if (event.written && !event.shadow) await foldHold(data, event, event.written.rules)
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
  { call, source, seq, at, amends }: LedgerEvent<CallEvent>,
  outcome: CallOutcome,
): Promise<RecordedActions | undefined> {
  const activity = await editActivity(data, source, call.session)
  const before = { ...activity }
  const { agent, branch } = call
  const actions = actionsInSession(before, call, outcome.paths)
  const isAmendment = amends !== undefined
  const after = afterCall(before, { ...outcome, at, agent, branch, actions, amends: isAmendment })
  Object.assign(activity, after, { cwd: outcome.paths.cwd })
  await follow(data, { source, session: call.session }, (followed) => {
    const { isOk, hasEffect } = outcome
    followed.last = { seq, at, amends, agent, tool: call.tool, request: fingerprint(call), isOk, hasEffect }
    const known = new Set(before.actions)
    const ended = after.actions.filter((action) => !known.has(action))
    return afterNextCall(followed.holds, followed.last, { actions, ended })
  })
  return isAmendment ? undefined : { before, actions, outcome }
}

async function foldRuleEvent(data: ScopeStore, event: LedgerEvent<EnforcementEvent>): Promise<void> {
  const activity = await editActivity(data, event.source, event.session)
  if (event.type === 'compaction') activity.shown = []
  else if (event.type === 'finish') {
    Object.assign(activity, afterFinish(activity, event.agent, event.rules.length > 0 && !event.shadow))
    await follow(data, event, ({ holds }) => holds.map((hold) => afterTurnEnd(hold, event.agent)))
    if (event.shadow) await logHold(data, event, event.session, event.rules)
    else if (event.rules.length > 0) await foldHold(data, event, event.rules)
  } else if (event.type === 'reminder') {
    activity.shown = [...activity.shown, ...event.rules]
    for (const id of event.rules) (await editRecord(data, id, event)).reminded++
  } else {
    for (const id of event.rules) (await editRecord(data, id, event)).broken++
    await follow(data, event, ({ holds, last }) => holds.map((hold) => afterBreach(hold, event, last)))
  }
}

async function foldHold(data: ScopeStore, event: LedgerEvent<HoldEvent | FinishEvent>, rules: string[]): Promise<void> {
  const { session, agent } = event.type === 'hold' ? event.call : event
  const activity = await editActivity(data, event.source, session)
  activity.wasHeld = true
  activity.heldSincePrompt = [...new Set([...(activity.heldSincePrompt ?? []), ...rules])]
  for (const id of rules) await editRecord(data, id, event)

  await logHold(data, event, session, rules)
  const request = event.type === 'hold' ? fingerprint(event.call) : undefined
  const given = { event: event.seq, at: event.at, agent, request, rules, demands: demandsIn(event) }
  const followed = await editFollowed(data, event.source, session)
  const earlier = await saveOutcomes(
    data,
    followed.holds,
    followed.holds.map((hold) => afterNewHold(hold, given)),
  )
  followed.holds = [...earlier, ...followHold(given)].slice(-MAX_FOLLOWED)
}

/** Moves a session's holds on. Most sessions have none, and are spared the read. */
async function follow(
  data: ScopeStore,
  { source, session }: { source: string; session: string },
  decide: (followed: Followed) => WrittenHoldState[],
): Promise<void> {
  if (!(await loadActivity(data, source, session)).wasHeld) return
  const followed = await editFollowed(data, source, session)
  followed.holds = await saveOutcomes(data, followed.holds, decide(followed))
  if (followed.holds.every(({ isSettled }) => isSettled)) followed.last = undefined
}

export function editFollowed(data: ScopeStore, source: string, session: string): Promise<Followed> {
  return data.documents.edit(FOLLOWED, digest(source, session))
}

async function editRecord(data: ScopeStore, id: string, { at, source }: EventHeader): Promise<RuleRecord> {
  const record = await data.documents.edit(RULE_RECORDS, recordId(id, source))
  if (at > (record.lastAt ?? '')) record.lastAt = at
  return record
}
