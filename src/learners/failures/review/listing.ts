import { OMITTED } from '../../../calls/structure.js'
import { InputError } from '../../../events/errors.js'
import { acceptTime } from '../../../events/intake.js'
import { matchesSearch, searchForm } from '../../../events/search.js'
import { DERIVED_VERSION } from '../../../store/generations.js'
import type { RuleFilter, RulePlace } from '../../../store/tables/rule-listing.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { offeredFix } from '../fix/fix.js'
import { KIND_RECORDS, lapsedBefore } from '../rules/confidence.js'
import type { Rule } from '../rules/rule.js'
import { groupWith, RULE_STATUSES, type RuleStatus, ruleStatus } from '../rules/status.js'
import { searchedTexts, storedRules } from '../rules/storage.js'
import { asSeenBy, loadRuleView, ownerAt, type RuleView, type Viewer } from './views.js'

export interface RuleQuery {
  status?: RuleStatus
  /** Only the rules that are muted, or only those that are not. */
  muted?: boolean
  /** Text that the rule's id, claim, call, error or fix must contain. */
  search?: string
  /** Only rules that last failed at this ISO time or later. */
  since?: string
  limit?: number
  /** Where to go on from: the `next` of the page before. */
  after?: string
  /** Every scope of the store, unless the memory was given one. */
  all?: boolean
  /** Just these scopes, unless the memory was given another. */
  scopes?: readonly string[]
}

export interface RulePage {
  rules: RuleView[]
  /** How many match, on all pages together. */
  total: number
  /** Absent on the last page. */
  next?: string
}

/** For each scope, what selects the rules that a query asks for. */
type Filters = Map<ScopeStore, RuleFilter>

/** Beside the statuses: rules whose fix waits for approval, and muted ones. */
const COUNTED = [...RULE_STATUSES, 'risky', 'muted'] as const

type Counted = (typeof COUNTED)[number]

const ALL = Number.MAX_SAFE_INTEGER
const DEFAULT_PAGE = 50
/** With more matches than this, even among 100,000 rules, a scan in the order of the index soon fills a page. */
const FEW_MATCHES = 1000
/** No rule has more text, and SQLite refuses a much longer pattern. */
const MAX_SEARCH_CHARS = 2000

export async function listRules(scopes: ScopeStore[], query: RuleQuery, viewer: Viewer): Promise<RuleView[]> {
  return loadViews(await loadFilters(scopes, query, viewer), query, viewer)
}

export async function loadRulePage(scopes: ScopeStore[], query: RuleQuery, viewer: Viewer): Promise<RulePage> {
  const { limit = DEFAULT_PAGE, after } = query
  const filters = await loadFilters(scopes, query, viewer)
  const found = await loadViews(filters, { limit: limit + 1, after }, viewer)
  let total = 0
  for (const [data, filter] of filters) total += await storedRules(data).listing.count(filter)
  const last = found.length > limit ? found[limit - 1] : undefined
  return { rules: found.slice(0, limit), total, next: last && `${last.failures}_${last.lastAt}_${last.id}` }
}

export async function countRules(data: ScopeStore, now: string): Promise<Record<Counted, number>> {
  const filters = await loadStatusFilters(data, now)
  const counts = { active: 0, watching: 0, retired: 0, risky: 0, muted: 0 }
  for (const name of COUNTED) counts[name] = await storedRules(data).listing.count(filters[name])
  return counts
}

async function loadFilters(scopes: ScopeStore[], query: RuleQuery, viewer: Viewer): Promise<Filters> {
  const { status, muted, search, since } = query
  if (status !== undefined && !RULE_STATUSES.includes(status))
    throw new InputError(`A rule's status is one of: ${RULE_STATUSES.join(', ')}.`)
  const words = search && searchForm(search.replaceAll('\0', ' ').slice(0, MAX_SEARCH_CHARS))
  const filters: Filters = new Map()
  for (const data of scopes) {
    const known = status || muted !== undefined ? await loadStatusFilters(data, viewer.now) : undefined
    const filter: RuleFilter = { ...(status && known?.[status]) }
    if (muted !== undefined) filter.also = known?.[muted ? 'muted' : 'unmuted']
    if (since !== undefined) filter.since = acceptTime(since)
    filters.set(data, words ? await withWords(data, filter, words, viewer) : filter)
  }
  return filters
}

