import { DERIVED_VERSION } from '../../../store/generations.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import type { RuleFilter, RuleGroup } from '../../../store/tables/rule-listing.js'
import { KIND_RECORDS, lapsedBefore, type RuleStatus } from '../confidence.js'
import type { Rule } from '../rules/rule.js'
import { decode, isActive, type Profile } from '../rules/storage.js'
import { ownerAt, viewOf } from './views.js'

/** A scope's rules by status, as counts and as filters. */
export interface Census {
  counts: Record<RuleStatus, number>
  /** Rules whose fix waits for approval. */
  risky: number
  withStatus(status: RuleStatus): RuleFilter
  withProfile(wanted: (profile: Profile) => boolean): RuleGroup
}

export async function censusOf(data: ScopeStore, now: string): Promise<Census> {
  const since = lapsedBefore(now)
  const kinds = await data.documents.get(KIND_RECORDS)
  const groups = (await data.rules.listing.profiles(since)).map((group) => ({ ...group, ...decode(group.profile) }))
  const sum = (wanted: (profile: Profile) => boolean, field: 'rules' | 'recent' = 'rules'): number =>
    groups.filter(wanted).reduce((total, group) => total + group[field], 0)
  const withProfile: Census['withProfile'] = (wanted) => ({
    profiles: groups.filter(wanted).map(({ profile }) => profile),
  })
  if ((await data.state()).version !== DERIVED_VERSION) return { ...(await countedOneByOne(data, now)), withProfile }
  const mayHold = (profile: Profile): boolean => isActive(profile, kinds)
  const isRetired = ({ state }: Profile): boolean => state === 'retired'

  const active = { ...withProfile(mayHold), since }
  const retired = withProfile(isRetired)
  // A profile cannot show that a rule's fix has since failed itself.
  const demoted: string[] = []
  for (const rule of await data.rules.listing.withDoubtedFix<Rule>(active)) {
    if ((await viewOf(data, rule, ownerAt(now))).status !== 'active') demoted.push(rule.id)
  }
  const filters: Record<RuleStatus, RuleFilter> = {
    active: { within: { ...active, except: demoted } },
    watching: { outside: { groups: [active, retired], besides: demoted } },
    retired: { within: retired },
  }
  const counts = { active: sum(mayHold, 'recent') - demoted.length, watching: 0, retired: sum(isRetired) }
  counts.watching = sum(() => true) - counts.active - counts.retired
  return { counts, risky: sum(({ isRisky }) => isRisky), withStatus: (status) => filters[status], withProfile }
}

/** Profiles that other learners wrote may not give the status that each rule shows now. */
async function countedOneByOne(data: ScopeStore, now: string): Promise<Omit<Census, 'withProfile'>> {
  const ids: Record<RuleStatus, string[]> = { active: [], watching: [], retired: [] }
  let risky = 0
  for (const rule of await data.rules.listing.page<Rule>({}, Number.MAX_SAFE_INTEGER)) {
    const { status, riskyFix } = await viewOf(data, rule, ownerAt(now))
    ids[status].push(rule.id)
    if (riskyFix) risky++
  }
  const counts = { active: ids.active.length, watching: ids.watching.length, retired: ids.retired.length }
  return { counts, risky, withStatus: (status) => ({ ids: ids[status] }) }
}
