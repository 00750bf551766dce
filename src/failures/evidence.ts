import type { LedgerEvent } from '../ledger/events.js'
import type { ScopeData } from '../store/scope-data.js'
import type { Features } from './features.js'
import { isLive, keysOf, type Match, matchesOf, type Observation, observe, type Rule, retract } from './rule.js'
import type { Situation } from './situation.js'
import { distanceOf, KIND_RECORDS, kindOf, predicts } from './standing.js'
import type { Judgement } from './verdict.js'

/** The store as the learner sees it while it folds one event. */
export interface Bench {
  data: ScopeData
  features: Features
}

export async function saveRule({ data }: Bench, rule: Rule): Promise<void> {
  const restsOn = isLive(rule) ? rule.part.restsOn : undefined
  await data.rules.put(
    { id: rule.id, part: rule.part.key, restsOn, failures: rule.failures, lastAt: rule.last.at },
    rule,
  )
}

/** Adds an outcome to a rule's history, and scores it if the rule had predicted a failure. */
export async function witness(
  bench: Bench,
  match: Match,
  situation: Situation,
  what: 'failed' | 'worked',
  event: number,
): Promise<void> {
  const { rule } = match
  const observation: Observation = { what, at: situation.at, event }
  if (situation.at >= rule.last.at && predicts(match, situation)) {
    const distance = bench.features.has('distance') ? distanceOf(rule, situation) : 'far'
    const { right, wrong } = rule.record[distance]
    observation.predicted = distance
    // A kind stands for how new rules fare, so one much-repeated rule must not speak for it.
    if (right + wrong === 0) observation.lent = kindOf(rule, distance)
    await lend(bench, observation, 1)
  }
  observe(rule, observation)
}

/** Retires the rules whose parts worked in a call, and suspends those that rested on something that it changed. */
export async function heedSuccesses(
  bench: Bench,
  situation: Situation,
  judgement: Judgement,
  event: number,
  only?: Rule,
): Promise<void> {
  const { parsed, machine, at } = situation
  const steps = judgement.class === 'ok' ? parsed.steps : judgement.proven
  const changes = steps.flatMap((step) => step.changes)
  const { rules } = bench.data
  const found = only
    ? [only]
    : [...(await rules.about<Rule>([...keysOf(parsed), ...changes])), ...(await rules.restingOn<Rule>(changes))]
  for (const rule of new Map(found.map((each) => [each.id, each])).values()) {
    // What happened before the latest failure has been overtaken by it.
    if (at < rule.last.at || rule.history.at(-1)?.what === 'worked' || rule.history.at(-1)?.event === event) continue
    const worked = matchesOf(rule, parsed, machine).find((match) => hasWorked(match, judgement))
    const changed = changes.includes(rule.part.key) || changes.includes(rule.part.restsOn ?? '')
    if (worked) await witness(bench, worked, situation, 'worked', event)
    else if (changed && isLive(rule) && (rule.machine ?? machine ?? '') === (machine ?? ''))
      observe(rule, { what: 'changed', at, event })
    else continue
    await saveRule(bench, rule)
  }
}

/** Takes back what a call taught, because a richer copy of it tells otherwise. */
export async function unlearn(bench: Bench, { parsed }: Situation, event: LedgerEvent): Promise<void> {
  const changes = parsed.steps.flatMap((step) => step.changes)
  for (const rule of await bench.data.rules.about<Rule>([...keysOf(parsed), ...changes])) {
    const taken = retract(rule, event.seq)
    for (const observation of taken) await lend(bench, observation, -1)
    if (rule.failures === 0) await bench.data.rules.delete(rule.id)
    else if (taken.length > 0) await saveRule(bench, rule)
  }
}

function hasWorked({ step, part }: Match, judgement: Judgement): boolean {
  if (!step) return judgement.class === 'ok' || judgement.class === 'work'
  // A command that ran and failed has shown that its program, flags and paths exist, and no more.
  const provesLess = judgement.class === 'work' && part.kind === 'operand'
  return judgement.proven.includes(step) && !provesLess
}

async function lend({ data }: Bench, { lent, what }: Observation, by: number): Promise<void> {
  if (!lent) return
  const kinds = await data.documents.get(KIND_RECORDS)
  kinds[lent] ??= { right: 0, wrong: 0 }
  kinds[lent][what === 'failed' ? 'right' : 'wrong'] += by
}
