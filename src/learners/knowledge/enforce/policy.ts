import type { Binding } from '../../../events/knowledge-items.js'
import { HOLD_OPENING, whyHint } from '../../../events/own-words.js'
import type { Policy, PolicyViolation } from '../../../ledger/context.js'
import { currentItem, type ItemRecord, loadWithLessons } from '../items.js'
import { lessonsAt, warningText } from '../render.js'
import type { KnownItem } from '../types.js'
import { type Command, isHelpRequest, matchingCommands, parseCommand, patternCovers, quoted } from './match.js'
import { loadMetPrerequisites } from './prerequisites.js'

/** A program stands within this many words of the start of its command, even behind wrappers. */
const LEADING_WORDS = 12
const MAX_PROGRAM_CHARS = 100

/** Holds a shell call that goes against an active item. With nothing bound to its programs, that is one look-up. */
export const knowledgePolicy: Policy = async (data, { family, steps }, { source, call }) => {
  if (family !== 'shell') return undefined
  const names = new Set<string>()
  for (const { words } of steps) {
    for (const word of words.slice(0, LEADING_WORDS)) {
      const name = word.slice(word.lastIndexOf('/') + 1)
      if (name.length <= MAX_PROGRAM_CHARS && !name.includes('\0')) names.add(name)
    }
  }
  const bound = await data.knowledge.boundTo<ItemRecord>([...names])
  if (bound.length === 0) return undefined

  const commands = steps.map(({ words }) => parseCommand(words)).filter((command) => !isHelpRequest(command))
  const met = await loadMetPrerequisites(data, source, call.session)
  // A repeat passes whichever item spoke, so a strict one must speak first.
  const items = bound.map((dossier) => ({ dossier, ...currentItem(dossier, data.scope) }))
  for (const { dossier, id, strict, bindings = [] } of items.sort((a, b) => Number(!a.strict) - Number(!b.strict))) {
    for (const binding of bindings) {
      const offender = violatingCommand(binding, commands, met)
      if (!offender) continue
      const message = holdMessage(await loadWithLessons(data, dossier), binding)
      const fix = fixFor(binding, offender.words.map(quoted).join(' '))
      return { id, message, ...(fix && { fix }), ...(strict && { strict }) }
    }
  }
  return undefined
}

/** The command that goes against a binding, if one does. `met` are the commands that have already run. */
export function violatingCommand(binding: Binding, commands: Command[], met: readonly string[]): Command | undefined {
  if (binding.type === 'order') {
    const [later] = met.includes(binding.first) ? [] : matchingCommands(binding.before, commands)
    return later && matchingCommands(binding.first, commands.slice(0, commands.indexOf(later) + 1)).length === 0
      ? later
      : undefined
  }
  const right = binding.type === 'require' ? withFlag(binding) : binding.instead
  const excused = right ? excusedBy(right, binding.command, commands) : []
  return matchingCommands(binding.command, commands).find((command) => !excused.includes(command))
}

function excusedBy(right: string, wrong: string, commands: Command[]): Command[] {
  if (!patternCovers(right, wrong)) return matchingCommands(right, commands)
  // `git push` in place of `git push --force` is no excuse: the forbidden call is a case of it too.
  if (!patternCovers(wrong, right)) return []
  // `npm run test` and `npm test` do the same, so the rule is about the spelling.
  const spells = (command: Command, text: string): boolean => ` ${command.words.join(' ')} `.includes(` ${text} `)
  return commands.filter((command) => spells(command, right) || !spells(command, wrong))
}

function withFlag({ command, flag }: Extract<Binding, { type: 'require' }>): string {
  return /^\w+=/.test(flag) ? `${flag} ${command}` : `${command} ${flag}`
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

/** As for all advice: short enough to be read at the moment of the call. */
const MAX_MESSAGE_CHARS = 500
/** With this bound, more than a third of a message is always left for the user's words. */
const COMMAND_CHARS = 50
const OWN_WORDS = /^(?:rules\/|owner$)/

/** Why a call is held, in the user's words. Whatever is cut, the reason, the way out and the id stay. */
export function holdMessage(item: KnownItem, binding: Binding): string {
  const { words, consequence } = wordsOf(item, binding)
  const repeat = item.strict
    ? 'The rule is strict: repeating the call will not run it.'
    : 'Repeating the call will run it.'
  const verb = item.extractor === 'proposed' || item.source !== 'local' ? 'approved' : 'said'
  const around = (quote: string): string =>
    `${HOLD_OPENING} the user ${verb} "${quote}" ${wayOut(binding)} ${repeat} ${whyHint(item.id)}`
  return around(shortened(oneLine(words), oneLine(consequence ?? ''), MAX_MESSAGE_CHARS - around('').length))
}

function wordsOf(item: KnownItem, binding: Binding): { words: string; consequence?: string } {
  if (item.kind === 'procedure') {
    const command = binding.type === 'order' ? binding.first : binding.command
    const step = item.steps.find((each) => each.includes(command))
    const [lesson] = step ? lessonsAt(item, step) : []
    if (!step || !lesson) return { words: item.text }
    const warning = warningText(lesson, item)
    return { words: warning.includes(step) ? warning : `${step} … ${warning}`, consequence: lesson.consequence }
  }
  // A model's text is a paraphrase, so its quote speaks for it.
  const words = item.edited || OWN_WORDS.test(item.extractor) ? item.text : (item.evidence[0]?.quote ?? item.text)
  return { words, consequence: item.kind === 'lesson' ? item.consequence : undefined }
}

function wayOut(binding: Binding): string {
  const code = (command: string): string => `\`${cut(oneLine(command), COMMAND_CHARS)}\``
  if (binding.type === 'order') return `${code(binding.first)} has not succeeded in this session: run it first.`
  if (binding.type === 'require') return `Add ${code(binding.flag)} to ${code(binding.command)}.`
  return binding.instead
    ? `Use ${code(binding.instead)} in place of ${code(binding.command)}.`
    : `This call runs ${code(binding.command)}.`
}

function shortened(words: string, consequence: string, room: number): string {
  const start = cut(words, room)
  if (start.includes(consequence) || !words.includes(consequence)) return start
  const reason = cut(consequence, Math.floor(room / 2))
  return `${cut(words.slice(0, words.indexOf(consequence)).trimEnd(), room - reason.length - 1)} ${reason}`
}

function cut(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim()
}
