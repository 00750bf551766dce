import { hostname } from 'node:os'
import type { Basis } from '../ledger/call.js'
import type { ProbeEvent } from '../ledger/events.js'
import { type Spoken, spoken, standingFix } from './advice.js'
import type { Bench } from './evidence.js'
import type { Fix } from './fix/fix.js'
import { type Probe, shift } from './probe.js'
import { keysOf, type Match, matchesOf, type Rule } from './rule.js'
import type { Situation } from './situation.js'
import { bearingOf, confidenceOf, hasLapsed, KIND_RECORDS, mayHold, predicts } from './standing.js'
import { holdMessage } from './wording.js'

/** What may be known of the world beside the ledger. */
export interface Senses {
  probe?: Probe
  /** The present state of things that rules rest on, as far as it has been looked up. */
  basis?: Basis
}

export interface Forecast {
  hold?: Spoken
  /** The things whose state the holding rules rest on. */
  restsOn: string[]
  /** What a look at the world found against a rule's premise. */
  outdated: Omit<ProbeEvent, 'type'>[]
}

/** The one hold that a call has earned, if any. It writes nothing. */
export async function forecast(bench: Bench, situation: Situation, senses: Senses): Promise<Forecast> {
  const { data, features } = bench
  const outdated: Forecast['outdated'] = []
  const holding: { rule: Rule; fix?: Fix; rank: number }[] = []
  for (const rule of await data.rules.about<Rule>(keysOf(situation.parsed))) {
    const match = matchesOf(rule, situation.parsed, situation.machine).find((each) => predicts(each, situation))
    if (!match || rule.muted) continue
    const seen = look(match, situation, senses.probe)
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
    if (mayHold(rule, confidence, fix !== undefined)) holding.push({ rule, fix, rank: confidence + (fix ? 1 : 0) })
  }
  const [best] = holding.sort((a, b) => b.rank - a.rank || a.rule.id.localeCompare(b.rule.id))
  return {
    hold: best && spoken('hold', best.rule.id, holdMessage(best.rule, best.fix), best.fix),
    restsOn: [...new Set(holding.flatMap(({ rule }) => Object.keys(rule.last.basis ?? {})))],
    outdated,
  }
}

function look({ rule, part }: Match, { machine, cwd }: Situation, probe: Probe | undefined): ReturnType<Probe> {
  const saysMissing = rule.cause === 'no-program' || rule.cause === 'no-path'
  if (!probe || !part.premise || !saysMissing || (machine !== undefined && machine !== hostname())) return undefined
  return probe(part.premise, cwd)
}
