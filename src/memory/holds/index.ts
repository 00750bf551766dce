// What the rules of both kinds have done. The learners follow their own holds, and ledger/holds/ keeps the outcomes.

import { NotFoundError } from '../../events/errors.js'
import { acceptName, acceptTime } from '../../events/intake.js'
import { openScopes } from '../../learners/failures/index.js'
import { loadReport, type Report } from '../../learners/failures/review/report.js'
import { viewerOf } from '../../learners/failures/review/views.js'
import { writeAs } from '../../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../../ledger/context.js'
import { countHolds, type HoldCounts } from '../../ledger/holds/counts.js'
import { loadOverrideRate, type OverrideRate, repeatedRules } from '../../ledger/holds/overridden.js'
import { acceptFilter, type LogPage, type LogQuery, loadPage } from './log.js'
import { type NamedRule, RuleFinder } from './rules.js'

/** A rule that is nearly always overridden, and so is put up for review. It still holds. */
export interface OverriddenRule extends NamedRule, OverrideRate {
  /** Where it was overridden. */
  scope: string
}

interface HoldSummary {
  /** Of trusted sources, and of the one that is asking. */
  outcomes: HoldCounts
  /** Empty below the reviewer's role. */
  oftenOverridden: OverriddenRule[]
}

/** Its `outcomes` are those of the holds that match, on all pages together. */
export interface HoldLog extends LogPage, HoldSummary {}

export interface MemoryReport extends HoldSummary, Report {}

export interface HoldMethods {
  /** Each hold, why it was given and what the agent did next, the newest first. */
  log(query?: LogQuery): Promise<HoldLog>
  /** What came of the holds, and then the costliest repeats, their fixes, and what deserves a real repair. */
  report(options?: Pick<LogQuery, 'limit' | 'all' | 'scopes'>): Promise<MemoryReport>
  /** Leaves a rule as it is, though it is often overridden. It is not put up for review again unless it is edited. */
  keep(id: string): Promise<{ id: string; at: string }>
}

const DEFAULT_REPORT_ROWS = 10

export function holdMethods(context: MemoryContext): HoldMethods {
  const { source } = context
  const read = <T>(query: LogQuery, work: (finders: RuleFinder[]) => Promise<T>): Promise<T> =>
    context.store.read(async (tx) => {
      const scopes = await openScopes(context, tx, query)
      return work(scopes.map((data) => new RuleFinder(context, data, viewerOf(context))))
    })
  return {
    log: (query = {}) =>
      read(query, async (finders) => {
        const filter = acceptFilter(context, query)
        return {
          ...(await loadPage(finders, filter, query, source)),
          outcomes: await countHolds(
            finders.map(({ data }) => data),
            filter,
            source,
          ),
          oftenOverridden: await findOftenOverridden(context, finders, filter.rule),
        }
      }),
    report: ({ limit = DEFAULT_REPORT_ROWS, ...query } = {}) =>
      read(query, async (finders) => {
        const scopes = finders.map(({ data }) => data)
        return {
          outcomes: await countHolds(scopes, {}, source),
          oftenOverridden: await findOftenOverridden(context, finders),
          ...(await loadReport(scopes, limit, viewerOf(context))),
        }
      }),
    keep: (id) => keep(context, id),
  }
}

async function findOftenOverridden(
  context: MemoryContext,
  finders: RuleFinder[],
  only?: string,
): Promise<OverriddenRule[]> {
  const { now, reviews } = viewerOf(context)
  const raised: OverriddenRule[] = []
  for (const finder of reviews ? finders : []) {
    const { data } = finder
    for (const id of only === undefined ? await repeatedRules(data) : [only]) {
      const { rule, isInForce, changedAt } = await finder.find(id)
      const rate = isInForce && (await loadOverrideRate(data, id, { now, changedAt }))
      if (rate) raised.push({ ...rule, scope: data.scope, ...rate })
    }
  }
  return raised.sort((a, b) => b.overridden - a.overridden || a.id.localeCompare(b.id))
}

/** A rule may hold calls in several scopes, and is kept in each. */
function keep(context: MemoryContext, given: string): ReturnType<HoldMethods['keep']> {
  return writeAs(context, 'reviewer', 'keep a rule', async (tx) => {
    const [id, at] = [acceptName(given, 'rule'), acceptTime(undefined)]
    let isFound = false
    for (const { scope, holds } of await tx.existing(await searchableScopes(context, tx))) {
      if ((await holds.page({ rule: id }, 1)).length === 0) continue
      await context.ledger.append(await tx.scope(scope), { type: 'keep', at, source: context.source, rule: id })
      isFound = true
    }
    if (!isFound) throw new NotFoundError(`No rule with the id ${id} has held anything.`)
    return { id, at }
  })
}
