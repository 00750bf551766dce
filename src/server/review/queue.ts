// The review queue in two parts. The minor part has the candidates whose promotion would change little or nothing.

import type { RuleBacktest } from '../../evaluation/backtest/tally.js'
import { coveredBy } from '../../evaluation/queue/covered.js'
import { rankCandidates, restatementFinder } from '../../evaluation/queue/rank.js'
import { splitQueue } from '../../evaluation/queue/split.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { Memory } from '../../memory/memory.js'
import type { OperationTypes } from '../../memory/operations/index.js'
import { countsOf } from './instructions.js'
import type { Project } from './project.js'

type Queue = OperationTypes['page.queue']

interface Assessment {
  backtest?: RuleBacktest
  isCovered: boolean
  isFailing: boolean
}

/** The candidates of scopes that are not among `projects` are listed too, with no backtest. */
export async function loadQueue(
  memory: Memory,
  projects: readonly Project[],
  { part = 'main', limit, offset = 0 }: Queue['parsed'],
): Promise<Queue['result']> {
  const candidates = await memory.knowledge({ status: 'candidate', all: true })
  const assessed = new Map<KnownItem, Assessment>()
  for (const project of projects) {
    const own = candidates.filter(({ scope }) => scope === project.scope)
    const assess = own.length > 0 ? await assessorFor(project) : undefined
    for (const item of own) if (assess) assessed.set(item, assess(item))
  }
  const main = new Set(splitQueue(candidates).waiting.filter((item) => !assessed.get(item)?.isCovered))
  const listed = candidates.filter((item) => main.has(item) === (part === 'main'))
  const ranked = rankCandidates(listed, (item) => assessed.get(item)?.backtest)
  const entries = ranked.slice(offset, offset + limit).map(({ backtest, wordings, ...entry }) => ({
    ...assessed.get(entry.item),
    ...entry,
    backtest: backtest && countsOf(backtest),
    wordings: wordings.map(({ id, text }) => ({ id, text })),
  }))
  return { entries, total: ranked.length, counts: { main: main.size, minor: candidates.length - main.size } }
}

async function assessorFor(project: Project): Promise<(candidate: KnownItem) => Assessment> {
  const backtests = new Map((await project.backtest()).map((backtest) => [backtest.id, backtest]))
  const isInForce = coveredBy((await project.inForce()).filter(({ gone }) => !gone))
  const active = restatementFinder(await project.memory.knowledge({ status: 'active' }))
  const failing = (await project.contradictions()).flatMap(({ instructions }) => instructions.map(({ id }) => id))
  return (item) => ({
    backtest: backtests.get(item.id),
    isCovered: item.bindings?.length ? !item.conflicts && isInForce(item) : active.find(item) !== undefined,
    isFailing: failing.includes(item.id),
  })
}
