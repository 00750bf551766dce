import type { CallEvent, LedgerEvent } from '../ledger/events.js'
import { REDACTED } from '../ledger/redact.js'
import type { Blame } from './blame.js'
import { CAUSES } from './causes.js'
import { type Bench, heedSuccesses, saveRule, witness } from './evidence.js'
import type { Features } from './features.js'
import { type Rule, ruleId } from './rule.js'
import { type Situation, situationOf } from './situation.js'
import { TALLY } from './tally.js'
import { type Failure, judge } from './verdict.js'

/** A failure that arrives late is checked against this many newer events, and parsed against this many of them. */
const LATE_SEARCH = { among: 5000, limit: 25 }

/** What a failure's rule is about, or nothing if no rule could tell the call from another. */
export function subjectOf(
  { parsed }: Situation,
  failure: Failure,
  redacted: boolean,
  features: Features,
): Blame | undefined {
  const named = features.has('blame') ? failure.blame : undefined
  if (named && !named.part.key.includes(REDACTED)) return named
  // With its secret gone, the call looks just like one with the right secret.
  if (redacted) return undefined
  const runsProjectCode = parsed.steps.some(
    (step) => step.checksWork || step.parts.some(({ kind }) => kind === 'script' || kind === 'path'),
  )
  const fragile =
    CAUSES[failure.cause].fragile || parsed.family === 'sql' || (runsProjectCode && failure.cause !== 'syntax')
  return { part: fragile ? parsed.exact : { ...parsed.exact, restsOn: undefined } }
}

export function hasRedaction({ call }: CallEvent): boolean {
  return JSON.stringify(call.input).includes(REDACTED)
}

/** Creates or confirms the rule that a failure calls for. */
export async function learnFailure(
  bench: Bench,
  situation: Situation,
  failure: Failure,
  subject: Blame,
  event: LedgerEvent<CallEvent>,
): Promise<Rule> {
  const { at, session, checkout, parsed, machine } = situation
  const { kind, key, name, owner, restsOn, local } = subject.part
  const id = ruleId(event.scope, subject, machine)
  const last = { at, session, checkout, call: parsed.text, error: failure.error }
  const known = await bench.data.rules.get<Rule>(id)
  const rule: Rule = known ?? {
    id,
    part: { kind, key, name, owner, restsOn },
    also: subject.also,
    unless: subject.unless,
    machine: local ? (machine ?? '') : undefined,
    cause: failure.cause,
    last,
    firstAt: at,
    failures: 0,
    sessions: 1,
    lostMs: 0,
    lostCalls: 0,
    record: { near: { right: 0, wrong: 0 }, far: { right: 0, wrong: 0 } },
    history: [],
    fixes: [],
  }
  await witness(bench, { rule, part: subject.part, step: subject.step }, situation, 'failed', event.seq)
  if (session !== rule.last.session) rule.sessions++
  if (at >= rule.last.at) Object.assign(rule, { last, cause: failure.cause, part: { ...rule.part, restsOn } })
  if (at < rule.firstAt) rule.firstAt = at
  rule.lostMs += event.result.durationMs ?? 0
  await saveRule(bench, rule)

  const tally = await bench.data.documents.get(TALLY)
  if (known) tally.repeats++
  if (at < tally.latestAt && at === rule.last.at) await heedLaterCalls(bench, rule, event)
  return rule
}

/** Last month's failure must not raise a rule against what worked yesterday. */
async function heedLaterCalls(bench: Bench, rule: Rule, event: LedgerEvent): Promise<void> {
  const [word = ''] = (rule.part.name.match(/[\p{L}\p{N}]+/gu) ?? []).toSorted((a, b) => b.length - a.length)
  const later = (await bench.data.events.laterCalls(event, word, LATE_SEARCH)) as LedgerEvent<CallEvent>[]
  for (const { call, result, at, seq } of later.sort((a, b) => a.at.localeCompare(b.at) || a.seq - b.seq)) {
    const situation = await situationOf(bench.data, call, at, bench.features)
    await heedSuccesses(bench, situation, judge(situation.parsed, result), seq, rule)
  }
}
