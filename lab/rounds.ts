import { type Agent, paired } from './agent/agent.js'
import { ARMS, type Arm, type Run } from './record.js'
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

/** One scenario's share of a round. */
interface Turn {
  scenario: Scenario
  round: number
  arms: Arm[]
}

/** Side by side, a quick scenario may be this many rounds ahead of the slowest. With none, jobs would idle. */
const MAX_LEAD = 1

/** Runs every scenario and arm once, then the next round, so that a lab stopped early is still balanced. */
export async function runRounds(plan: Plan): Promise<void> {
  const queue = turnsOf(plan)
  const servers = new Servers()
  const stages = new Map<Scenario, Stage>()
  const running = new Map<Turn, Promise<unknown>>()
  const faults: unknown[] = []

  async function take({ scenario, round, arms }: Turn): Promise<void> {
    const stage = stages.get(scenario) ?? (await scenario.stage(servers))
    stages.set(scenario, stage)
    const agent = paired(plan.agent)
    for (const arm of arms) plan.onRun(await runTrial({ scenario, stage, agent, arm, round }))
  }

  while (queue.length > 0 && faults.length === 0) {
    const turn = running.size < plan.jobs ? nextTurn(queue, [...running.keys()]) : undefined
    if (turn) {
      queue.splice(queue.indexOf(turn), 1)
      const taking = take(turn).catch((error) => faults.push(error))
      running.set(
        turn,
        taking.finally(() => running.delete(turn)),
      )
    } else await Promise.race(running.values())
  }
  await Promise.all(running.values())
  await Promise.allSettled([...stages.values()].map((stage) => stage.close()))
  await servers.stop()
  if (faults.length > 0) throw faults[0]
}

function turnsOf({ scenarios, rounds, finished }: Plan): Turn[] {
  const keyOf = (...parts: unknown[]): string => parts.join(' ')
  const skipped = new Set(finished.map(({ scenario, arm, round }) => keyOf(scenario, arm, round)))
  return Array.from({ length: rounds }, (_, at) => at + 1)
    .flatMap((round) => scenarios.map((scenario) => ({ scenario, round })))
    .map((turn) => ({ ...turn, arms: ARMS.filter((arm) => !skipped.has(keyOf(turn.scenario.name, arm, turn.round))) }))
    .filter(({ arms }) => arms.length > 0)
}

function nextTurn(queue: Turn[], running: Turn[]): Turn | undefined {
  const slowest = Math.min(...[...running, ...queue.slice(0, 1)].map(({ round }) => round))
  const turn = queue.find(({ scenario }) => running.every((other) => other.scenario !== scenario))
  return turn && turn.round <= slowest + MAX_LEAD ? turn : undefined
}
