// Loads the rules that predict a call's failure: those of its own scope, and those that it inherits from above.

import { latestPlausibleTime } from '../../events/intake.js'
import type { ScopeStore } from '../../store/transaction.js'
import type { CallContext } from './analyse.js'
import { applyLaterCalls } from './later-calls.js'
import type { Candidate } from './predict.js'
import { hasLapsed, KIND_RECORDS, matchContext, posteriorMean, predictsFailure } from './rules/confidence.js'
import { inheritedFix, loadInheritedHolds, loadOverruledAt, withLocalUse } from './rules/inherited.js'
import { loadUntestedHolds } from './rules/retest.js'
import { isLive, lookupKeys, matchRule, type Rule } from './rules/rule.js'
import { mayHold, ruleProfile } from './rules/status.js'
import { copyOfRule, findUsableFix, storedRules } from './rules/storage.js'

type Matched = Pick<Candidate, 'rule' | 'part' | 'step' | 'fix' | 'kinds'>

/** `above` are the scopes above `own`, nearest first. */
export async function loadCandidates(own: ScopeStore, above: ScopeStore[], call: CallContext): Promise<Candidate[]> {
  const candidates: Candidate[] = []
  for (const match of await loadMatches(own, call))
    candidates.push({ ...match, depth: 0, untested: await loadUntestedHolds(own, match.rule, call.source) })

  for (const [index, data] of above.entries()) {
    for (const match of await loadMatches(data, call)) {
      const rule = await withLocalUse(own, match.rule)
      const fix = match.fix && inheritedFix(match.fix, rule)
      if (!isActive({ ...match, rule, fix }, call) || (await isOverruled(rule, [own, ...above.slice(0, index)])))
        continue
      const [contradicted] = await applyLaterCalls(own, rule, await own.events.lastSeq(), call.config)
      const untested = await loadInheritedHolds(own, rule, call.source)
      candidates.push({ ...match, rule, fix, depth: index + 1, untested, contradictedBy: contradicted?.observation })
    }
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
    const fix = match.part.implied ? undefined : await findUsableFix(data, rule, match.step)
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
async function isOverruled(rule: Rule, nearer: ScopeStore[]): Promise<boolean> {
  for (const data of nearer) {
    const copy = await copyOfRule(data, rule)
    if (copy?.muted) return true
    const [copyAt, overruledAt] = [copy?.history.at(-1)?.at ?? '', await loadOverruledAt(data, rule)]
    if (copy && copyAt >= rule.last.at && copyAt >= overruledAt) return !isLive(copy)
    if (overruledAt >= rule.last.at) return true
  }
  return false
}
