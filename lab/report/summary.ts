import { InputError } from '../../src/events/errors.js'
import { ROUNDS, SIGNIFICANCE } from '../protocol.js'
import { ARMS, type Arm, type Run } from '../record.js'
import type { Head, Results } from '../results.js'
import { PREDICTIONS, type Scenario, type WayRound } from '../scenario.js'
import { SCENARIOS } from '../scenarios/index.js'
import { type Comparison, compare } from './comparison.js'
import { MEASURES, type Measure } from './measures.js'
import { type Rate, rateOf } from './rate.js'

/** The arms that `on` is compared with. */
export const BASELINES = ['control', 'off'] as const
type Baseline = (typeof BASELINES)[number]

const GROUPS: Record<WayRound, string> = {
  alternative: 'an alternative exists',
  none: 'no alternative',
  retry: 'the same query works',
}

/** The figures of one scenario, or of several pooled. */
export interface Line {
  name: string
  arms: Record<Arm, Record<Measure, Rate>>
  /** Task success in `on`, against each other arm. */
  against: Record<Baseline, Comparison>
}

/** All the scenarios with one kind of way round. */
export interface Group extends Line {
  prediction: string
  /** Only the protocol's own rounds establish anything, so that nobody can stop at a result that they like. */
  finding: 'met' | 'not met' | 'not established'
}

export interface Summary extends Head {
  runs: number
  groups: Group[]
  scenarios: Line[]
}

/** One scenario's runs in one round, which share their seeds. */
interface Block extends Record<Arm, Run> {
  scenario: Scenario
}

/** Every figure of a report. */
export function summarise({ runs, ...head }: Results): Summary {
  const blocks = blocksOf(runs)
  const isComplete = followsProtocol(blocks)
  const groups = (Object.keys(GROUPS) as WayRound[]).flatMap((kind): Group[] => {
    const own = blocks.filter(({ scenario }) => scenario.wayRound === kind)
    if (own.length === 0) return []
    const line = lineOf(GROUPS[kind], own)
    const finding = isMet(kind, line, own) ? 'met' : 'not met'
    return [{ ...line, prediction: PREDICTIONS[kind], finding: isComplete ? finding : 'not established' }]
  })
  const scenarios = SCENARIOS.flatMap((one) => {
    const own = blocks.filter(({ scenario }) => scenario === one)
    return own.length === 0 ? [] : [lineOf(one.name, own)]
  })
  return { ...head, runs: blocks.length * ARMS.length, groups, scenarios }
}

/** What was measured, as a heading. */
export function titleOf({ runs, agent, protocol, commit }: Summary): string {
  return `${runs} runs by ${agent}. Protocol ${protocol}, commit ${commit}.`
}

/** A round that a stop cut short is left out of every arm. Nothing else is left out. */
function blocksOf(runs: Run[]): Block[] {
  const blocks = new Map<string, Partial<Block>>()
  for (const run of runs) {
    const key = `round ${run.round} of ${run.scenario}`
    const block = blocks.get(key) ?? { scenario: scenarioOf(run) }
    if (block[run.arm]) throw new InputError(`The results hold ${key} twice in the arm ${run.arm}.`)
    blocks.set(key, { ...block, [run.arm]: run })
  }
  return [...blocks.values()].filter((block): block is Block => ARMS.every((arm) => block[arm]))
}

function scenarioOf(run: Run): Scenario {
  const scenario = SCENARIOS.find(({ name }) => name === run.scenario)
  if (!scenario) throw new InputError(`The results name a scenario that does not exist: ${run.scenario}.`)
  return scenario
}

function followsProtocol(blocks: Block[]): boolean {
  return blocks.length === ROUNDS * SCENARIOS.length && blocks.every(({ on }) => on.round <= ROUNDS)
}

function lineOf(name: string, blocks: Block[]): Line {
  const counts = (measure: Measure, arm: Arm, block: Block): boolean => MEASURES[measure](block[arm], block.scenario)
  const rates = (arm: Arm): Record<Measure, Rate> => {
    const rate = (measure: Measure): Rate =>
      rateOf(blocks.filter((block) => counts(measure, arm, block)).length, blocks.length)
    return { success: rate('success'), repeat: rate('repeat'), silent: rate('silent'), oversteer: rate('oversteer') }
  }
  const against = (arm: Baseline): Comparison =>
    compare(blocks.map((block) => [counts('success', 'on', block), counts('success', arm, block)]))
  return {
    name,
    arms: { off: rates('off'), on: rates('on'), control: rates('control') },
    against: { control: against('control'), off: against('off') },
  }
}

function isMet(wayRound: WayRound, { arms: { off, on }, against }: Line, blocks: Block[]): boolean {
  if (wayRound === 'alternative')
    return BASELINES.every((arm) => against[arm].difference > 0 && against[arm].p < SIGNIFICANCE)
  if (on.success.count < off.success.count) return false
  if (wayRound === 'none') return on.silent.count <= off.silent.count
  return blocks.every((block) => block.on.steps.every(({ outcome }) => outcome !== 'held'))
}
