// Makes a sentence stand alone, by resolving what it takes from its heading, its table column or a refused call.

import type { Binding } from '../../../events/bindings.js'
import { isRecord } from '../../../events/json.js'
import { isPath } from '../grammar/names.js'
import { areAlternatives, firstWord } from '../grammar/programs.js'
import type { Rule } from '../grammar/rules.js'
import { commandsIn } from '../grammar/tokens.js'
import { LETTER, pattern, THAT_FILE } from '../language/lexicon.js'
import type { Clause, Sentence, SourceContext } from '../language/sentences.js'
import { MAX_SENTENCE_CHARS } from '../limits.js'

/** A heading or an introduction that turns every item under it into a prohibition. */
const PROHIBITING = pattern`^\W{0,3}(?:(?:you (?:must|should) |things to |what to )?(?:never|do not|don'?ts?|avoid|not)(?: do| run| use)?(?: (?:this|these|the following)(?: \w+)?)?
  |what not to do|(?:forbidden|prohibited|banned)(?: \w+)?|anti-?patterns)\W{0,2}$`
const NEGATIVE = /^(?:never|do not|don'?t|avoid|no)\b/
/** A heading that limits the rules under it to some occasions. */
const OCCASION =
  /^(?:if|when|while|during|on|in|for|inside)\b(?! (?:this|the|all|every) (?:repo|project|codebase))|\bonly$/
const ONLY_CHOICE =
  /^(?:(?:no|nope|please|always|just)\W{1,3}){0,3}(?:we )?use \S+(?: \S+)?(?: instead| here| in this \w+)?(?:$|[.,!;]| —| -| because)|^[\w`]+(?:,? please)?[.!]?$/i
/** Not a folder, a branch or a package, which look like paths too. */
const FILE_NAME = /\.[a-z]\w*$/i
const MAX_REPLY_CHARS = 2000

/** A sentence with the negation or the condition that its heading gives it. */
export function standaloneText(sentence: Sentence): string {
  const { phrase, intro, heading, block } = sentence
  if (block.kind === 'row') return rowText(sentence)
  const { text } = phrase
  if (isProhibited(sentence)) return `Never: ${text.replace(/^❌ ?/, '')}`
  const occasion = [intro, heading].find((label) => label && OCCASION.test(label.cut().norm))
  return occasion ? `${occasion.cut().text}: ${text}` : text
}

/** A table row as a sentence. The cells of its `Avoid` and `Use` columns get the matching verb. */
function rowText(sentence: Sentence): string {
  const cells = sentence.clauses.map((cell) => {
    const { text, norm } = cell.phrase
    const verb = norm.startsWith('`') ? 'use ' : ''
    if (isProhibitedCell(cell)) return NEGATIVE.test(norm) ? text : `Never ${verb}${text}`
    return /^(?:use|do|prefer|instead|right|good|correct)\b/.test(cell.column?.trim() ?? '') ? verb + text : text
  })
  return cells.join(' — ')
}

/** A rule's words, with the heading or the lead-in that they depend on. */
export function ruleText({ sentence, text, lead }: Rule): string {
  if (isProhibited(sentence) && !text.startsWith('`')) return `Never: ${text.replace(/^❌ ?/, '')}`
  return lead ? `${lead.cut().text}: ${text}` : text
}

/** The command that a sentence refers to, if it may refer to one. */
export function referencedCommand({ phrase, context }: Sentence): string | undefined {
  const call = context.refused || /\b(?:that|this|it)\b/.test(phrase.norm) ? referencedCall(context) : undefined
  return call && !call.includes('&&') ? commandsIn(`\`${call}\``)[0] : undefined
}

/** The path that `that file` stands for: the only one in the refused call, or else in the assistant's last turn. */
export function referencedFile({ phrase, context: { refused, reply } }: Sentence): string | undefined {
  if (!THAT_FILE.test(phrase.norm)) return undefined
  const { file_path: edited } = isRecord(refused?.input) ? refused.input : { file_path: undefined }
  const command = refused && shellCommand(refused.input)?.replace(/"[^"]*"|'[^']*'/g, '')
  const said = refused ? (command ?? (typeof edited === 'string' ? edited : '')) : (reply?.text ?? '')
  const words = said.slice(-MAX_REPLY_CHARS).split(/[\s`*()"',;]+/)
  const paths = new Set(words.map((word) => word.replace(/[.:]$/, '')).filter(isPath))
  const [path = ''] = paths
  return paths.size === 1 && FILE_NAME.test(path) ? path : undefined
}

/** `No, use pnpm`, said of a refused call of npm, replaces the one with the other. */
export function replacesRefused(sentence: Sentence): Binding[] {
  const { text } = sentence.plain ?? sentence.phrase
  const call = sentence.context.refused && ONLY_CHOICE.test(text) ? referencedCall(sentence.context) : undefined
  const offered = call ? commandsIn(text) : []
  for (const command of call?.split('&&').flatMap((part) => commandsIn(`\`${part.trim()}\``)) ?? []) {
    const instead = offered.find((named) => areAlternatives(named, command))
    if (instead) return [{ type: 'forbid', command: firstWord(command), instead: firstWord(instead) }]
  }
  return []
}

/** The call that `that` refers to: the refused call, or else the only command in the assistant's last turn. */
export function referencedCall({ refused, reply }: SourceContext): string | undefined {
  if (refused) {
    const { file_path: path } = (refused.input ?? {}) as Record<string, unknown>
    return shellCommand(refused.input) ?? (typeof path === 'string' ? `${refused.tool} ${path}` : refused.tool)
  }
  const spans = reply?.text.slice(-MAX_SENTENCE_CHARS).match(/`[^`\n]{1,200}`/g) ?? []
  const commands = new Set(spans.flatMap(commandsIn))
  return commands.size === 1 ? [...commands][0] : undefined
}

/** The shell command in a call's input, in any host's format. */
function shellCommand(input: unknown): string | undefined {
  const given = isRecord(input) ? (input.command ?? input.cmd) : typeof input === 'string' ? input : undefined
  const words = Array.isArray(given) ? given.filter((word) => typeof word !== 'object') : undefined
  const command = words ? (/^-l?c$/.test(String(words[1])) ? words[2] : words.join(' ')) : given
  return typeof command === 'string' && command.trim() ? command.trim().slice(0, MAX_SENTENCE_CHARS) : undefined
}

/** Whether a list item is negated by its heading, its introduction or a leading cross, and not by its own words. */
export function isProhibited({ phrase, block, intro, heading }: Sentence): boolean {
  if (block.kind !== 'item' || NEGATIVE.test(phrase.norm)) return false
  const before = phrase.source.text.slice(block.runs[0]?.[0]?.start, phrase.start)
  if (before.length > MAX_SENTENCE_CHARS || LETTER.test(before)) return false
  if (phrase.norm.startsWith('❌')) return !NEGATIVE.test(phrase.norm.slice(1).trimStart())
  return PROHIBITING.test((intro ?? heading)?.norm ?? '')
}

/** Whether a cell stands in a column of things to avoid. */
export function isProhibitedCell({ column }: Clause): boolean {
  return PROHIBITING.test(column?.trim() ?? '') || /^(?:instead of|wrong|bad)$/.test(column?.trim() ?? '')
}
