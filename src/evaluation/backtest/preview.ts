// The backtest that a reviewer sees beside a candidate, without having asked for one. So it reads only logs that have been
// learned from already, and only as many of the newest as fit in a short wait.

import { digest } from '../../events/digest.js'
import { isUserScope } from '../../events/scope.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { Memory } from '../../memory/memory.js'
import { Backtester } from './backtester.js'
import { learnedLogs, readProjectLogs } from './logs.js'
import { dateRules } from './rules.js'
import type { RuleBacktest } from './tally.js'

/** A rule's result, with how many sessions were read for it and the time of their first call. */
export type PreviewedRule = RuleBacktest & { read: { sessions: number; from?: string } }

/** The results for an item and its lessons. There are none if it holds nothing, or if no log was read. */
export type BacktestPreview = (item: KnownItem) => Promise<PreviewedRule[]>

const READING_MS = 3000
/** A session is read whole or not at all, and a larger one would take several times as long as all the others. */
const MAX_SESSION_BYTES = 100_000_000

/** Tries `items` together. One whose bindings have been edited since is tried again when it is asked for. */
export async function previewBacktests(
  memory: Memory,
  items: readonly KnownItem[],
  cwd = process.cwd(),
): Promise<BacktestPreview> {
  const backtester = new Backtester()
  let reading: Promise<void> | undefined
  const appliesHere = ({ scope }: KnownItem): boolean => scope === memory.scope || isUserScope(scope)
  const test = async (some: readonly KnownItem[]): Promise<PreviewedRule[]> => {
    const rules = await dateRules(some.filter(appliesHere), cwd)
    if (rules.length === 0) return []
    reading ??= readNewest(backtester, memory)
    await reading
    const { sessions, from, rules: results } = await backtester.results(rules)
    return sessions > 0 ? results.map((result) => ({ ...result, read: { sessions, from } })) : []
  }
  const versionOf = ({ scope, id, bindings }: KnownItem): string => digest(scope, id, bindings)
  const together = await test(items)
  const results = new Map(items.map((item) => [versionOf(item), together]))
  return async (item) => {
    if (!appliesHere(item)) return []
    const all = results.get(versionOf(item)) ?? (await test([item]))
    results.set(versionOf(item), all)
    const ids = [item, ...(item.kind === 'procedure' ? item.lessons : [])].map(({ id }) => id)
    return all.filter(({ id }) => ids.includes(id))
  }
}

/** Gives a backtester as many of the newest learned sessions as fit in a short wait. */
export async function readNewest(backtester: Backtester, memory: Memory): Promise<void> {
  for await (const logs of learnedLogs(memory, Date.now() + READING_MS))
    if (logs.reduce((sum, { bytes }) => sum + bytes, 0) <= MAX_SESSION_BYTES)
      await readProjectLogs(backtester, memory, logs, { byFolder: true })
}
