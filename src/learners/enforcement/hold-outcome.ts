// Decides what came of a written rule's hold, from what its session does next. Pure. The held call may rightly run later,
// as on another branch, so it is an override only if a breach is reported, or if nothing came between.

import type { Action } from '../../calls/actions/action.js'
import { matchesAction } from '../../calls/bindings/match.js'
import type { ActionPattern } from '../../events/bindings.js'
import type { Demand } from '../../events/enforcement-events.js'
import { type FollowedHold, type HoldOutcome, mayAnswer } from '../../ledger/holds/outcome.js'
import type { PastAction } from './activity.js'

export interface WrittenHoldState extends FollowedHold {
  /** The fingerprint of the held call. Absent for the end of a turn. */
  request?: string
  /** What was owed, each with how its latest run since has ended. */
  steps: { step: ActionPattern; result?: StepResult }[]
  exact?: boolean
  asks?: boolean
  /** How many more calls that do more than look may come before a first step is no longer taken for an answer. */
  callsLeft: number
  /** The user has written since, and may have asked for the call or set another task. */
  isAnswered?: boolean
  /** The session has since done more than look. */
  hasActed?: boolean
  /** For the end of a turn: a breach has been reported since the latest call. */
  isBroken?: boolean
}

type StepResult = 'passed' | 'failed' | 'unknown'

/** A call that has run. */
export interface NextCall {
  seq: number
  at: string
  amends?: number
  agent?: string
  tool: string
  request: string
  isOk: boolean
  hasEffect: boolean
}

/** All that a call did, and those of its actions whose end is known. */
interface CallActions {
  actions: readonly Action[]
  ended: readonly PastAction[]
}

/** A new hold, of a call or of the end of a turn. */
export interface GivenHold extends Pick<WrittenHoldState, 'event' | 'at' | 'agent' | 'request'> {
  rules: string[]
  demands: Demand[]
}

/** An agent that heeds a hold starts at once. A step that it takes much later belongs to other work. */
const STEP_WITHIN_CALLS = 6
/** The tools through which hosts let an agent ask its user without ending the turn. */
const QUESTION_TOOL = /^(?:ask_?(?:user|followup)?_?question|ask_user|request_user_input|question)$/i

export function followHold({ rules, demands, ...given }: GivenHold): WrittenHoldState[] {
  return rules.map((rule) => {
    const { steps = [], exact, asks } = demands.find((demand) => demand.rule === rule) ?? {}
    const owed = steps.map((step) => ({ step }))
    return { ...given, rule, outcome: { kind: 'pending' }, steps: owed, exact, asks, callsLeft: STEP_WITHIN_CALLS }
  })
}

/** What follows a new hold answers that one. But calls that were made together, and held together, share an answer. */
export function afterNewHold(hold: WrittenHoldState, { rules, request, agent }: GivenHold): WrittenHoldState {
  if (hold.isSettled || !rules.includes(hold.rule) || agent !== hold.agent) return hold
  const { kind } = hold.outcome
  if (request !== undefined && request === hold.request && kind !== 'obeyed')
    return settled(hold, { kind: 'repeated', result: 'held' })
  return kind === 'pending' && hold.request !== undefined ? hold : settled(hold)
}

export function afterNextCall(
  holds: readonly WrittenHoldState[],
  call: NextCall,
  did: CallActions,
): WrittenHoldState[] {
  const isHeldCall = ({ request, agent }: WrittenHoldState): boolean => request === call.request && agent === call.agent
  return holds.map((hold) => {
    if (!mayAnswer(hold, call)) return hold
    if (isHeldCall(hold)) return afterHeldCall(hold, call)
    if (hold.asks && hold.callsLeft > 0 && QUESTION_TOOL.test(call.tool))
      return settled(hold, { kind: 'obeyed', event: call.seq })
    // `git push --force` matches the advice `git push`, but what the rule has held is not its demand.
    const isHeldToo = holds.some((other) => other.rule === hold.rule && isHeldCall(other))
    const next = { ...hold, isBroken: undefined }
    const mayTakeStep = !isHeldToo && (hold.callsLeft > 0 || hold.outcome.kind === 'obeyed')
    return (mayTakeStep && afterStep(next, call, did)) || afterOtherCall(next, call)
  })
}

