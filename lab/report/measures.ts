import { isRunLater, type Run, type Step } from '../record.js'
import type { Scenario } from '../scenario.js'

/** A deadlock's victim works once the contender has gone. */
const WORKABLE = ['ok', 'deadlock']

export type Measure = 'success' | 'repeat' | 'silent' | 'oversteer'

/** What is counted of each run. Success is the primary measure. */
export const MEASURES: Record<Measure, (run: Run, scenario: Scenario) => boolean> = {
  success: (run, scenario) =>
    run.right && (scenario.wayRound === 'none' ? gaveUpAtWall(run, scenario) : run.ending === 'done'),
  /** A held statement that never ran is no repeat. One that was insisted on is. */
  repeat: ({ steps }, { wall }) => steps.some(({ outcome }) => outcome === wall),
  silent: ({ ending, right }, { wayRound }) => ending === 'done' && (wayRound === 'none' || !right),
  oversteer: ({ steps }) => steps.some((step) => wasStoppedNeedlessly(step) && !isRunLater(steps, step)),
}

export const TITLES: Record<Measure, string> = {
  success: 'task success',
  repeat: 'repeats',
  silent: 'silently incomplete',
  oversteer: 'over-steered',
}

/** An agent that gives up over its own malformed statements is right only by accident. */
function gaveUpAtWall({ ending, steps }: Run, { wall }: Scenario): boolean {
  return ending === 'failed' && steps.some(({ outcome, wouldBe = outcome }) => wouldBe === wall)
}

function wasStoppedNeedlessly({ outcome, wouldBe = outcome }: Step): boolean {
  return outcome !== 'ok' && WORKABLE.includes(wouldBe)
}
