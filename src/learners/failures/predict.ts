// Decides whether a call is held. Pure: `check.ts` loads the input and writes the result.

import type { ProbeTarget } from '../../calls/part.js'
import { reachesData } from '../../calls/structure.js'
import type { ResourceVersions } from '../../events/call.js'
import type { HoldEvent, ProbeEvent } from '../../events/events.js'
import type { WrittenHold } from '../../ledger/context.js'
import { type ActionableAdvice, holdAdvice } from './advice.js'
import type { CallContext } from './analyse.js'
import { CAUSES } from './classify/causes.js'
import type { Fix, Suggestion } from './fix/fix.js'
import { markOf } from './fix/recognise.js'
import { hashOfCulprit } from './hold-outcome.js'
import { describeVersionChange, isPresent, type ProbeRequest, type ProbeResult } from './probe.js'
import { hasLapsed, type KindRecords, matchContext, posteriorMean } from './rules/confidence.js'
import { retestReason, type UntestedHolds } from './rules/retest.js'
import type { Match, Observation, Rule } from './rules/rule.js'
import { mayHold, ruleProfile } from './rules/status.js'

/** A rule that predicts that the call will fail. It may still be too uncertain to hold the call. */
export interface Candidate extends Match {
  fix?: Fix
  /** Shown if there is no fix. It is only a likeness, so a hold needs as much confidence as without it. */
  suggestion?: Suggestion
  untested: UntestedHolds
  /** Those of the rule's own scope. */
  kinds: KindRecords
  /** How many scopes above the call's it is. */
  depth: number
  /** It is another repository's lesson about the machine. */
  isBorrowed?: boolean
  /** For an inherited rule: what the call's own scope has seen since that speaks against it. */
  contradictedBy?: Observation
}

/** What the store knows about a call. */
export interface CheckInput {
  call: CallContext
  candidates: Candidate[]
}

/** What has been looked up outside the store. */
interface Lookups {
  probes: ProbeResult[]
  versions?: ResourceVersions
}

export interface HoldDecision {
  hold?: ActionableAdvice
  /** The hold is only to be logged. */
  isShadow?: boolean
  /** Present if the hold is for written rules. */
  written?: WrittenHold
  /** Present if the hold is by a failure rule of a scope above. */
  inherited?: HoldEvent['inherited']
  /** A look-up has confirmed the rule that holds. */
  isConfirmed?: boolean
  holdKey: string
  /** The resources, such as tables, whose versions could show that a holding rule is out of date. */
  resources: string[]
  /** The rules that a look-up contradicts, and those that are due for a retest. */
  outdated: Omit<ProbeEvent, 'type'>[]
}

/** The programs and paths that the candidates say are missing from the call's machine. */
export function probeRequests({ call, candidates }: CheckInput): ProbeRequest[] {
  return candidates.flatMap((candidate) => {
    const target = probeTarget(candidate)
    return target ? [{ ...target, cwd: call.cwd }] : []
  })
}

/** Chooses at most one hold: of the nearest scope, then a rule with a fix before one without, and then the most confident. */
export function predict({ call, candidates }: CheckInput, { probes, versions }: Lookups): HoldDecision {
  const { holdKey, config } = call
  const outdated: HoldDecision['outdated'] = []
  const resources = new Set<string>()
  const holding: { candidate: Candidate; rank: number; isConfirmed: boolean }[] = []
  for (const candidate of candidates) {
    const { rule, part, fix, suggestion, untested, kinds, contradictedBy } = candidate
    if (contradictedBy) {
      const found = contradictedBy.what === 'worked'
      outdated.push({ rule: rule.id, saw: found ? 'it has worked here' : 'what it rests on has changed here', found })
      continue
    }
    const target = probeTarget(candidate)
    const present = target && isPresent(target, probes)
    const contradiction = present ? `${part.name} exists` : describeVersionChange(rule.last.basis, versions)
    if (contradiction) {
      outdated.push({ rule: rule.id, saw: contradiction, found: present === true })
      continue
    }

    // A probe that finds the thing still missing confirms the rule, however old it is.
    const isStillMissing = present === false
    const profile = { ...ruleProfile(rule, matchContext(rule, call)), hasFix: fix !== undefined }
    if (!profile.evidence || (!isStillMissing && hasLapsed(rule, call.at, config))) continue
    // The agent's shell has the same disk as we do, but may have another PATH.
    const confidence = isStillMissing && part.kind === 'path' ? 1 : posteriorMean(profile.evidence, kinds, config)
    if (!mayHold(profile, confidence)) continue

    for (const name of Object.keys(rule.last.basis ?? {})) resources.add(name)
    const isConfirmed = isStillMissing || isConfirmedBy(versions, rule)
    const retest = isConfirmed ? undefined : retestReason(rule, untested, call.at)
    if (retest) outdated.push({ rule: rule.id, saw: retest, found: false })
    else holding.push({ candidate, rank: confidence + (fix ? 2 : suggestion?.fix ? 1 : 0), isConfirmed })
  }

  const [best] = holding.sort(
    (a, b) =>
      a.candidate.depth - b.candidate.depth ||
      b.rank - a.rank ||
      a.candidate.rule.id.localeCompare(b.candidate.rule.id),
  )
  const decision = { holdKey, resources: [...resources], outdated }
  if (!best) return decision
  const { candidate, isConfirmed } = best
  const { rule, part, fix, suggestion, depth, isBorrowed } = candidate
  const inherited = depth > 0 ? { culprit: hashOfCulprit(rule.part), fix: fix && markOf(fix) } : undefined
  // An error that was met in another scope is never quoted.
  const isConfidential = depth > 0 || reachesData(call.parsed)
  const shown = part.kind === 'lookalike' ? { ...rule, part } : rule
  return {
    ...decision,
    hold: holdAdvice(shown, { fix, ...suggestion }, { isConfidential, isBorrowed }),
    inherited,
    isConfirmed,
  }
}

function probeTarget({ rule, part }: Match): ProbeTarget | undefined {
  return rule.cause === 'no-program' || rule.cause === 'no-path' ? part.probe : undefined
}

/** Unchanged definitions show that a table or a column is still missing. They show nothing about rows. */
function isConfirmedBy(versions: ResourceVersions | undefined, { cause, last }: Rule): boolean {
  const names = Object.keys(last.basis ?? {})
  const allInspected = names.length > 0 && names.every((name) => versions && Object.hasOwn(versions, name))
  return CAUSES[cause].class === 'missing' && allInspected
}
