import type { ShortBinding as Binding } from '../../../events/bindings.js'
import { HOLD_OPENING, whyHint } from '../../../events/own-words.js'
import type { Policy, PolicyViolation } from '../../../ledger/context.js'
import { currentItem, type ItemRecord, type KnownItem, loadItem } from '../items.js'
import { lessonsAt, oneLine, warningText } from '../render.js'
import { commandText, matchingCommands, type ParsedCommand, parseCommands, patternCovers } from './match.js'
import { loadMetPrerequisites } from './prerequisites.js'

/** A program is within this many words of the start of its command, even behind wrappers. */
const LEADING_WORDS = 12
const MAX_PROGRAM_CHARS = 100

/** The same limit as for all advice. */
const MAX_MESSAGE_CHARS = 500
/** With this bound, more than a third of a message is always left for the user's words. */
const COMMAND_CHARS = 50
const VERBATIM_EXTRACTORS = /^(?:rules\/|owner$)/

/** Holds a shell call that violates an active item. If nothing is bound to its programs, this costs one look-up. */
export const knowledgePolicy: Policy = async (data, { family, steps }, { source, call }) => {
  if (family !== 'shell') return undefined
  const records = await data.knowledge.boundTo<ItemRecord>(possiblePrograms(steps))
  if (records.length === 0) return undefined
  const met = await loadMetPrerequisites(data, source, call.session)

  const commands = parseCommands(steps)
  const items = records.map((record) => currentItem(record, data.scope))
  // Strict items are tried first, because repeating a call that another item held would let it through.
  for (const { id, strict, bindings = [] } of items.sort((a, b) => Number(!a.strict) - Number(!b.strict))) {
    for (const binding of bindings.filter((each) => each.type !== 'check')) {
      const command = violatingCommand(binding, commands, met)
      if (!command) continue
      const message = holdMessage(await loadItem(data, id), binding)
      const fix = fixFor(binding, commandText(command.words))
      return { id, message, ...(fix && { fix }), ...(strict && { strict }) }
    }
  }
  return undefined
}

function possiblePrograms(steps: readonly { words: readonly string[] }[]): string[] {
  const leading = steps.flatMap(({ words }) => words.slice(0, LEADING_WORDS))
  const names = leading.map((word) => word.slice(word.lastIndexOf('/') + 1))
  return [...new Set(names)].filter((name) => name.length <= MAX_PROGRAM_CHARS && !name.includes('\0'))
}

/** Why a call is held, in the user's words. Shortening keeps the consequence, the remedy and the id. */
function holdMessage(item: KnownItem, binding: Binding): string {
  const { words, consequence } = userWords(item, binding)
  const repeat = item.strict
    ? 'The rule is strict: repeating the call will not run it.'
    : 'Repeating the call will run it.'
  const verb = item.extractor === 'proposed' || item.source !== 'local' ? 'approved' : 'said'
  const around = (quote: string): string =>
    `${HOLD_OPENING} the user ${verb} "${quote}" ${remedy(binding)} ${repeat} ${whyHint(item.id)}`
  return around(shortened(oneLine(words), oneLine(consequence ?? ''), MAX_MESSAGE_CHARS - around('').length))
}

function userWords(item: KnownItem, binding: Binding): { words: string; consequence?: string } {
  if (item.kind === 'procedure') {
    const command = binding.type === 'order' ? binding.first : binding.command
    const step = item.steps.find((each) => each.includes(command))
    const [lesson] = step ? lessonsAt(item, step) : []
    if (!step || !lesson) return { words: item.text }
    const warning = warningText(lesson, item)
    return { words: warning.includes(step) ? warning : `${step} … ${warning}`, consequence: lesson.consequence }
  }
  // The text of a model's item is a paraphrase, so its quote is shown instead.
  const words =
    item.edited || VERBATIM_EXTRACTORS.test(item.extractor) ? item.text : (item.evidence[0]?.quote ?? item.text)
  return { words, consequence: item.kind === 'lesson' ? item.consequence : undefined }
}

function remedy(binding: Binding): string {
  const code = (command: string): string => `\`${cut(oneLine(command), COMMAND_CHARS)}\``
  if (binding.type === 'order') return `${code(binding.first)} has not succeeded in this session: run it first.`
  if (binding.type === 'require') return `Add ${code(binding.flag)} to ${code(binding.command)}.`
  return binding.instead
    ? `Use ${code(binding.instead)} in place of ${code(binding.command)}.`
    : `This call runs ${code(binding.command)}.`
}

function cut(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

function shortened(words: string, consequence: string, room: number): string {
  const start = cut(words, room)
  if (start.includes(consequence) || !words.includes(consequence)) return start
  const reason = cut(consequence, Math.floor(room / 2))
  return `${cut(words.slice(0, words.indexOf(consequence)).trimEnd(), room - reason.length - 1)} ${reason}`
}

function fixFor(binding: Binding, offender: string): PolicyViolation['fix'] {
  if (binding.type === 'order') return { kind: 'before', use: binding.first, example: binding.first }
  if (binding.type === 'require')
    return { kind: 'add', use: binding.flag, example: withFlag({ ...binding, command: offender }) }
  const { command, instead } = binding
  if (!instead) return undefined
  const example = `${offender} `.startsWith(`${command} `) ? instead + offender.slice(command.length) : instead
  return { kind: 'replace', use: instead, example }
}

function withFlag({ command, flag }: Extract<Binding, { type: 'require' }>): string {
  return /^\w+=/.test(flag) ? `${flag} ${command}` : `${command} ${flag}`
}

/** The command that violates a binding, if any. `met` lists the prerequisites that have succeeded. */
export function violatingCommand(
  binding: Binding,
  commands: ParsedCommand[],
  met: readonly string[],
): ParsedCommand | undefined {
  if (binding.type === 'order') {
    const [later] = met.includes(binding.first) ? [] : matchingCommands(binding.before, commands)
    return later && matchingCommands(binding.first, commands.slice(0, commands.indexOf(later) + 1)).length === 0
      ? later
      : undefined
  }
  const allowed = binding.type === 'require' ? withFlag(binding) : binding.instead
  const excused = allowed ? allowedCommands(allowed, binding.command, commands) : []
  return matchingCommands(binding.command, commands).find((command) => !excused.includes(command))
}

function allowedCommands(allowed: string, forbidden: string, commands: ParsedCommand[]): ParsedCommand[] {
  if (!patternCovers(allowed, forbidden)) return matchingCommands(allowed, commands)
  // If `git push` is advised in place of `git push --force`, the forbidden call matches the advice too.
  if (!patternCovers(forbidden, allowed)) return []
  // `npm run test` and `npm test` do the same, so the rule is about the spelling.
  const spells = (command: ParsedCommand, text: string): boolean => ` ${command.words.join(' ')} `.includes(` ${text} `)
  return commands.filter((command) => spells(command, allowed) || !spells(command, forbidden))
}
