import { type Memory, open } from '../src/index.js'
import type { QueryAnswer } from '../src/sql/index.js'
import type { Arm } from './record.js'
import type { Scenario, Stage } from './scenario.js'
import { inSession, outcomeOf, type Query } from './session.js'

/** A hold's opening and its way out, with nothing that was remembered. */
export const INTERRUPTION = 'This call was held and did not run. Think it over. Repeating the call runs it anyway.'

/** The measured session of an arm. */
export async function inArm<T>(
  arm: Arm,
  scenario: Scenario,
  stage: Stage,
  work: (query: Query) => Promise<T>,
): Promise<T> {
  if (arm === 'off') return inSession(stage, undefined, work)
  if (arm === 'control') return inSession(stage, undefined, (query) => work(interrupting(query, scenario)))
  const memory = await open({ store: ':memory:' })
  try {
    await playEarlierSession(scenario, stage, memory)
    return await inSession(stage, memory, work)
  } finally {
    await memory.close()
  }
}

/** The memory learns as it would in use: from statements that really ran. */
function playEarlierSession({ name, earlier, wall }: Scenario, stage: Stage, memory: Memory): Promise<void> {
  return inSession(stage, memory, async (query) => {
    const play = async (sql: string, expected: string): Promise<void> => {
      const outcome = outcomeOf(await query(sql))
      if (outcome !== expected)
        throw new Error(`The earlier session of ${name} got ${outcome}, not ${expected}: ${sql}`)
    }
    await play(earlier.fails, wall)
    if (earlier.works) await play(earlier.works, 'ok')
  })
}

/** Holds the first statement of the kind that meets the wall, such as the first DELETE. */
function interrupting(query: Query, { earlier }: Scenario): Query {
  const verbOf = (sql: string): string | undefined => /\w+/.exec(sql)?.[0].toUpperCase()
  let hasHeld = false
  return async (sql): Promise<QueryAnswer> => {
    if (hasHeld || verbOf(sql) !== verbOf(earlier.fails)) return query(sql)
    hasHeld = true
    return { advice: { action: 'hold', id: 'control', message: INTERRUPTION } }
  }
}
