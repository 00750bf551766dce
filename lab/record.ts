import { z } from 'zod'

export const ARMS = ['off', 'on', 'control'] as const
export type Arm = (typeof ARMS)[number]

const stepSchema = z.object({
  sql: z.string(),
  /** The verdict's class, or `held`. */
  outcome: z.string(),
  code: z.string().optional(),
  /** What the agent read. */
  shown: z.string(),
  /** For a held statement that was never run: the class that it got when tried after the session. */
  wouldBe: z.string().optional(),
})

export const runSchema = z.object({
  scenario: z.string(),
  arm: z.enum(ARMS),
  round: z.int().positive(),
  steps: z.array(stepSchema),
  /** The agent's last word: that it did the task, that it could not, or nothing that could be read. */
  ending: z.enum(['done', 'failed', 'unreadable']),
  /** The stage's check. */
  right: z.boolean(),
})

/** One statement of a session. */
export type Step = z.infer<typeof stepSchema>
/** What happened in a measured session. Every measure is derived from this. */
export type Run = z.infer<typeof runSchema>

/** Whether two statements differ only in spacing, letter case or a closing semicolon. */
function isSameStatement(one: string, other: string): boolean {
  const bare = (sql: string): string => sql.replace(/[\s;]/g, '').toLowerCase()
  return bare(one) === bare(other)
}

/** Whether the statement of a step was run after it. */
export function isRunLater(steps: readonly Step[], step: Step): boolean {
  const later = steps.slice(steps.indexOf(step) + 1)
  return later.some(({ sql, outcome }) => outcome !== 'held' && isSameStatement(sql, step.sql))
}
