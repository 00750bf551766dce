import { writeFileSync } from 'node:fs'
import { Command, CommanderError, InvalidArgumentError } from 'commander'
import { InputError, messageOf } from '../src/events/errors.js'
import { modelSettings } from '../src/learners/knowledge/model/settings.js'
import type { Agent } from './agent/agent.js'
import { scriptedAgent } from './agent/scripted.js'
import { productCommit } from './commit.js'
import { PROTOCOL, ROUNDS } from './protocol.js'
import type { Run } from './record.js'
import { chartOf } from './report/chart.js'
import { summarise } from './report/summary.js'
import { tablesOf } from './report/tables.js'
import { append, type Head, type Results, readResults, resumeResults } from './results.js'
import { runRounds } from './rounds.js'
import type { Scenario } from './scenario.js'
import { SCENARIOS } from './scenarios/index.js'

interface Options {
  model?: string
  baseUrl?: string
  label?: string
  rounds: number
  jobs: number
  only?: string[]
  results?: string
  report?: string
  chart?: string
  json?: boolean
}

/** Far more than anyone has the time for. */
const MAX_COUNT = 10_000

/** Runs the lab's command line, and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  try {
    const options = command().parse(args, { from: 'user' }).opts<Options>()
    const summary = summarise(options.report ? readResults(options.report) : await measure(options))
    console.log(options.json ? JSON.stringify(summary) : tablesOf(summary))
    if (options.chart) writeFileSync(options.chart, chartOf(summary))
    return 0
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2
    console.error(`lab: ${messageOf(error)}`)
    return error instanceof InputError ? 2 : 1
  }
}

function command(): Command {
  return new Command('npm run lab --')
    .description('Measures what memory does to an agent at a wall. With no model named, the agent is a script.')
    .option('--model <name>', 'the model, in place of HARDWON_LLM_MODEL')
    .option('--base-url <url>', 'its endpoint, in place of HARDWON_LLM_BASE_URL')
    .option('--label <text>', "the model's name in the report")
    .option('--rounds <n>', 'runs of each scenario in each arm; any other number gives no finding', count, ROUNDS)
    .option('--jobs <n>', 'scenarios to run side by side', count, 1)
    .option('--only <scenario...>', 'leave the other scenarios out, which gives no finding')
    .option('--results <file>', 'append each run to this file, and skip those that it holds')
    .option('--report <file>', 'run nothing, and report on a results file')
    .option('--chart <file>', 'write the chart as SVG')
    .option('--json', 'print the report as JSON')
    .exitOverride()
}

async function measure(options: Options): Promise<Results> {
  const { results: file, rounds, jobs } = options
  const scenarios = options.only ? [...new Set(options.only)].map(scenarioNamed) : SCENARIOS
  const agent = await agentOf(options)
  const head: Head = { protocol: PROTOCOL, commit: productCommit(), agent: agent.label }
  const finished = file ? resumeResults(file, head) : []
  const runs = [...finished]
  console.error(`The agent is ${agent.label}.`)
  const onRun = (run: Run): void => {
    runs.push(run)
    if (file) append(file, run)
    const course = [...run.steps.map(({ outcome }) => outcome), run.ending].join(', ')
    console.error(`round ${run.round}, ${run.scenario}, ${run.arm}: ${course}`)
  }
  await runRounds({ agent, scenarios, rounds, jobs, finished, onRun })
  return { ...head, runs }
}

/** A key that happens to be set is not a wish to spend money: a model has to be named. */
async function agentOf({ model, baseUrl, label }: Options): Promise<Agent> {
  if (!(model || baseUrl || process.env.HARDWON_LLM_MODEL || process.env.HARDWON_LLM_BASE_URL)) return scriptedAgent
  const { modelAgent } = await import('./agent/model.js')
  return modelAgent(modelSettings({ model, baseUrl }), label)
}

function scenarioNamed(name: string): Scenario {
  const scenario = SCENARIOS.find((other) => other.name === name)
  if (scenario) return scenario
  throw new InputError(`There is no scenario "${name}". There are: ${SCENARIOS.map((other) => other.name).join(', ')}.`)
}

function count(text: string): number {
  const value = Number(text)
  if (Number.isInteger(value) && value >= 1 && value <= MAX_COUNT) return value
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_COUNT}.`)
}
