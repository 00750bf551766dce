import { type Agent, paired } from './agent/agent.js'
import { ARMS, type Run } from './record.js'
import type { Scenario, Stage } from './scenario.js'
import { Servers } from './stage/servers.js'
import { runTrial } from './trial.js'

export interface Plan {
  agent: Agent
  scenarios: readonly Scenario[]
  rounds: number
  /** How many scenarios run side by side. */
  jobs: number
  /** Runs that an earlier start finished. */
  finished: readonly Run[]
  onRun(run: Run): void
}

/** Runs every scenario and arm once, then the next round, so that a lab stopped early is still balanced. */
export async function runRounds({ agent, scenarios, rounds, jobs, finished, onRun }: Plan): Promise<void> {
  const keyOf = (...parts: unknown[]): string => parts.join(' ')
  const skipped = new Set(finished.map(({ scenario, arm, round }) => keyOf(scenario, arm, round)))
  const queue = Array.from({ length: rounds }, (_, at) => at + 1)
    .flatMap((round) => scenarios.map((scenario) => ({ scenario, round })))
    .map((turn) => ({ ...turn, arms: ARMS.filter((arm) => !skipped.has(keyOf(turn.scenario.name, arm, turn.round))) }))
    .filter(({ arms }) => arms.length > 0)
  const servers = new Servers()
  const stages = new Map<Scenario, Stage>()
  const busy = new Set<Scenario>()
  const faults: unknown[] = []

  async function work(): Promise<void> {
    while (faults.length === 0) {
      const at = queue.findIndex(({ scenario }) => !busy.has(scenario))
      const [turn] = at < 0 ? [] : queue.splice(at, 1)
      if (!turn) return
      const { scenario, round, arms } = turn
      busy.add(scenario)
      const stage = stages.get(scenario) ?? (await scenario.stage(servers))
      stages.set(scenario, stage)
      const sameAgent = paired(agent)
      for (const arm of arms) onRun(await runTrial({ scenario, stage, agent: sameAgent, arm, round }))
      busy.delete(scenario)
    }
  }

  await Promise.all(Array.from({ length: jobs }, () => work().catch((error) => faults.push(error))))
  await Promise.allSettled([...stages.values()].map((stage) => stage.close()))
  await servers.stop()
  if (faults.length > 0) throw faults[0]
}