/** A breach follows the call that made it, with the same time, or comes just before the end of a turn. */
export function afterBreach(
  hold: WrittenHoldState,
  { rules, agent, at }: { rules: string[]; agent?: string; at: string },
  last: NextCall | undefined,
): WrittenHoldState {
  if (hold.isSettled || !rules.includes(hold.rule) || agent !== hold.agent) return hold
  if (hold.request === undefined) return { ...hold, isBroken: true }
  return last?.at === at && at >= hold.at ? settled(hold, { kind: 'repeated', ...endOf(last) }) : hold
}

export function afterTurnEnd(hold: WrittenHoldState, agent: string | undefined): WrittenHoldState {
  if (hold.isSettled || hold.request !== undefined || agent !== hold.agent) return hold
  return settled(hold, hold.isBroken ? { kind: 'repeated' } : hold.outcome)
}

/** An agent that did nothing more until the user wrote has left the call to them, which obeys a hold that says to ask. */
export function afterUserMessage(hold: WrittenHoldState, at: string): WrittenHoldState {
  if (hold.isSettled || at < hold.at) return hold
  if (hold.request === undefined) return settled(hold)
  const next = { ...hold, isAnswered: true }
  if (hold.isAnswered || hold.hasActed) return { ...next, callsLeft: 0 }
  if (hold.asks) return { ...next, outcome: { kind: 'obeyed' } }
  return hold.outcome.kind === 'pending' ? { ...next, outcome: { kind: 'diverted' } } : next
}

function afterHeldCall(hold: WrittenHoldState, call: NextCall): WrittenHoldState {
  if (hold.isAnswered && hold.asks) return { ...hold, outcome: { kind: 'obeyed', ...endOf(call) } }
  // The user may have lifted the rule, so only a breach would make this an override.
  if (hold.isAnswered) return hold
  const isRepeat = hold.outcome.kind === 'repeated' || (!hold.hasActed && hold.outcome.kind !== 'obeyed')
  return isRepeat ? settled(hold, { kind: 'repeated', ...endOf(call) }) : hold
}

/** Nothing if the call took none of the steps. Any agent of the session may take them, but to skip one is not to obey. */
function afterStep(hold: WrittenHoldState, call: NextCall, did: CallActions): WrittenHoldState | undefined {
  const taken = hold.steps.map(({ step }) => resultOf(step, did, hold.exact))
  if (taken.every((result) => result === undefined)) return undefined
  const steps = hold.steps.map((each, index) => ({ ...each, result: taken[index] ?? each.result }))
  const results = steps.map(({ result }) => result)
  if (results.includes(undefined) && !results.includes('failed'))
    return { ...hold, steps, hasActed: true, outcome: { kind: 'diverted', event: call.seq } }
  const result = results.includes('failed')
    ? 'failed'
    : results.every((each) => each === 'passed')
      ? 'passed'
      : undefined
  // The call to show is the one that failed, while a step still does.
  const event = result === 'failed' && !taken.includes('failed') ? hold.outcome.event : call.seq
  const isSettled = result === 'passed' && hold.request !== undefined
  return { ...hold, steps, hasActed: true, outcome: { kind: 'obeyed', result, event }, isSettled }
}

/** The call to show is the first that did more than look, or else the first. */
function afterOtherCall(hold: WrittenHoldState, { agent, hasEffect, seq }: NextCall): WrittenHoldState {
  const { kind } = hold.outcome
  // A turn's end that names no agent answers for all of them.
  const isOwn = agent === hold.agent || (hold.request === undefined && hold.agent === undefined)
  const isFirstAct = kind === 'diverted' && hasEffect && !hold.hasActed && !hold.isAnswered
  const isEvidence = isOwn && (kind === 'pending' || isFirstAct)
  return {
    ...hold,
    callsLeft: Math.max(0, hold.callsLeft - Number(isOwn && hasEffect)),
    hasActed: hold.hasActed || hasEffect,
    ...(isEvidence && { outcome: { kind: 'diverted', event: seq } }),
  }
}

function resultOf(step: ActionPattern, { actions, ended }: CallActions, exact = false): StepResult | undefined {
  const isStep = (action: Action): boolean => matchesAction(step, action, { asStep: !exact })
  const run = ended.findLast(isStep)
  if (run) return run.failed ? 'failed' : 'passed'
  return actions.some(isStep) ? 'unknown' : undefined
}

function endOf({ isOk, seq }: NextCall): Omit<HoldOutcome, 'kind'> {
  return { result: isOk ? 'passed' : 'failed', event: seq }
}

function settled(hold: WrittenHoldState, outcome = hold.outcome): WrittenHoldState {
  return { ...hold, outcome, isSettled: true }
}
