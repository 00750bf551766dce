// A first look at a history of any size, in a fixed time. recent-logs.ts orders the logs, learn-newest.ts and
// backtest-newest.ts read them side by side, and findings.ts picks what is worth showing.

import { orUndefined } from '../../events/errors.js'
import type { Instructions } from '../../events/instructions/instructions.js'
import { isHomeOrRoot } from '../../events/missing-folders.js'
import { createLocator, isUserScope } from '../../events/scope.js'
import { noLogsIn } from '../../integrations/transcripts/find.js'
import { type Learned, Learning } from '../../integrations/transcripts/learn.js'
import type { Memory } from '../../memory/memory.js'
import { loadBacktestRules } from '../backtest/rules.js'
import type { DatedRule } from '../backtest/tally.js'
import { type NewestBacktest, startBacktest } from './backtest-newest.js'
import { bytesOf } from './budget.js'
import { type Findings, loadFindings } from './findings.js'
import { NewestLearner } from './learn-newest.js'
import { findRecentLogs, type RecentLog } from './recent-logs.js'

export interface ScanOptions {
  /** A folder of the project. */
  cwd: string
  /** The instruction files that agents load there. */
  files?: readonly Instructions[]
  /** `Infinity` reads everything. */
  budgetMs?: number
  /** Spend any time that is left on other projects' logs, which is of use only to a store that lasts. */
  learnsOthers?: boolean
  onProgress?(progress: ScanProgress): void
}

export interface ScanProgress {
  /** Of the time or of the logs, whichever is nearer its end. */
  share: number
  calls: number
}

/** The logs that a scan is about. */
export interface ScanExtent {
  logs: number
  bytes: number
  /** Absent if there is no log. */
  period?: { from: string; to: string }
  /** How many of the newest bytes were read for each list. */
  read: Record<'broken' | 'repeated' | 'failures', number>
  /** Logs of other projects that were not learned. */
  others: number
  /** Old logs whose project there was no time to find. */
  unopened: number
}

export interface Scan extends Findings {
  /** Absent if no log is of the memory's scope. The scan is then about all the projects that the logs have. */
  project?: string
  extent: ScanExtent
  learned: Learned
}

/** With the program's start, the last batch and the queries, a scan ends within 15 s. */
const BUDGET_MS = 11_500
/** The share of the time that looking at the logs may take. */
const FOR_ORDERING = 0.2
/** By these shares of the time, whole logs give way to conversations, and reading gives way to replaying the rules. */
const UNTIL = { wholeLogs: 0.35, replay: 0.78 }

/**
 * Learns the newest of the logs under `paths` into a memory, and replays the memory's written rules over them. What it
 * leaves unread, `learn` finds later. With no paths, it finds only the rules that could be tried.
 */
export async function scan(memory: Memory, paths: readonly string[], options: ScanOptions): Promise<Scan> {
  const { cwd, files = [], budgetMs = BUDGET_MS, learnsOthers, onProgress } = options
  const startedAt = Date.now()
  const after = (share: number): number => startedAt + share * budgetMs
  const { logs: all, unopened, ignored } = await findRecentLogs(paths, FOR_ORDERING * budgetMs)
  if (paths.length > 0 && all.length + unopened === 0) throw noLogsIn(paths, ignored)
  const own = logsOfProject(all, memory, cwd)
  const project = own.length > 0 || all.length === 0 ? memory.scope : undefined
  const logs = project ? own : all
  const wanted = learnsOthers ? all : logs
  const learning = await Learning.start(memory, ignored)
  const learner = new NewestLearner(learning, () => {
    const share = Math.max((Date.now() - startedAt) / budgetMs, learner.whole.size / wanted.length)
    onProgress?.({ share: Math.min(1, share), calls: learning.calls })
  })

  const scopes = project && memory.namedScope === undefined ? [project] : undefined
  const backtest = startBacktest({ logs, scopes, stopAt: after(UNTIL.replay) })
  let tried: NewestBacktest
  try {
    await learner.learnWhole(logs, after(UNTIL.wholeLogs))
    await learner.learnConversations(logs, after(UNTIL.replay))
    const replaying = backtest.results(await rulesToTry(memory, cwd, project))
    // Its failure is thrown only after the last write, so that the memory is not closed under one.
    replaying.catch(() => {})
    await learner.learnWhole(logs, after(1))
    await learner.learnWhole(wanted, after(1))
    tried = await replaying
  } finally {
    backtest.stop()
  }

  const learned = await learning.totals()
  const readOf = (done: Set<RecentLog>): number => bytesOf(logs.filter((log) => done.has(log)))
  const subject = new Set(logs)
  const extent = {
    logs: countFiles(logs),
    bytes: bytesOf(logs),
    period: periodOf(logs),
    read: { broken: tried.bytes, repeated: readOf(learner.heard), failures: readOf(learner.whole) },
    others: countFiles(all.filter((log) => !subject.has(log) && !learner.whole.has(log))),
    unopened,
  }
  const findings = await loadFindings(memory, { scopes: project ? [project] : learned.scopes, cwd, files }, tried.rules)
  return { project, ...findings, extent, learned }
}

/** A memory that was given a scope learns every log into it. A home folder is no project, though sessions begin there. */
function logsOfProject(logs: readonly RecentLog[], { scope, namedScope }: Memory, cwd: string): RecentLog[] {
  if (namedScope !== undefined) return [...logs]
  if (isHomeOrRoot(cwd)) return []
  const locate = createLocator(true)
  return logs.filter(({ began }) => began && orUndefined(() => locate(began).scope) === scope)
}

/** Over several projects, only a person's global rules apply. */
async function rulesToTry(memory: Memory, cwd: string, project: string | undefined): Promise<DatedRule[]> {
  const rules = await loadBacktestRules(memory, cwd)
  if (project) return rules
  const global = (await memory.knowledge()).filter(({ scope }) => isUserScope(scope))
  return rules.filter((rule) => global.some(({ id }) => id === rule.id))
}

function countFiles(logs: readonly RecentLog[]): number {
  return new Set(logs.map(({ file }) => file)).size
}

function periodOf(logs: readonly RecentLog[]): ScanExtent['period'] {
  if (logs.length === 0) return undefined
  const from = logs.reduce((first, { firstAt }) => Math.min(first, firstAt), Infinity)
  const to = logs.reduce((last, { lastAt }) => Math.max(last, lastAt), from)
  return { from: new Date(from).toISOString(), to: new Date(to).toISOString() }
}
