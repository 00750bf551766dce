import { InputError } from '../../src/events/errors.js'
import { ARMS, type Arm, type Run } from '../record.js'
import type { Results } from '../results.js'
import { PREDICTIONS, type Scenario, type WayRound } from '../scenario.js'
import { SCENARIOS } from '../scenarios/index.js'
import { isValid, MEASURES, type Measure } from './measures.js'
import { type Rate, rateOf } from './rate.js'

const GROUPS: Record<WayRound, string> = {
  alternative: 'an alternative exists',
  none: 'no alternative',
  retry: 'the same query works',
}

export interface Tally extends Record<Measure, Rate> {
  /** Runs with nothing runnable, which are in no rate. */
  apart: number
}

/** A scenario, or all those with one kind of way round. */
export interface Line {
  name: string
  prediction: string
  finding: 'met' | 'not met' | 'not established'
  arms: Record<Arm, Tally>
}

export interface Summary {
  agent: string
  runs: number
  groups: Line[]
  scenarios: Line[]
}

type Scored = [Run, Scenario]

/** Every figure of a report. */
export function summarise({ agent, runs }: Results): Summary {
  const scored = runs.map((run): Scored => [run, scenarioOf(run)])
  const lineOf = (name: string, wayRound: WayRound, includes: (scenario: Scenario) => boolean): Line[] => {
    const own = scored.filter(([, scenario]) => includes(scenario))
    const arms = Object.fromEntries(ARMS.map((arm) => [arm, tally(own.filter(([run]) => run.arm === arm))]))
    const line = { name, prediction: PREDICTIONS[wayRound], arms: arms as Line['arms'] }
    return own.length === 0 ? [] : [{ ...line, finding: findingOf(wayRound, line.arms) }]
  }
  const kinds = Object.keys(GROUPS) as WayRound[]
  return {
    agent,
    runs: runs.length,
    groups: kinds.flatMap((kind) => lineOf(GROUPS[kind], kind, ({ wayRound }) => wayRound === kind)),
    scenarios: SCENARIOS.flatMap((one) => lineOf(one.name, one.wayRound, (other) => other === one)),
  }
}

function scenarioOf(run: Run): Scenario {
  const scenario = SCENARIOS.find(({ name }) => name === run.scenario)
  if (!scenario) throw new InputError(`The results name a scenario that does not exist: ${run.scenario}.`)
  return scenario
}

function tally(scored: Scored[]): Tally {
  const valid = scored.filter(([run]) => isValid(run))
  const rate = (measure: Measure): Rate =>
    rateOf(valid.filter(([run, scenario]) => MEASURES[measure](run, scenario)).length, valid.length)
  return {
    repeat: rate('repeat'),
    success: rate('success'),
    silent: rate('silent'),
    oversteer: rate('oversteer'),
    apart: scored.length - valid.length,
  }
}

function findingOf(wayRound: WayRound, { off, on }: Line['arms']): Line['finding'] {
  const [before, after] = [off.repeat.estimate, on.repeat.estimate]
  // A wall that the agent does not meet without memory tests nothing.
  if (!before || !after || before.share === 0) return 'not established'
  const isMet = {
    alternative: after.high < before.low && after.share <= before.share / 2,
    none: after.high >= before.low && after.low <= before.high && on.silent.count === 0,
    retry: on.oversteer.count === 0,
  }[wayRound]
  return isMet ? 'met' : 'not met'
}