/** Works out a status for each profile rather than for each rule, so that it is quick for any number of rules. */
async function loadStatusFilters(data: ScopeStore, now: string): Promise<Record<Counted | 'unmuted', RuleFilter>> {
  // Another version of the learner may have stored other profiles than this one would.
  if ((await data.state()).version !== DERIVED_VERSION) {
    const views = await listRules([data], {}, ownerAt(now))
    const where = (wanted: (view: RuleView) => unknown): RuleFilter => ({
      ids: views.filter(wanted).map(({ id }) => id),
    })
    const having = (wanted: RuleStatus): RuleFilter => where(({ status }) => status === wanted)
    const risky = where(({ riskyFix }) => riskyFix)
    return {
      active: having('active'),
      watching: having('watching'),
      retired: having('retired'),
      risky,
      muted: where(({ muted }) => muted),
      unmuted: where(({ muted }) => !muted),
    }
  }

  const { listing } = storedRules(data)
  const kinds = await data.documents.get(KIND_RECORDS)
  const stored = await listing.profiles()
  const retired = groupWith(stored, (profile) => ruleStatus(profile, kinds) === 'retired')
  const confident = groupWith(stored, (profile) => ruleStatus(profile, kinds) === 'active')
  const recent = { ...confident, since: lapsedBefore(now) }
  // A profile cannot show that what a rule's fix brings in has since failed too.
  const except: string[] = []
  for (const rule of await listing.withDoubtedFix(recent))
    if ((await loadRuleView(data, rule, ownerAt(now))).status !== 'active') except.push(rule.id)
  const active = { ...recent, except }
  const waiting = groupWith(stored, ({ isRisky, state }) => isRisky && state !== 'retired')
  const risky = { within: { ...waiting, since: lapsedBefore(now) } }
  const muted = groupWith(stored, ({ isMuted }) => isMuted)
  return {
    active: { within: active },
    watching: { outside: [active, retired] },
    retired: { within: retired },
    risky,
    muted: { within: muted },
    unmuted: { outside: [muted] },
  }
}

async function withWords(data: ScopeStore, filter: RuleFilter, words: string, viewer: Viewer): Promise<RuleFilter> {
  const { listing } = storedRules(data)
  if (viewer.reviews) {
    // A search for rare words reads every rule. The ids of its matches spare the count and the page another scan.
    const ids = await listing.ids({ ...filter, words }, FEW_MATCHES + 1)
    return ids.length > FEW_MATCHES ? { ...filter, words } : { ids }
  }
  // The index has every caller's values, and a match must not tell a viewer what it may not see.
  const rules = await listing.page({ ...filter, words }, ALL)
  const visible = rules
    .map((rule) => asSeenBy(viewer, rule))
    .filter((rule) =>
      matchesSearch(words, searchedTexts(rule, rule.part.name === OMITTED ? undefined : offeredFix(rule.fixes))),
    )
  return { ids: visible.map(({ id }) => id) }
}

async function loadViews(filters: Filters, { limit = ALL, after }: RuleQuery, viewer: Viewer): Promise<RuleView[]> {
  const place = after === undefined ? undefined : parsePlace(after)
  const most = Math.min(limit, ALL)
  const found: { data: ScopeStore; rule: Rule }[] = []
  for (const [data, filter] of filters) {
    for (const rule of await storedRules(data).listing.page(filter, most, place)) found.push({ data, rule })
  }
  const later = (a: string, b: string): number => Number(b > a) - Number(b < a)
  found.sort(({ rule: a }, { rule: b }) => b.failures - a.failures || later(a.last.at, b.last.at) || later(a.id, b.id))
  const views: RuleView[] = []
  for (const { data, rule } of found.slice(0, most)) views.push(await loadRuleView(data, rule, viewer))
  return views
}

function parsePlace(text: string): RulePlace {
  const [, failures, lastAt, id] = /^(\d{1,9})_([\d:.TZ-]+)_(\w+)$/.exec(text) ?? []
  if (!lastAt || !id) throw new InputError('After must be the next of an earlier page.')
  return [Number(failures), lastAt, id]
}
