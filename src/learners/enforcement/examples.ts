// Plays a rule's example as a short session, with no store and no disk.

import { actionsOf } from '../../calls/actions/index.js'
import { hasSubject } from '../../calls/bindings/match.js'
import type { CallRequest } from '../../calls/parse.js'
import {
  type CheckBinding,
  type ExampleCall,
  FINISH,
  type RuleExample,
  type WrittenRule,
} from '../../events/bindings.js'
import { ACTIVITY, type Activity, afterCall, currentBranch, withKnownFiles } from './activity.js'
import { type Breach, breachesAtFinish, breachesOfCall } from './decide.js'
import { explainPass } from './examples/explain-pass.js'
import { type Findings, sortBreaches } from './findings.js'
import { finishMessage, holdMessage } from './message.js'
import { callerViewAt, decideAsking, NO_DISK } from './questions.js'

const TOP = '/project'
const PATHS = { cwd: TOP, checkouts: [TOP] }
/** A branch that no rule is likely to name. */
const DEFAULT_BRANCH = 'topic'
const AT = new Date(0).toISOString()
const OUTCOMES = { hold: 'is held', remind: 'brings up a reminder', pass: 'passes' }

/** How an example really ends under these rules. */
export async function outcomeOfExample(
  rules: readonly WrittenRule[],
  example: RuleExample,
): Promise<RuleExample['expect']> {
  const { holds, reminders } = await playExample(rules, example)
  return holds.length > 0 ? 'hold' : reminders.length > 0 ? 'remind' : 'pass'
}

/** What is wrong and why, if an example does not end as it expects under these rules. */
export async function exampleProblem(rules: readonly WrittenRule[], example: RuleExample): Promise<string | undefined> {
  const outcome = await outcomeOfExample(rules, example)
  if (outcome === example.expect) return undefined
  const last = example.calls.at(-1)
  const problem = `It expects "${example.expect}", but ${JSON.stringify(last)} ${OUTCOMES[outcome]}.`
  if (outcome === 'hold') {
    const { holds } = await playExample(rules, example)
    return `${problem} The agent would be told: ${(last === FINISH ? finishMessage : holdMessage)(holds)}`
  }
  return example.expect === 'pass' ? problem : `${problem} ${await explainPass(rules, example, comesUp)}`
}

/**
 * The ids of the rules that forbid what an example does. An example for one rule leaves out what others ask for: their
 * steps, the user's request, the form of a message. A hold for the lack of those says nothing about either rule.
 */
export async function rulesAgainst(rules: readonly WrittenRule[], example: RuleExample): Promise<string[]> {
  const isOmission = ({ owed, binding }: Breach): boolean =>
    owed.length > 0 || binding.asked !== undefined || !binding.except.every(hasSubject)
  const { holds } = await playExample(rules, example)
  return [...new Set(holds.filter((breach) => !isOmission(breach)).map(({ rule }) => rule.id))]
}

async function comesUp(binding: CheckBinding, example: RuleExample): Promise<boolean> {
  return (await playExample([{ id: '', words: '', bindings: [binding] }], example)).holds.length > 0
}

/** What the rules make of an example's last call. */
export async function playExample(rules: readonly WrittenRule[], example: RuleExample): Promise<Findings> {
  const { calls, said, branch = DEFAULT_BRANCH } = example
  const actionsIn = (activity: Activity, call: ExampleCall): ReturnType<typeof actionsOf> =>
    actionsOf({ ...requestOf(call), branch: currentBranch(activity, branch) }, PATHS)
  const activity = calls.slice(0, -1).reduce<Activity>((before, call) => {
    const actions = actionsIn(before, call)
    const fails = typeof call === 'object' && 'fail' in call
    const failedStep = fails ? actions.at(-1)?.step : undefined
    return afterCall(before, { at: AT, branch, actions, isOk: !fails, failedStep, hasEffect: true })
  }, ACTIVITY.empty())

  const last = calls.at(-1) ?? FINISH
  const situation = { actions: withKnownFiles(activity, actionsIn(activity, last)), activity, knowsCheckout: true }
  return decideAsking(callerViewAt(NO_DISK, requestOf(last)), (ask) => {
    const breaches = last === FINISH ? breachesAtFinish(rules, activity) : breachesOfCall(rules, situation, ask)
    return sortBreaches(breaches, activity, ask, said === undefined ? undefined : { prompt: said })
  })
}

function requestOf(call: ExampleCall): CallRequest {
  if (typeof call === 'string') return { tool: 'Bash', input: { command: call } }
  if ('fail' in call) return requestOf(call.fail)
  if ('sql' in call) return { tool: 'sql', input: { sql: call.sql } }
  if ('tool' in call) return { tool: call.tool, input: call.args ?? {} }
  if ('read' in call) return { tool: 'Read', input: { file_path: call.read } }
  const { text = 'new' } = call
  if ('write' in call) return { tool: 'Write', input: { file_path: call.write, content: text } }
  return { tool: 'Edit', input: { file_path: call.edit, old_string: 'old', new_string: text } }
}
