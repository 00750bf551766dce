// The bindings that hold a later step of a procedure while an earlier one is skipped. Most of a procedure's commands
// are also run on their own, so an order is enforced only where a session is plainly following the procedure, or where
// the user warned against skipping the step.

import { commandCovers } from '../../../calls/bindings/command.js'
import { listOf } from '../../../calls/bindings/expand.js'
import type { ActionPattern, Binding, Patterns } from '../../../events/bindings.js'
import { oneOrMore, unique } from '../grammar/phrases.js'
import { checkRunBy } from '../grammar/programs.js'
import { stepCalls } from './step-calls.js'

/** What it prepares lasts from one session to the next, so a session may rightly leave it out. */
const SETS_UP =
  /\b(?:i|install|ci|sync|up|start|serve|dev|login|auth|activate|source|use|clone|init|setup|venv)(?![\w-])/
/** It only looks or checks, so running it early does no harm. */
const LOOKS =
  /^(?:cd|ls|cat|grep|rg|find|echo|curl|open)\b|\b(?:status|diff|log|show|list|view|check|verify|validate|plan|watch|dry-run|tests?|lint)\b/
const READING_TOOL = /(?:^|__)(?:get|list|search|find|read|fetch|look_?up|check|verify|validate)(?![a-z])/
/** It is run all day, for any purpose. */
const EVERYDAY = /^(?:git (?!tag|flow)|gh pr |(?:cp|mv|rm|mkdir|touch|chmod|sed|export)\b)/

/** For each step, the bindings that ask for it. `warned` are the steps that the user said not to skip. */
export function orderBindingsByStep(steps: readonly string[], warned: readonly string[]): Binding[][] {
  const read = steps.map(stepCalls)
  // A lone name with underscores may as well be a variable or a table.
  const namesTools = read.filter(({ calls }) => calls.some(({ tool }) => tool)).length > 1
  const callsOf = (from: number, to?: number): ActionPattern[] => read.slice(from, to).flatMap(({ calls }) => calls)

  return read.map(({ calls, optional }, index): Binding[] => {
    const isWarned = warned.includes(steps[index] ?? '')
    const owed = isWarned ? calls : calls.filter((call) => !setsUp(call) && (namesTools || !call.tool))
    if (optional || owed.length === 0) return []
    const soFar = callsOf(0, index + 1)
    const later = callsOf(index + 1).filter(
      (call) => isConsequential(call) && !soFar.some((each) => overlap(call, each)),
    )
    const openers = callsOf(0, index).filter((call) => isParticular(call) && !owed.some((each) => overlap(call, each)))

    // An everyday command is held outside the procedure only if it is what the procedure leads up to.
    const goal = later.some(isParticular) || openers.length > 0 ? undefined : read.at(-1)?.calls.at(-1)
    const always = isWarned ? later.filter((call) => isParticular(call) || call === goal) : []
    const onceBegun = openers.length > 0 ? later.filter((call) => !always.includes(call)) : []
    return [...toBinding(always, owed, []), ...toBinding(onceBegun, owed, openers)]
  })
}

function toBinding(when: ActionPattern[], done: ActionPattern[], after: ActionPattern[]): Binding[] {
  if (when.length === 0) return []
  return [
    { type: 'check', when: briefly(when), ...(after.length > 0 && { after: briefly(after) }), done: briefly(done) },
  ]
}

function briefly(patterns: ActionPattern[]): Patterns {
  return oneOrMore(unique(patterns).map((each) => (typeof each.run === 'string' && !each.tool ? each.run : each)))
}

/** Whether doing it too early could do harm. */
function isConsequential(call: ActionPattern): boolean {
  if (listOf(call.tool).some((tool) => READING_TOOL.test(tool))) return false
  return !listOf(call.run).some((command) => checkRunBy(command) || LOOKS.test(command) || SETS_UP.test(command))
}

/** Whether it is seldom done outside its procedure. */
function isParticular(call: ActionPattern): boolean {
  return (
    call.tool !== undefined || (isConsequential(call) && !listOf(call.run).some((command) => EVERYDAY.test(command)))
  )
}

function setsUp({ run }: ActionPattern): boolean {
  return run !== undefined && listOf(run).every((command) => SETS_UP.test(command))
}

/** Whether one call could match both. */
function overlap(one: ActionPattern, other: ActionPattern): boolean {
  const sharesTool = listOf(one.tool).some((tool) => listOf(other.tool).includes(tool))
  return (
    sharesTool || listOf(one.run).some((a) => listOf(other.run).some((b) => commandCovers(a, b) || commandCovers(b, a)))
  )
}
