import { HOLD_OPENING, whyHint } from '../../../events/own-words.js'
import { lessonsAt, warningOf } from '../render.js'
import type { Binding, KnownItem } from '../types.js'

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
    const warning = warningOf(lesson, item)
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
