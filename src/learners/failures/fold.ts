import type { CallEvent, HoldEvent, LedgerEvent, ProbeEvent, RuleControlEvent } from '../../events/events.js'
import type { Fold } from '../../ledger/ledger.js'
import { type Assessment, assess } from './analyse.js'
import type { Features } from './features.js'
import { leadingFix } from './fix/fix.js'
import { type Bench, benchOf, heedSuccess, rulesTouchedBy, saveRule, unlearn } from './learn.js'
import { learnFailure } from './learn-failure.js'
import { learnFixes } from './learn-fix.js'
import { countHold, countRetest } from './rules/retest.js'
import { observe, type Rule } from './rules/rule.js'
import { type Situation, situationOf } from './situation.js'
import { noteInputs } from './state/known-inputs.js'
import { notePaths } from './state/known-paths.js'
import { CHECKOUTS, MAX_HOLDS, type Session, sessionOf } from './state/session.js'
import { countOne, countVerdict, TALLY } from './state/tally.js'

/** The failure learner: how each event changes a scope's rules. */
export function foldFailures(features: Features): Fold {
  return async (data, event) => {
    const bench = benchOf(data, features)
    switch (event.type) {
      case 'call':
        await foldCall(bench, event)
        break
      case 'hold':
        await foldHold(bench, event)
        break
      case 'probe':
      case 'mute':
      case 'unmute':
      case 'approve':
        await foldRuleEvent(bench, event)
    }
    return { trustEvidence: bench.trustEvidence }
  }
}

async function foldCall(bench: Bench, event: LedgerEvent<CallEvent>): Promise<void> {
  const assessment = await assess(bench, event)
  const { situation, judgement } = assessment
  if (event.amends !== undefined && (event.barred || !(await takeBack(bench, assessment)))) return
  const state = await sessionOf(bench.data, event)
  const wasHeld = judgement.class !== 'declined' && spendPass(state, situation)
  if (event.barred === 'untrusted') return

  const tally = await bench.data.documents.edit(TALLY)
  await keepSituation(bench, state, situation)
  await countVerdict(bench.data.documents, event.at, judgement.class, 1)
  if (judgement.class === 'declined') return
  if (wasHeld) tally.overridden[judgement.failure ? 'failed' : 'worked']++
  for (const rule of await rulesTouchedBy(bench, assessment)) await heedSuccess(bench, assessment, rule)
  // Frozen, a call may still retire a rule, but teaches nothing.
  if (!event.barred) await notePaths(bench.data, judgement.proven)
  if (!event.barred && situation.parsed.family === 'json')
    for (const step of judgement.proven) await noteInputs(bench.data, step)
  if (!event.barred) await learnFailure(bench, assessment)
  if (!event.barred && bench.features.has('fixes')) await learnFixes(bench, state, assessment)
  if (event.at > tally.latestAt) tally.latestAt = event.at
}

/** Undoes the poorer copy of a call. Returns false when the richer one tells nothing new. */
async function takeBack(bench: Bench, richer: Assessment): Promise<boolean> {
  const copies: Assessment[] = []
  for (let seq = richer.event.amends; seq !== undefined; seq = copies.at(-1)?.event.amends) {
    const copy = await bench.data.events.get(seq)
    if (copy?.type !== 'call') return false
    copies.push(await assess(bench, copy))
  }
  const [poorer = richer] = copies
  if (poorer.judgement.class === richer.judgement.class && poorer.lesson?.rule === richer.lesson?.rule) return false
  await countVerdict(bench.data.documents, poorer.event.at, poorer.judgement.class, -1)
  // An earlier amendment that told nothing new left the evidence under the copy before it.
  for (const copy of copies) await unlearn(bench, copy)
  return true
}

/** An outcome ends the hold on its call, so the next attempt is judged afresh. */
function spendPass(state: Session, { holdKey }: Situation): boolean {
  const before = state.holds.length
  state.holds = state.holds.filter(({ key }) => key !== holdKey)
  return state.holds.length < before
}

async function foldHold(bench: Bench, event: LedgerEvent<HoldEvent>): Promise<void> {
  const { holdKey } = await situationOf(bench, event)
  const state = await sessionOf(bench.data, event)
  state.holds = [...state.holds.slice(1 - MAX_HOLDS), { key: holdKey, callId: event.call.id, event: event.seq }]
  await countOne(bench.data.documents, event.at, 'holds')
  const rule = await bench.data.rules.get<Rule>(event.advice.id)
  if (rule) await countHold(bench.data, rule, event.source, event.at)
}

async function foldRuleEvent(bench: Bench, event: LedgerEvent<ProbeEvent | RuleControlEvent>): Promise<void> {
  const rule = await bench.data.rules.get<Rule>(event.rule)
  if (rule && event.type === 'probe') await countRetest(bench.data, rule, event.source)
  if (!rule || event.barred === 'untrusted') return
  const fix = leadingFix(rule.fixes)
  if (event.type === 'probe') observe(rule, { what: event.found ? 'found' : 'changed', at: event.at, event: event.seq })
  else if (event.type !== 'approve') rule.muted = event.type === 'mute'
  else if (fix) fix.approved = true
  await saveRule(bench, rule)
}

/** Keeps what a call shows of its session and its checkout. */
async function keepSituation({ data }: Bench, state: Session, { cwd, checkouts }: Situation): Promise<void> {
  if (!state.seen) (await data.documents.edit(TALLY)).sessions++
  state.seen = true
  state.cwd = cwd
  if (checkouts !== (await data.documents.get(CHECKOUTS)).tops) (await data.documents.edit(CHECKOUTS)).tops = checkouts
}
