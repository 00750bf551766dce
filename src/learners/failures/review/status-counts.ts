import { DERIVED_VERSION } from '../../../store/generations.js'
import type { RuleFilter } from '../../../store/tables/rule-listing.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { KIND_RECORDS, lapsedBefore } from '../rules/confidence.js'
import { decodeProfile, type RuleStatus, ruleStatus } from '../rules/status.js'
import { storedRules } from '../rules/storage.js'
import { loadRuleView, ownerAt } from './views.js'

/** A scope's rules by status. */
interface StatusCounts {
  counts: Record<RuleStatus, number>
  /** Selects the rules that each count is of. */
  filters: Record<RuleStatus, RuleFilter>
  /** The number of rules whose fix waits for approval. */
  risky: number
}

/** Works out a status for each profile rather than for each rule, so that it is quick for any number of rules. */
export async function loadStatusCounts(data: ScopeStore, now: string): Promise<StatusCounts> {
  // Another version of the learner may have stored other profiles than this one would.
  if ((await data.state()).version !== DERIVED_VERSION) return countOneByOne(data, now)
  const { listing } = storedRules(data)
  const since = lapsedBefore(now)
  const kinds = await data.documents.get(KIND_RECORDS)

  const counts = { active: 0, watching: 0, retired: 0 }
  const profiles: Record<RuleStatus, string[]> = { active: [], watching: [], retired: [] }
  let risky = 0
  for (const group of await listing.profiles(since)) {
    const profile = decodeProfile(group.profile)
    const status = ruleStatus(profile, kinds, false)
    profiles[status].push(group.profile)
    counts[status] += group.recent
    counts[ruleStatus(profile, kinds, true)] += group.rules - group.recent
    if (profile.isRisky) risky += group.rules
  }

  // A profile cannot show that what a rule's fix brings in has since failed too.
  const except: string[] = []
  for (const rule of await listing.withDoubtedFix({ profiles: profiles.active, since })) {
    if ((await loadRuleView(data, rule, ownerAt(now))).status !== 'active') except.push(rule.id)
  }
  counts.active -= except.length
  counts.watching += except.length

  const active = { profiles: profiles.active, since, except }
  const retired = { profiles: profiles.retired }
  const filters = { active: { within: active }, watching: { outside: [active, retired] }, retired: { within: retired } }
  return { counts, filters, risky }
}

async function countOneByOne(data: ScopeStore, now: string): Promise<StatusCounts> {
  const ids: Record<RuleStatus, string[]> = { active: [], watching: [], retired: [] }
  let risky = 0
  for (const rule of await storedRules(data).listing.page({}, Number.MAX_SAFE_INTEGER)) {
    const { status, riskyFix } = await loadRuleView(data, rule, ownerAt(now))
    ids[status].push(rule.id)
    if (riskyFix) risky++
  }
  const counts = { active: ids.active.length, watching: ids.watching.length, retired: ids.retired.length }
  const filters = { active: { ids: ids.active }, watching: { ids: ids.watching }, retired: { ids: ids.retired } }
  return { counts, filters, risky }
}
