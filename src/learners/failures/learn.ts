import type { Step } from '../../calls/part.js'
import { LOCAL_SOURCE } from '../../events/events.js'
import type { TrustEvidence } from '../../ledger/ledger.js'
import type { ScopeStore } from '../../store/scope-store.js'
import type { Assessment } from './analyse.js'
import { testify } from './claims.js'
import type { Classification } from './classify/classify.js'
import { bearingOf, KIND_RECORDS, kindOf, predicts } from './confidence.js'
import type { Features } from './features.js'
import { isLive, keysOf, type Match, matchesOf, type Observation, observe, type Rule, retract } from './rules/rule.js'
import { indexOf } from './rules/storage.js'

/** What the learner works with while it handles one event. */
export interface Bench {
  data: ScopeStore
  features: Features
  /** The other sources' claims that the event confirms. */
  trustEvidence: TrustEvidence[]
}

export function benchOf(data: ScopeStore, features: Features): Bench {
  return { data, features, trustEvidence: [] }
}

export async function saveRule({ data }: Bench, rule: Rule): Promise<void> {
  await data.rules.put(indexOf(rule), rule)
}

/** Adds an outcome to a rule's history, and scores it if the rule had predicted a failure. */
export async function witness(
  bench: Bench,
  match: Match,
  { situation, event, lesson }: Assessment,
  what: 'failed' | 'worked',
): Promise<void> {
  const { rule } = match
  const observation: Observation = { what, at: event.at, event: event.seq }
  if (event.source !== LOCAL_SOURCE) observation.source = event.source
  const isLatest = event.at >= (rule.history.at(-1)?.at ?? '')
  // With no cause known, only the same words show the same failure.
  const isAnotherFailure =
    what === 'failed' && lesson?.failure.cause === 'unknown' && gist(lesson.failure.error) !== gist(rule.last.error)
  if (isLatest && !isAnotherFailure && predicts(match, situation)) {
    const bearing = bearingOf(rule, situation, bench.features)
    const { distance } = bearing
    const { right, wrong } = rule.record[distance]
    observation.predicted = distance
    // A kind stands for how new rules fare, so one much-repeated rule must not speak for it.
    if (right + wrong === 0) observation.lent = kindOf(rule, bearing)
    await lend(bench, observation, 1)
  }
  if (isLatest) bench.trustEvidence.push(...testify(rule, observation))
  observe(rule, observation)
}

/** The rules that are about a call's parts, or rest on something that it changed. */
export async function rulesTouchedBy({ data: { rules } }: Bench, assessment: Assessment): Promise<Rule[]> {
  const changes = changesOf(assessment)
  const about = await rules.about<Rule>(keysOf(assessment.situation.parsed).concat(changes))
  const resting = changes.length > 0 ? await rules.restingOn<Rule>(changes) : []
  return resting.length === 0 ? about : [...new Map([...about, ...resting].map((rule) => [rule.id, rule])).values()]
}

/** Retires a rule if its part worked in the call, and suspends it if the call changed what it rests on. */
export async function heedSuccess(bench: Bench, given: Assessment, rule: Rule): Promise<void> {
  // When a misdated failure happened is not known, so any call that arrives after it counts as later.
  const isLater = rule.last.misdated && given.event.at < rule.last.at
  const assessment = isLater ? { ...given, event: { ...given.event, at: rule.last.at } } : given
  const { situation, judgement, event } = assessment
  const { parsed, machine = '' } = situation
  // What happened before the latest failure has been overtaken by it.
  if (event.at < rule.last.at || rule.history.at(-1)?.what === 'worked') return
  const worked = matchesOf(rule, parsed, machine).find((match) => hasWorked(match, judgement))
  const changed = changesOf(assessment).some(
    (change) => change === rule.part.key || rule.part.restsOn?.includes(change),
  )
  if (worked) await witness(bench, worked, assessment, 'worked')
  else if (changed && isLive(rule) && (rule.machine ?? machine) === machine)
    observe(rule, { what: 'changed', at: event.at, event: event.seq })
  else return
  await saveRule(bench, rule)
}

/** Takes back what a call taught, because a richer copy of it tells otherwise. */
export async function unlearn(bench: Bench, poorer: Assessment): Promise<void> {
  for (const rule of await rulesTouchedBy(bench, poorer)) {
    const taken = retract(rule, poorer.event.seq)
    for (const observation of taken) await lend(bench, observation, -1)
    if (rule.failures === 0) await bench.data.rules.delete(rule.id)
    else if (taken.length > 0) await saveRule(bench, rule)
  }
}

/** A chain that fails at its end has still done what came before. */
function changesOf({ situation: { parsed }, judgement }: Assessment): string[] {
  const ranInPart = parsed.family === 'shell' && !judgement.failure?.blame?.step
  const steps =
    judgement.class === 'ok'
      ? parsed.steps
      : ranInPart
        ? [...judgement.proven, ...parsed.steps.slice(0, -1)]
        : judgement.proven
  return steps.length === 1 ? (steps[0] as Step).changes : steps.flatMap(({ changes }) => changes)
}

function hasWorked({ step, part }: Match, judgement: Classification): boolean {
  if (!step) return judgement.class === 'ok' || judgement.class === 'work'
  // A command that ran and failed has shown that its program, flags and paths exist, and no more.
  const provesLess = judgement.class === 'work' && part.kind === 'operand'
  return judgement.proven.includes(step) && !provesLess
}

function gist(error: string): string {
  return error.replace(/\S+/g, (word) => (/\d/.test(word) ? '' : word))
}

async function lend({ data }: Bench, { lent, what }: Observation, by: number): Promise<void> {
  if (!lent) return
  const kinds = await data.documents.edit(KIND_RECORDS)
  kinds[lent] ??= { right: 0, wrong: 0 }
  kinds[lent][what === 'failed' ? 'right' : 'wrong'] += by
}
