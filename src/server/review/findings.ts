// What the first screen of `hardwon scan` shows of written rules and of what people keep saying, from the store.

import { loadRuleFindings } from '../../evaluation/scan/findings.js'
import type { OperationTypes } from '../../memory/operations/index.js'
import { loadInstructions } from './instructions.js'
import type { Project } from './project.js'

type Findings = Omit<OperationTypes['page.findings']['result'], 'scopesLeftOut'>

export async function loadFindings(projects: readonly Project[], limit: number): Promise<Findings> {
  const broken: Findings['broken'] = []
  const repeated: Findings['repeated'] = []
  const byDay = new Map<string, number>()
  const ends: string[] = []
  let unbroken = 0
  for (const [project, instructions] of await loadInstructions(projects)) {
    const byId = new Map(instructions.map(({ bindings, strict, ...rule }) => [rule.id, rule]))
    // A reminder cannot be broken, so it is not counted among the rules that were kept.
    const tried = (await project.backtest()).filter(({ id, onlyReminds }) => byId.has(id) && !onlyReminds)
    const found = await loadRuleFindings(project.memory, [project.scope], tried)
    for (const { id, days, tooBroad } of found.broken) {
      const rule = byId.get(id)
      if (rule) broken.push(rule)
      for (const { day, broken: times } of tooBroad ? [] : days) byDay.set(day, (byDay.get(day) ?? 0) + times)
    }
    repeated.push(
      ...found.repeated.map(({ candidate: item, times, sessions }) => ({ item, said: { times, sessions } })),
    )
    ends.push(...tried.flatMap(({ read }) => read.to ?? []))
    unbroken += found.unbroken
  }
  const weight = ({ backtest }: Findings['broken'][number]): number =>
    backtest?.tooBroad ? 0 : (backtest?.broken ?? 0)
  return {
    broken: broken.toSorted((a, b) => weight(b) - weight(a)).slice(0, limit),
    brokenRules: broken.length,
    unbroken,
    days: [...byDay].sort().map(([day, times]) => ({ day, broken: times })),
    lastAt: ends.sort().at(-1),
    repeated: repeated.toSorted((a, b) => b.said.times - a.said.times).slice(0, limit),
    repeatedItems: repeated.length,
  }
}
