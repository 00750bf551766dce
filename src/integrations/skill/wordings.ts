// The entries of a file of proposals that word a group of tellings. They are checked against the memory, not a file.

import { describeBinding } from '../../calls/bindings/describe.js'
import { InputError } from '../../events/errors.js'
import { isRecord } from '../../events/json.js'
import type { RulesProblem } from '../../learners/enforcement/file/format.js'
import { splitSections, tablesOf } from '../../learners/enforcement/file/sections.js'
import type { Group, GroupTelling } from '../../learners/knowledge/wordings/groups.js'
import type { ProposedWording, WordingOutcome } from '../../learners/knowledge/wordings/propose.js'
import type { Memory } from '../../memory/memory.js'
import { acceptWording } from '../../memory/propose-wording.js'
import { withoutFences } from './fences.js'
import { everydayWarning } from './verify.js'

/** A `[[rules]]` table that has `groups`. Its fields are not checked yet. */
export interface WordingEntry {
  line: number
  fields: Record<string, unknown>
}

export interface SubmittedWording extends WordingOutcome {
  /** In the file of proposals. */
  line: number
  groups: string[]
}

export interface WordingsSubmitted {
  wordings: SubmittedWording[]
  errors: RulesProblem[]
  warnings: RulesProblem[]
}

const FIELDS = ['groups', 'drop', 'text', 'bindings', 'examples']
/** Of a group with more, the first are left out. */
const SHOWN_TELLINGS = 30

/** Takes the wordings out of a file of proposals. In the `rest` their lines are blank, so the others keep their numbers. */
export function splitWordings(text: string): { entries: WordingEntry[]; rest: string } {
  const toml = withoutFences(text)
  const entries: WordingEntry[] = []
  const lines = toml.split(/\r\n?|\n/)
  for (const section of splitSections(toml).sections.slice(1)) {
    const [fields] = tablesOf(section)
    if (!isRecord(fields) || !('groups' in fields)) continue
    entries.push({ line: section.line, fields })
    lines.fill('', section.line - 1, section.line - 1 + section.lines.length)
  }
  return { entries, rest: lines.join('\n') }
}

/** Stores each good entry, unless it is a dry run. */
export async function submitWordings(
  memory: Memory,
  entries: readonly WordingEntry[],
  options: Pick<ProposedWording, 'model' | 'dryRun'> = {},
): Promise<WordingsSubmitted> {
  const result: WordingsSubmitted = { wordings: [], errors: [], warnings: [] }
  for (const { line, fields } of entries) {
    try {
      const wording = await acceptEntry(fields, result.wordings)
      const outcome = await memory.proposeWording({ ...wording, ...options })
      result.wordings.push({ line, groups: wording.groups, ...outcome })
      const message = await everydayWarning({ id: '', words: '', bindings: outcome.item.bindings ?? [] })
      if (message) result.warnings.push({ line, message })
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      result.errors.push({ line, message: error.message })
    }
  }
  return result
}

async function acceptEntry(fields: Record<string, unknown>, earlier: SubmittedWording[]): Promise<ProposedWording> {
  const stray = Object.keys(fields).find((name) => !FIELDS.includes(name))
  if (stray) throw new InputError(`An entry with \`groups\` has no field "${stray}". It has: ${FIELDS.join(', ')}.`)
  const wording = await acceptWording(fields)
  const taken = earlier.find(({ groups }) => groups.some((id) => wording.groups.includes(id)))
  if (taken)
    throw new InputError(`The entry at line ${taken.line} has one of its groups already. A group gets one entry.`)
  return wording
}

/** A group for a model to read. What people wrote is quoted as JSON, so that none of it can pass for a label. */
export function describeGroup({ id, text, bindings, worded, sessions, tellings }: Group): string[] {
  const left = tellings.length - SHOWN_TELLINGS
  return [
    `group ${id}, from ${sessions} sessions${worded ? ', worded already' : ''}: ${JSON.stringify(text)}`,
    ...bindings.map((binding) => `  now: ${describeBinding(binding)}`),
    ...(left > 0 ? [`  (${left} earlier tellings are not shown)`] : []),
    ...(worded ? [] : tellings.slice(-SHOWN_TELLINGS).flatMap(describeTelling)),
  ]
}

function describeTelling({ event, at, quote, message, actions = [] }: GroupTelling): string[] {
  return [
    `  telling ${event}, ${at.slice(0, 10)}: ${JSON.stringify(quote)}`,
    ...(message ? [`    in the message: ${JSON.stringify(message)}`] : []),
    ...(actions.length > 0 ? [`    the agent then: ${JSON.stringify(actions)}`] : []),
  ]
}
