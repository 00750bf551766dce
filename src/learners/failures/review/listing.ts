import { InputError } from '../../../events/errors.js'
import { acceptTime } from '../../../events/intake.js'
import type { RuleFilter, RulePlace } from '../../../store/tables/rule-listing.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { Rule } from '../rules/rule.js'
import { RULE_STATUSES, type RuleStatus } from '../rules/status.js'
import { searchableWords, storedRules } from '../rules/storage.js'
import { loadStatusCounts } from './status-counts.js'
import { loadRuleView, type RuleView, type Viewer, withStructureOnly } from './views.js'

export interface RuleQuery {
  status?: RuleStatus
  /** Text that the rule's claim, call, error or fix must contain. */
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

const DEFAULT_PAGE = 50
/** With more matches than this, even among 100,000 rules, a scan in the order of the index soon fills a page. */
const FEW_MATCHES = 1000
/** No rule has more text, and SQLite refuses a much longer pattern. */
const MAX_SEARCH_CHARS = 2000

export async function listRules(scopes: ScopeStore[], query: RuleQuery, viewer: Viewer): Promise<RuleView[]> {
  return loadViews(await prepareSearches(scopes, query, viewer), query, viewer)
}

export async function loadRulePage(scopes: ScopeStore[], query: RuleQuery, viewer: Viewer): Promise<RulePage> {
  const { limit = DEFAULT_PAGE, after } = query
  const searches = await prepareSearches(scopes, query, viewer)
  const found = await loadViews(searches, { limit: limit + 1, after }, viewer)
  let total = 0
  for (const { data, filter, matches } of searches) total += matches ?? (await storedRules(data).listing.count(filter))
  const last = found.length > limit ? found[limit - 1] : undefined
  return { rules: found.slice(0, limit), total, next: last && placeOf(last).join('_') }
}

/** `matches` is their number, where finding the filter has already told it. */
type Search = { data: ScopeStore; filter: RuleFilter; matches?: number }

async function prepareSearches(
  scopes: ScopeStore[],
  { status, search, since }: RuleQuery,
  viewer: Viewer,
): Promise<Search[]> {
  if (status !== undefined && !RULE_STATUSES.includes(status))
    throw new InputError(`A rule's status is one of: ${RULE_STATUSES.join(', ')}.`)
  const words = search ? search.toLowerCase().replaceAll('\0', ' ').slice(0, MAX_SEARCH_CHARS) : undefined
  const searches: Search[] = []
  for (const data of scopes) {
    const whole = status ? await withStatus(data, status, viewer.now) : { data, filter: {} }
    const recent = since === undefined ? whole : { data, filter: { ...whole.filter, since: acceptTime(since) } }
    if (!words) searches.push(recent)
    else searches.push(await (viewer.reviews ? withWords(recent, words) : withVisibleWords(recent, words, viewer)))
  }
  return searches
}

async function withStatus(data: ScopeStore, status: RuleStatus, now: string): Promise<Search> {
  const { filters, counts } = await loadStatusCounts(data, now)
  return { data, filter: filters[status], matches: counts[status] }
}

/** A search for rare words reads every rule. Keeping the ids of its matches spares the count and the page another scan. */
async function withWords({ data, filter }: Search, words: string): Promise<Search> {
  const ids = await storedRules(data).listing.ids({ ...filter, words }, FEW_MATCHES + 1)
  return ids.length > FEW_MATCHES
    ? { data, filter: { ...filter, words } }
    : { data, filter: { ids }, matches: ids.length }
}

/** The index has every caller's values, and a match must not tell a viewer what it may not see. */
async function withVisibleWords({ data, filter }: Search, words: string, { sees }: Viewer): Promise<Search> {
  const rules = await storedRules(data).listing.page({ ...filter, words }, Number.MAX_SAFE_INTEGER)
  const ids = rules
    .filter((rule) => searchableWords(sees(rule.last) ? rule : withStructureOnly(rule)).includes(words))
    .map(({ id }) => id)
  return { data, filter: { ids }, matches: ids.length }
}

async function loadViews(
  searches: Search[],
  { limit = Infinity, after }: RuleQuery,
  viewer: Viewer,
): Promise<RuleView[]> {
  const place = after === undefined ? undefined : parsePlace(after)
  const most = Math.min(limit, Number.MAX_SAFE_INTEGER)
  const found: { data: ScopeStore; rule: Rule }[] = []
  for (const { data, filter } of searches) {
    for (const rule of await storedRules(data).listing.page(filter, most, place)) found.push({ data, rule })
  }
  const later = (a: string, b: string): number => Number(b > a) - Number(b < a)
  found.sort(({ rule: a }, { rule: b }) => b.failures - a.failures || later(a.last.at, b.last.at) || later(a.id, b.id))
  const views: RuleView[] = []
  for (const { data, rule } of found.slice(0, most)) views.push(await loadRuleView(data, rule, viewer))
  return views
}

function placeOf({ failures, lastAt, id }: RuleView): RulePlace {
  return [failures, lastAt, id]
}

function parsePlace(text: string): RulePlace {
  const [, failures, lastAt, id] = /^(\d{1,9})_([\d:.TZ-]+)_(\w+)$/.exec(text) ?? []
  if (!lastAt || !id) throw new InputError('After must be the next of an earlier page.')
  return [Number(failures), lastAt, id]
}
