// Loads the rules that predict a call's failure: those of its own scope, those that it inherits from above, and what
// other repositories have learned about its machine.

import { latestPlausibleTime } from '../../events/intake.js'
import type { ScopeStore } from '../../store/transaction.js'
import type { CallContext } from './analyse.js'
import { suggestFor } from './fix/suggest.js'
import { applyLaterCalls } from './later-calls.js'
import type { Candidate } from './predict.js'
import { hasLapsed, KIND_RECORDS, matchContext, posteriorMean, predictsFailure } from './rules/confidence.js'
import { inheritedFix, loadInheritedHolds, loadOverruledAt, withLocalUse } from './rules/inherited.js'
import { machinePartOf, machinePartsOf } from './rules/machine.js'
import { loadUntestedHolds } from './rules/retest.js'
import { isLive, lookupKeys, matchRule, type Rule } from './rules/rule.js'
import { mayHold, ruleProfile } from './rules/status.js'
import { copyOfRule, findUsableFix, storedRules } from './rules/storage.js'

type Matched = Pick<Candidate, 'rule' | 'part' | 'step' | 'fix' | 'kinds'>

/** The scopes whose rules a call inherits. */
export interface OtherScopes {
  /** Nearest first. */
  above: ScopeStore[]
  /** Whether the caller may have a repository's lessons about the machine. Absent if the call is not made in one. */
  mayBorrow?(scope: string): boolean
}

export async function loadCandidates(own: ScopeStore, others: OtherScopes, call: CallContext): Promise<Candidate[]> {
  const candidates: Candidate[] = []
  for (const match of await loadMatches(own, call)) {
    const { rule, part, step, fix } = match
    const suggestion = fix || !step ? undefined : await suggestFor(own, rule, part, step)
    candidates.push({ ...match, suggestion, depth: 0, untested: await loadUntestedHolds(own, rule, call.source) })
  }

  const { above } = others
  for (const [index, data] of above.entries()) {
    const inherited = await inherit(await loadMatches(data, call), [own, ...above.slice(0, index)], call)
    candidates.push(...inherited.map((each) => ({ ...each, depth: index + 1 })))
  }

  const borrowed = await inherit(await loadLessons(own, others, call), [own, ...above], call)
  return [...candidates, ...borrowed.map((each) => ({ ...each, depth: above.length + 1, isBorrowed: true }))]
}

/**
 * Other repositories' lessons about the machine. Many may have learned the same, and each costs a search of the calls
 * here, so one stands for all: one with a fix, and then the latest.
 */
async function loadLessons(own: ScopeStore, { above, mayBorrow }: OtherScopes, call: CallContext): Promise<Matched[]> {
  if (!mayBorrow) return []
  const parts = machinePartsOf(
    call.parsed.steps.flatMap((step) => step.parts),
    call,
  )
  const isBeside = (scope: string): boolean => [own, ...above].every((data) => data.scope !== scope)
  const beside = (await storedRules(own).scopesWith(parts)).filter((scope) => isBeside(scope) && mayBorrow(scope))
  const lessons: Matched[] = []
  for (const data of await own.tx.existing(beside)) {
    for (const match of await loadMatches(data, call)) {
      const isLesson = parts.includes(machinePartOf(match.rule) ?? '')
      if (isLesson && isActive({ ...match, rule: await withLocalUse(own, match.rule) }, call)) lessons.push(match)
    }
  }
  lessons.sort((a, b) => Number(!a.fix) - Number(!b.fix) || b.rule.last.at.localeCompare(a.rule.last.at))
  return lessons.filter((lesson) => lesson === lessons.find(({ part }) => part.key === lesson.part.key))
}

/** Those of another scope's rules that apply to a call in the first of the `nearer` scopes. */
async function inherit(
  matches: Matched[],
  nearer: [ScopeStore, ...ScopeStore[]],
  call: CallContext,
): Promise<Omit<Candidate, 'depth'>[]> {
  const [own] = nearer
  const candidates: Omit<Candidate, 'depth'>[] = []
  for (const match of matches) {
    const rule = await withLocalUse(own, match.rule)
    const fix = match.fix && inheritedFix(match.fix, rule)
    if (!isActive({ ...match, rule, fix }, call) || (await isOverruled(rule, nearer))) continue
    const [contradicted] = await applyLaterCalls(own, rule, await own.events.lastSeq(), call.config)
    const untested = await loadInheritedHolds(own, rule, call.source)
    candidates.push({ ...match, rule, fix, untested, contradictedBy: contradicted?.observation })
  }
  return candidates
}

async function loadMatches(data: ScopeStore, call: CallContext): Promise<Matched[]> {
  const matches: Matched[] = []
  for (const rule of await storedRules(data).about(lookupKeys(call.parsed))) {
    const match = matchRule(rule, call).find((each) => predictsFailure(each, call))
    // No success can retire a rule that is dated in the future, so it holds nothing until its events are redated.
    if (!match || rule.muted || rule.last.at > latestPlausibleTime()) continue
    // The fix for a missing folder is no fix for a file inside it.
    const fix =
      match.part.implied && match.part.kind === 'path' ? undefined : await findUsableFix(data, rule, match.step)
    matches.push({ ...match, fix, kinds: await data.documents.get(KIND_RECORDS) })
  }
  return matches
}

/** Only a rule that holds on its record alone is inherited. That spares most calls the search for a later success. */
function isActive({ rule, fix, kinds }: Matched, call: CallContext): boolean {
  const profile = { ...ruleProfile(rule, matchContext(rule, call)), hasFix: fix !== undefined }
  if (!profile.evidence || hasLapsed(rule, call.at, call.config)) return false
  return mayHold(profile, posteriorMean(profile.evidence, kinds, call.config))
}

/** The nearest scope that has had anything to say about the rule since its latest failure decides. */
export async function isOverruled(rule: Rule, nearer: ScopeStore[]): Promise<boolean> {
  for (const data of nearer) {
    const copy = await copyOfRule(data, rule)
    if (copy?.muted) return true
    const [copyAt, overruledAt] = [copy?.history.at(-1)?.at ?? '', await loadOverruledAt(data, rule)]
    if (copy && copyAt >= rule.last.at && copyAt >= overruledAt) return !isLive(copy)
    if (overruledAt >= rule.last.at) return true
  }
  return false
}
