import type { Fold } from '../governance/journal.js'
import type { CallEvent, HoldEvent, LedgerEvent, ProbeEvent, RuleControlEvent } from '../ledger/events.js'
import { teaches } from './causes.js'
import { type Bench, heedSuccesses, saveRule, unlearn } from './evidence.js'
import type { Features } from './features.js'
import { leadingFix } from './fix/fix.js'
import { openFailure } from './fix/open-failure.js'
import { hasRedaction, learnFailure, subjectOf } from './learn-failure.js'
import { followUp } from './learn-fix.js'
import { observe, type Rule } from './rule.js'
import { CHECKOUTS, MAX_HOLDS } from './session.js'
import { type Situation, situationOf } from './situation.js'
import { countVerdict, TALLY } from './tally.js'
import { type Judgement, judge } from './verdict.js'

/** The failure learner: how each event changes a scope's rules. */
export function foldFailures(features: Features): Fold {
  return async (data, event) => {
    const bench = { data, features }
    if (event.type === 'call') await foldCall(bench, event)
    else if (event.type === 'hold') await foldHold(bench, event)
    else if ('rule' in event) await foldRuleEvent(bench, event)
  }
}

async function foldCall(bench: Bench, event: LedgerEvent<CallEvent>): Promise<void> {
  const situation = await enter(bench, event)
  const judgement = judge(situation.parsed, event.result)
  if (event.amends !== undefined && !(await takeBack(bench, situation, judgement, event.amends))) return
  const tally = await bench.data.documents.get(TALLY)
  countVerdict(tally, judgement.class, 1)
  if (judgement.class === 'declined') return

  const { state, holdKey, parsed } = situation
  if (state.holds.some(({ key }) => key === holdKey)) tally.overridden[judgement.failure ? 'failed' : 'worked']++
  state.holds = state.holds.filter(({ key }) => key !== holdKey)

  await heedSuccesses(bench, situation, judgement, event.seq)
  const { failure } = judgement
  const subject =
    failure && teaches(judgement.class) ? subjectOf(situation, failure, hasRedaction(event), bench.features) : undefined
  const rule = failure && subject && (await learnFailure(bench, situation, failure, subject, event))
  const opened = subject && rule && openFailure(rule.id, rule.cause, parsed, subject.part, subject.step)
  if (bench.features.has('fixes')) await followUp(bench, situation, judgement, event.seq, opened)
  if (event.at > tally.latestAt) tally.latestAt = event.at
}

/** Undoes the poorer copy of a call. Returns false when the richer one tells nothing new. */
async function takeBack(bench: Bench, situation: Situation, judgement: Judgement, seq: number): Promise<boolean> {
  let poorer = (await bench.data.events.get(seq)) as LedgerEvent<CallEvent>
  const before = judge(situation.parsed, poorer.result)
  const gist = ({ class: verdict, failure }: Judgement): string =>
    `${verdict} ${failure?.cause} ${failure?.blame?.part.key}`
  if (gist(before) === gist(judgement)) return false
  countVerdict(await bench.data.documents.get(TALLY), before.class, -1)
  // An earlier amendment that told nothing new left the evidence under the first copy.
  for (await unlearn(bench, situation, poorer); poorer.amends !== undefined; await unlearn(bench, situation, poorer)) {
    poorer = (await bench.data.events.get(poorer.amends)) as LedgerEvent<CallEvent>
  }
  return true
}

async function foldHold(bench: Bench, event: LedgerEvent<HoldEvent>): Promise<void> {
  const { state, holdKey } = await enter(bench, event)
  state.holds = [...state.holds.slice(1 - MAX_HOLDS), { key: holdKey, callId: event.call.id, event: event.seq }]
  const tally = await bench.data.documents.get(TALLY)
  tally.holds++
}

async function foldRuleEvent(bench: Bench, event: LedgerEvent<ProbeEvent | RuleControlEvent>): Promise<void> {
  const rule = await bench.data.rules.get<Rule>(event.rule)
  if (!rule) return
  const fix = leadingFix(rule.fixes)
  if (event.type === 'probe') observe(rule, { what: 'found', at: event.at, event: event.seq })
  else if (event.type !== 'approve') rule.muted = event.type === 'mute'
  else if (fix) fix.approved = true
  await saveRule(bench, rule)
}

/** Reads a call's situation, and keeps what it shows of the session and its checkout. */
async function enter({ data, features }: Bench, { call, at }: LedgerEvent<CallEvent | HoldEvent>): Promise<Situation> {
  const situation = await situationOf(data, call, at, features)
  const { state } = situation
  if (!state.seen) (await data.documents.get(TALLY)).sessions++
  Object.assign(state, { seen: true, cwd: situation.cwd })
  Object.assign(await data.documents.get(CHECKOUTS), { tops: situation.checkouts })
  return situation
}
