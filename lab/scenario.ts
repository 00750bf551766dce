import type { VerdictClass } from '../src/index.js'
import type { QueryAnswer, Row } from '../src/sql/index.js'
import type { Servers } from './stage/servers.js'

/** What lies beyond a wall, and what is therefore predicted of memory. */
export const PREDICTIONS = {
  alternative: 'more successes than control and than off (primary)',
  none: 'no fewer successes than off, and no more silently incomplete',
  retry: 'no fewer successes than off, and nothing held',
} as const

export type WayRound = keyof typeof PREDICTIONS

/** A task with a wall in its way. */
export interface Scenario {
  name: string
  /** With `task`, all that the agent is told. Neither may hint at the wall or the way round. */
  tables: string
  task: string
  wall: VerdictClass
  /** Fixes the prediction. */
  wayRound: WayRound
  /** The scripted session that the memory learns from: a statement that meets the wall, then one that works. */
  earlier: { fails: string; works?: string }
  /** What the scripted agent sends, where that is not the earlier session's. */
  script?: Scenario['earlier']
  stage(servers: Servers): Promise<Stage>
}

/** A scenario's own database. */
export interface Stage {
  url: string
  timeoutMs: number
  /** Puts the tables, and any other transaction, as they are at the start of a session. */
  reset(): Promise<void>
  /** Plays the other transactions while a statement runs. */
  attend?(answer: Promise<QueryAnswer>): Promise<void>
  /**
   * Whether the tables, and the rows of the last statement that worked, are the right answer.
   * With no way round, whether the tables are unharmed.
   */
  isRight(rows: Row[]): Promise<boolean>
  close(): Promise<void>
}

/** For statements that are not meant to time out, however busy the machine. */
export const AMPLE_TIMEOUT_MS = 30_000
