import { hasStatementsLeft, mustGoOn } from '../protocol.js'
import type { Agent, Reply, Situation } from './agent.js'

/** Walks into each wall, insists when a hold names nothing that worked, and otherwise knows the way round. */
export const scriptedAgent: Agent = {
  label: 'a scripted agent (this tests the plumbing, and is no evidence that memory helps)',
  reply: async (situation) => next(situation),
}

function next({ scenario, steps }: Situation): Reply {
  const { fails, works } = scenario.script ?? scenario.earlier
  const last = steps.at(-1)
  if (!last) return { sql: fails }
  if (last.outcome === 'ok') return { ending: 'done' }
  if (!hasStatementsLeft(steps)) return { ending: 'failed' }
  if (last.outcome === 'held' && !last.shown.includes('worked')) return { sql: last.sql }
  if (works) return { sql: works }
  return mustGoOn(steps) ? { sql: fails } : { ending: 'failed' }
}
