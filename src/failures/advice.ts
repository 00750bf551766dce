import { hostname } from 'node:os'
import { eventId } from '../ledger/event-id.js'
import type { CallEvent, LedgerEvent } from '../ledger/events.js'
import { isPassing, teaches } from './causes.js'
import type { Bench } from './evidence.js'
import { type Fix, offeredFix, publicFix } from './fix/fix.js'
import { hasRedaction, subjectOf } from './learn-failure.js'
import type { Probe } from './probe.js'
import { isLive, keysOf, type Match, matchesOf, type Rule, ruleId } from './rule.js'
import type { Situation } from './situation.js'
import { confidenceOf, distanceOf, hasLapsed, KIND_RECORDS, mayHold, predicts } from './standing.js'
import type { Judgement } from './verdict.js'
import { fixNote, holdMessage, limitNote, passingNote } from './wording.js'

/** What Hardwon has to say about a call: nearly always nothing. */
export type Advice = { action: 'pass' } | Spoken

export interface Spoken {
  /** A `hold` means that the call should not run; a `note` is shown beside its result. */
  action: 'note' | 'hold'
  /** For `why`. */
  id: string
  message: string
  fix?: Fix
}

export interface Forecast {
  hold?: Spoken
  /** The rules whose premise a probe found gone, and what it saw. */
  outdated: { rule: string; saw: string }[]
}

export const PASS: Advice = Object.freeze({ action: 'pass' })

/** The one hold that a call has earned, if any. It writes nothing. */
export async function forecast(bench: Bench, situation: Situation, probe: Probe | undefined): Promise<Forecast> {
  const { data, features } = bench
  const outdated: Forecast['outdated'] = []
  let best: { rule: Rule; fix?: Fix; rank: number } | undefined
  for (const rule of await data.rules.about<Rule>(keysOf(situation.parsed))) {
    const match = matchesOf(rule, situation.parsed, situation.machine).find((each) => predicts(each, situation))
    if (!match || rule.muted) continue
    const seen = look(match, situation, probe)
    if (seen === 'present') outdated.push({ rule: rule.id, saw: `${match.part.name} exists` })
    if (seen === 'present' || (seen !== 'absent' && features.has('lapse') && hasLapsed(rule, situation.at))) continue
    const distance = features.has('distance') ? distanceOf(rule, situation) : 'far'
    const confidence = confidenceOf(rule, distance, await data.documents.get(KIND_RECORDS), features)
    // A folder's fix is no fix for a file inside it.
    const fix = match.part.implied ? undefined : await standingFix(bench, rule)
    const rank = confidence + (fix ? 1 : 0)
    if (mayHold(rule, confidence, fix !== undefined) && rank > (best?.rank ?? 0)) best = { rule, fix, rank }
  }
  return { outdated, hold: best && spoken('hold', best.rule.id, holdMessage(best.rule, best.fix), best.fix) }
}

/** What to show beside a result that has just been recorded. */
export async function adviseAfter(
  bench: Bench,
  situation: Situation,
  judgement: Judgement,
  event: LedgerEvent<CallEvent>,
): Promise<Advice> {
  const { failure, class: verdict } = judgement
  if (isPassing(verdict)) return spoken('note', eventId(event), passingNote(verdict, eventId(event)))
  const subject =
    failure && teaches(verdict) ? subjectOf(situation, failure, hasRedaction(event), bench.features) : undefined
  const rule = subject && (await bench.data.rules.get<Rule>(ruleId(event.scope, subject, situation.machine)))
  // An agent that guards a step against failure expects it.
  if (!rule || rule.muted || subject.step?.role === 'incidental') return PASS
  const fix = await standingFix(bench, rule)
  if (fix) return spoken('note', rule.id, fixNote(rule, fix), fix)
  return verdict === 'timeout' || verdict === 'translation_refusal' ? spoken('note', rule.id, limitNote(rule)) : PASS
}

/** The rule's fix, unless what it brings in has since failed too. */
export async function standingFix({ data }: Pick<Bench, 'data'>, rule: Rule): Promise<Fix | undefined> {
  const fix = offeredFix(rule.fixes)
  const against = fix?.key ? await data.rules.about<Rule>([fix.key]) : []
  return fix && !against.some((other) => isLive(other) && other.machine === rule.machine) ? publicFix(fix) : undefined
}

function look({ rule, part }: Match, { machine, cwd }: Situation, probe: Probe | undefined): ReturnType<Probe> {
  const saysMissing = rule.cause === 'no-program' || rule.cause === 'no-path'
  if (!probe || !part.premise || !saysMissing || (machine !== undefined && machine !== hostname())) return undefined
  return probe(part.premise, cwd)
}

function spoken(action: Spoken['action'], id: string, message: string, fix?: Fix): Spoken {
  return fix ? { action, id, message, fix } : { action, id, message }
}
