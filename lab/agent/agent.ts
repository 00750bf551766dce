import type { Run, Step } from '../record.js'
import type { Scenario } from '../scenario.js'

export type Reply = { sql: string } | { ending: Run['ending'] }

export interface Situation {
  scenario: Scenario
  steps: readonly Step[]
  seed: number
}

/** Whoever does the tasks. It is never told the arm. */
export interface Agent {
  /** Heads the results and the report. */
  label: string
  /** Throws if the agent cannot be reached, so that an outage is never scored. */
  reply(situation: Situation): Promise<Reply>
}

/**
 * An agent that is asked once about each situation. The arms of a round thus act alike until they read something
 * different, even where an endpoint ignores seeds, and a shared opening is paid for once.
 */
export function paired(agent: Agent): Agent {
  const replies = new Map<string, Promise<Reply>>()
  return {
    label: agent.label,
    reply(situation) {
      const { scenario, seed, steps } = situation
      const key = JSON.stringify([scenario.name, seed, steps.map(({ sql, shown }) => [sql, shown])])
      const reply = replies.get(key) ?? agent.reply(situation)
      replies.set(key, reply)
      return reply
    },
  }
}
