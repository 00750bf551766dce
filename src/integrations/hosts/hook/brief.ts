import { isThisMachine } from '../../../events/machine.js'
import { ownBlock, whyHint } from '../../../events/own-words.js'
import { fixSentence } from '../../../learners/failures/advice.js'
import { probeHere } from '../../../learners/failures/probe.js'
import type { RuleView } from '../../../learners/failures/review/views.js'
import { lapsedBefore } from '../../../learners/failures/rules/confidence.js'
import type { Memory } from '../../../memory/memory.js'

/** Every session pays for these lines, and a longer list is skimmed. */
const MAX_LINES = 5
/** Only the recent rules with the most failures are looked at, so that the time does not grow with the store. */
const RULES_CONSIDERED = 60
/** The claims of such rules quote values from another session's call. */
const ABOUT_VALUES = new Set(['call', 'shape', 'argument', 'value'])
/** These belong to the project, its database or its tools. Anything else may differ from one machine to the next. */
const SAME_EVERYWHERE = new Set([
  'script',
  'table',
  'column',
  'function',
  'construct',
  'scan',
  'write',
  'field',
  'type',
])

/** A few lines on the failures that repeat most in the memory's scope and still hold, if there are any. */
export async function brief(memory: Memory): Promise<string | undefined> {
  // Without a named scope, a repository that is new to the store would be shown every other one's rules.
  const since = lapsedBefore(new Date().toISOString())
  const rules = await memory.with({ scope: memory.scope }).rules({ since, limit: RULES_CONSIDERED })
  const lines = rules.filter(isWorthSaying).slice(0, MAX_LINES).map(lineOf)
  if (lines.length === 0) return undefined
  return ownBlock(['These calls have failed repeatedly in this project:', ...lines].join('\n'))
}

function isWorthSaying({ status, failures, class: verdict, culprit, machine, role }: RuleView): boolean {
  // A precondition is the state of one checkout, and a role's rule says nothing to a session that may use another.
  if (status !== 'active' || failures < 2 || verdict === 'precondition' || role !== undefined) return false
  if (ABOUT_VALUES.has(culprit.kind)) return false
  if (SAME_EVERYWHERE.has(culprit.kind)) return true
  if (!isThisMachine(machine)) return false
  const isMissingProgram = verdict === 'missing' && culprit.kind === 'program'
  return !isMissingProgram || !probeHere([{ program: culprit.name }])[0]?.present
}

function lineOf({ id, claim, failures, fix }: RuleView): string {
  const line = `- ${claim} (${failures} times). ${fix ? `${fixSentence(fix)} ` : ''}${whyHint(id)}`
  // Stored text must not be able to close the block that it stands in.
  return line.replace(/<(?=\/?hardwon>)/g, '‹')
}
