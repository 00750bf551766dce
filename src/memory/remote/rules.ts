import { redact } from '../../events/redaction/redact.js'
import type { RulePage, RuleQuery } from '../../learners/failures/listing.js'
import type { Memory } from '../local.js'
import type { Query } from './connection.js'
import { pageSize, wanted } from './paging.js'
import { type ScopedClient, segment } from './scoped-client.js'

type RuleMethods = Pick<Memory, 'rules' | 'rulePage' | 'activity' | 'report' | 'mute' | 'unmute' | 'approve'>

const DEFAULT_PAGE = 50

export function ruleMethods(client: ScopedClient): RuleMethods {
  return {
    rules: async (query = {}) => (await gather(client, query)).rules,
    rulePage: (query = {}) => gather(client, { ...query, limit: query.limit ?? DEFAULT_PAGE }),
    activity: (query = {}) => client.get('/v1/activity', extentOf(query)),
    report: async ({ limit, ...query } = {}) =>
      client.get('/v1/report', { ...extentOf(query), limit: limit === undefined ? limit : pageSize(wanted(limit)) }),
    mute: (id) => client.post(`/v1/rules/${segment(id)}/mute`),
    unmute: (id) => client.post(`/v1/rules/${segment(id)}/unmute`),
    approve: (id) => client.post(`/v1/rules/${segment(id)}/approve`),
  }
}

/** As many of the server's pages as the limit takes. */
async function gather(client: ScopedClient, query: RuleQuery): Promise<RulePage> {
  const most = wanted(query.limit)
  const { status, since, search } = query
  const filter = { ...extentOf(query), status, since, search: search && redact(search) }
  const rules: RulePage['rules'] = []
  for (let { after } = query; ; ) {
    const page = await client.get<RulePage>('/v1/rules', { ...filter, after, limit: pageSize(most - rules.length) })
    if (most === 0) return { rules, total: page.total }
    rules.push(...page.rules)
    if (page.next === undefined || rules.length >= most) return { ...page, rules }
    after = page.next
  }
}

/** A query cannot hold an empty list, and no scope has an empty name. */
function extentOf({ all, scopes }: RuleQuery): Query {
  return { all, scopes: scopes?.length === 0 ? '' : scopes?.map(redact) }
}
