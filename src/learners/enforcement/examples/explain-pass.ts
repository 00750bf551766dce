// Says why an example passes where its writer expected a rule to come up. The binding is put together a field at a
// time, and the field with which it stops coming up is the reason, so this cannot disagree with the real decision.

import { describePattern } from '../../../calls/bindings/describe.js'
import { type ExpandedBinding, expandBinding } from '../../../calls/bindings/expand.js'
import {
  type ActionPattern,
  type CheckBinding,
  FINISH,
  type RuleExample,
  type WrittenRule,
} from '../../../events/bindings.js'
import { REDACTED } from '../../../events/redaction/redact.js'

/** Whether a binding comes up at the last call of an example. */
export type ComesUp = (binding: CheckBinding, example: RuleExample) => Promise<boolean>

/** Fields to add to a binding, and the reason to give if it then no longer comes up. */
type Stage = [fields: Partial<CheckBinding>, reason: string]

const LIMIT_HINTS = {
  bare: 'the call has a further operand',
  in: 'a call runs at the top unless it begins with `cd`',
  branch: "set the example's `branch`",
  args: 'the call has other arguments',
  text: 'it looks at the added lines, or the message, or else the words of one command, without quotes',
  code: 'it sees no comments, and only empty strings',
  title: 'it looks at the first line of a message',
}
const LIMITS = Object.keys(LIMIT_HINTS) as (keyof typeof LIMIT_HINTS)[]
const UNKNOWN_TEXT = ' It also spares a call with no known text, such as a deletion or one with no message.'
const NEVER_TAKEN: ActionPattern = { tool: 'no such tool' }

/** The reason of the binding that came nearest to coming up. */
export async function explainPass(
  rules: readonly WrittenRule[],
  example: RuleExample,
  comesUp: ComesUp,
): Promise<string> {
  const isReminder = example.expect === 'remind'
  const ofKind = rules
    .flatMap(({ bindings }) => bindings.map(expandBinding))
    .filter(({ remind }) => Boolean(remind) === isReminder)
  if (ofKind.length === 0) return isReminder ? 'No binding has `remind`.' : 'A reminder holds nothing.'
  const candidates = ofKind.filter(({ atFinish }) => atFinish === (example.calls.at(-1) === FINISH))
  let nearest = { reached: -1, reason: 'No `when` matches it, and only the last call is judged.' }
  for (const binding of candidates) {
    const stop = await firstStop(binding, example, comesUp)
    if (stop.reached > nearest.reached) nearest = stop
  }
  const isRedacted = JSON.stringify(example.calls).includes(REDACTED)
  return nearest.reason + (isRedacted ? ' A secret in it was redacted first, so use a plainer value.' : '')
}

async function firstStop(
  binding: ExpandedBinding,
  example: RuleExample,
  comesUp: ComesUp,
): Promise<{ reached: number; reason: string }> {
  const stages = stagesOf(binding)
  let built: CheckBinding = { type: 'check', when: FINISH }
  for (const [reached, [fields, reason]] of stages.entries()) {
    built = { ...built, ...fields }
    if (!(await comesUp(built, example))) return { reached, reason }
  }
  return { reached: stages.length, reason: await stepsReason(built, binding, example, comesUp) }
}

function stagesOf({ atFinish, when, after, within, except, instead, asked }: ExpandedBinding): Stage[] {
  const withoutLimits = (from: number): ActionPattern[] =>
    when.map((pattern) => ({ ...pattern, ...Object.fromEntries(LIMITS.slice(from).map((name) => [name, undefined])) }))
  const matching: Stage[] = [
    [{ when: withoutLimits(0) }, 'No `when` matches it.'],
    ...LIMITS.map(
      (name, at): Stage => [
        { when: withoutLimits(at + 1) },
        `A \`when\` matches it, but its \`${name}\` does not: ${LIMIT_HINTS[name]}.`,
      ],
    ),
  ]
  const missing = after.length > 0 ? 'matches `after`' : "changes one of the project's files"
  return [
    ...(atFinish ? [] : matching),
    [{ after }, `No earlier call ${missing}: begin with one that does.`],
    [{ within }, `The rule is only for work on ${within.join(', ')}: use a path there, or \`cd\` there first.`],
    ...except.map(
      (pattern, at): Stage => [
        { except: except.slice(0, at + 1) },
        `The exception for ${describePattern(pattern)} spares it.${pattern.text ? UNKNOWN_TEXT : ''}`,
      ],
    ),
    [{ instead }, `It counts as \`${instead}\`, which \`instead\` allows.`],
    [{ asked }, 'Its `said` counts as asking for it.'],
  ]
}

/** All but the steps have let the binding come up. */
async function stepsReason(
  built: CheckBinding,
  { passed, done }: ExpandedBinding,
  example: RuleExample,
  comesUp: ComesUp,
): Promise<string> {
  const field = passed.length > 0 ? 'passed' : 'done'
  if (!(await comesUp({ ...built, [field]: NEVER_TAKEN }, example)))
    return 'A step is due only for work in this repository, and with no `after`, only for code: prose is not code.'
  const met: string[] = []
  for (const step of [...passed, ...done]) {
    const call = await callThatMeets({ ...built, [field]: step }, example, comesUp)
    met.push(`${call === undefined ? 'the call itself' : JSON.stringify(call)} counts as ${describePattern(step)}`)
  }
  return `Steps match loosely, and ${met.join('; ')}.`
}

/** Takes the earlier calls away, the latest first, until the binding comes up. Those that it needs are put back. */
async function callThatMeets(binding: CheckBinding, example: RuleExample, comesUp: ComesUp): Promise<unknown> {
  const { passed, done, ...withoutStep } = binding
  let { calls } = example
  for (let at = calls.length - 2; at >= 0; at--) {
    const fewer = calls.toSpliced(at, 1)
    if (await comesUp(binding, { ...example, calls: fewer })) return calls[at]
    if (await comesUp(withoutStep, { ...example, calls: fewer })) calls = fewer
  }
  return undefined
}
