import type { ProbeTarget } from '../../calls/part.js'
import { reachesData } from '../../calls/structure.js'
import type { ResourceVersions } from '../../events/call.js'
import type { ProbeEvent } from '../../events/events.js'
import { latestPlausibleTime } from '../../events/intake.js'
import { type ActionableAdvice, spoken, standingFix } from './advice.js'
import { CAUSES } from './causes.js'
import { bearingOf, confidenceOf, hasLapsed, KIND_RECORDS, mayHold, predicts } from './confidence.js'
import type { Fix } from './fix/fix.js'
import type { Bench } from './learn.js'
import { type Probe, type ProbeRequest, shift } from './probe.js'
import { retestReason } from './rules/retest.js'
import { keysOf, type Match, matchesOf, type Rule } from './rules/rule.js'
import type { Situation } from './situation.js'
import { holdMessage } from './wording.js'

/** What may be known of the world beside the ledger. */
export interface Senses {
  /** Looks at the machine that makes the call. */
  probe?: Probe
  /** The present state of things that rules rest on, as far as it has been looked up. */
  basis?: ResourceVersions
}

export interface Forecast {
  hold?: ActionableAdvice
  /** Repeating the call does not let it through. */
  strict?: boolean
  holdKey: Situation['holdKey']
  /** The things whose state the holding rules rest on. */
  restsOn: string[]
  /** What rules say is missing from the call's machine. */
  sought: ProbeRequest[]
  /** What a look at the world found against a rule's premise, and the rules that are due for a retest. */
  outdated: Omit<ProbeEvent, 'type'>[]
}

/** The one hold that a call has earned, if any. It writes nothing. */
export async function forecast(bench: Bench, situation: Situation, senses: Senses): Promise<Forecast> {
  const { data, features } = bench
  const outdated: Forecast['outdated'] = []
  const sought: ProbeRequest[] = []
  const restsOn = new Set<string>()
  const holding: { rule: Rule; fix?: Fix; rank: number }[] = []
  for (const rule of await data.rules.about<Rule>(keysOf(situation.parsed))) {
    const match = matchesOf(rule, situation.parsed, situation.machine).find((each) => predicts(each, situation))
    // No success can retire a rule that is dated in the future, so it is silent until its events are redated.
    if (!match || rule.muted || rule.last.at > latestPlausibleTime()) continue
    const premise = premiseOf(match)
    if (premise) sought.push({ ...premise, cwd: situation.cwd })
    const seen = premise && senses.probe?.(premise, situation.cwd)
    const saw = seen === 'present' ? `${match.part.name} exists` : shift(rule.last.basis, senses.basis)
    if (saw) outdated.push({ rule: rule.id, saw, found: seen === 'present' })
    // A probe that finds the thing still missing confirms the rule, however old it is.
    if (saw || (seen !== 'absent' && features.has('lapse') && hasLapsed(rule, situation.at))) continue
    const bearing = bearingOf(rule, situation, features)
    // The agent's shell may have another PATH than ours, but it has the same disk.
    const isProved = seen === 'absent' && match.part.kind === 'path'
    const confidence = isProved ? 1 : confidenceOf(rule, bearing, await data.documents.get(KIND_RECORDS), features)
    // A folder's fix is no fix for a file inside it.
    const fix = match.part.implied ? undefined : await standingFix(data, rule, match.step)
    if (!mayHold(rule, bearing, confidence, fix !== undefined)) continue
    for (const name of Object.keys(rule.last.basis ?? {})) restsOn.add(name)
    const retest =
      seen === 'absent' || isInspected(rule, senses) ? undefined : await retestReason(data, rule, situation)
    if (retest) outdated.push({ rule: rule.id, saw: retest, found: false })
    else holding.push({ rule, fix, rank: confidence + (fix ? 1 : 0) })
  }
  const [best] = holding.sort((a, b) => b.rank - a.rank || a.rule.id.localeCompare(b.rule.id))
  return {
    hold:
      best && spoken('hold', best.rule.id, holdMessage(best.rule, best.fix, reachesData(situation.parsed)), best.fix),
    holdKey: situation.holdKey,
    restsOn: [...restsOn],
    sought,
    outdated,
  }
}

/** A look at the tables shows whether a table or a column is still missing. It does not show their rows. */
function isInspected({ cause, last }: Rule, { basis }: Senses): boolean {
  const names = Object.keys(last.basis ?? {})
  return (
    CAUSES[cause].class === 'missing' && names.length > 0 && names.every((name) => basis && Object.hasOwn(basis, name))
  )
}

function premiseOf({ rule, part }: Match): ProbeTarget | undefined {
  return rule.cause === 'no-program' || rule.cause === 'no-path' ? part.premise : undefined
}
