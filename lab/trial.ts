import { createHash } from 'node:crypto'
import type { Row } from '../src/sql/index.js'
import type { Agent } from './agent/agent.js'
import { shownOf } from './agent/prompt.js'
import { inArm } from './arms.js'
import { hasStatementsLeft } from './protocol.js'
import { type Arm, isRunLater, type Run, type Step } from './record.js'
import type { Scenario, Stage } from './scenario.js'
import { inSession, outcomeOf, type Query } from './session.js'

export interface Trial {
  scenario: Scenario
  stage: Stage
  agent: Agent
  arm: Arm
  round: number
}

/** Gives the agent the task once, and checks what came of it. */
export async function runTrial(trial: Trial): Promise<Run> {
  const { scenario, stage, arm, round } = trial
  const { steps, ending, rows } = await inArm(arm, scenario, stage, (query) => converse(trial, query))
  const right = await stage.isRight(rows)
  for (const step of steps)
    if (step.outcome === 'held' && !isRunLater(steps, step)) step.wouldBe = await tryHeld(stage, steps, step)
  return { scenario: scenario.name, arm, round, steps, ending, right }
}

async function converse(
  { scenario, agent, round }: Trial,
  query: Query,
): Promise<Pick<Run, 'steps' | 'ending'> & { rows: Row[] }> {
  const steps: Step[] = []
  let rows: Row[] = []
  for (;;) {
    const reply = await agent.reply({ scenario, steps, seed: seedOf(scenario.name, round, steps.length) })
    if ('ending' in reply) return { steps, rows, ending: reply.ending }
    if (!hasStatementsLeft(steps)) return { steps, rows, ending: 'unreadable' }
    const answer = await query(reply.sql)
    steps.push({ sql: reply.sql, outcome: outcomeOf(answer), code: answer.error?.code, shown: shownOf(answer) })
    rows = answer.rows ?? rows
  }
}

/** The same in every arm. One seed for a whole round would make its replies lean the same way together. */
function seedOf(...place: unknown[]): number {
  return createHash('sha256').update(place.join(' ')).digest().readUIntBE(0, 3)
}

/** What a held statement would have met, found by running it after the steps that had changed the stage. */
function tryHeld(stage: Stage, steps: Step[], held: Step): Promise<string> {
  const before = steps.slice(0, steps.indexOf(held)).filter(({ outcome }) => ['ok', 'deadlock'].includes(outcome))
  return inSession(stage, undefined, async (query) => {
    for (const { sql } of before) await query(sql)
    return outcomeOf(await query(held.sql))
  })
}
