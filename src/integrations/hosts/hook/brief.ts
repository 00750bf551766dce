import { isThisMachine } from '../../../events/machine.js'
import { ownBlock } from '../../../events/own-words.js'
import { probeHere } from '../../../learners/failures/probe.js'
import { briefingLine, isForEverySession, MAX_BRIEFED } from '../../../learners/failures/review/briefing.js'
import type { RuleView } from '../../../learners/failures/review/views.js'
import { lapsedBefore } from '../../../learners/failures/rules/confidence.js'
import type { Memory } from '../../../memory/memory.js'

/** Only the recent rules with the most failures are looked at, so that the time does not grow with the store. */
const RULES_CONSIDERED = 60
/** These belong to the project, its database or its tools. Anything else may differ from one machine to the next. */
const SAME_EVERYWHERE = new Set([
  'script',
  'table',
  'column',
  'function',
  'scan',
  'write',
  'field',
  'type',
  'format',
  'insert',
  'schema',
])

/** A few lines on the failures that repeat most in the memory's scope and still hold, if there are any. */
export async function brief(memory: Memory): Promise<string | undefined> {
  // Without a named scope, a repository that is new to the store would be shown every other one's rules.
  const since = lapsedBefore(new Date().toISOString())
  const rules = await memory.with({ scope: memory.scope }).rules({ since, limit: RULES_CONSIDERED })
  const lines = rules.filter(isWorthSaying).slice(0, MAX_BRIEFED).map(briefingLine)
  if (lines.length === 0) return undefined
  return ownBlock(['These calls have failed repeatedly in this project:', ...lines].join('\n'))
}

function isWorthSaying(rule: RuleView): boolean {
  const { failures, class: verdict, culprit, machine } = rule
  // A precondition is the state of one checkout.
  if (!isForEverySession(rule) || failures < 2 || verdict === 'precondition') return false
  if (SAME_EVERYWHERE.has(culprit.kind)) return true
  if (!isThisMachine(machine)) return false
  const isMissingProgram = verdict === 'missing' && culprit.kind === 'program'
  return !isMissingProgram || !probeHere([{ program: culprit.name }])[0]?.present
}
