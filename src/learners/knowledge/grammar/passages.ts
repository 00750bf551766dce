// Writes table rows and commented lines of code as sentences, so that one grammar reads them all.

import { posix } from 'node:path'
import type { Range } from '../language/phrase.js'
import type { Sentence } from '../language/sentences.js'
import { MAX_STEPS } from '../limits.js'
import { classify, isRunnable } from './names.js'
import { areAlternatives, firstWord, takesSubcommand } from './programs.js'
import { banningEntries, type TreeEntry } from './trees.js'

/** A command in a code block, with its comments. */
export interface CodePassage extends Range {
  command: string
  text: string
}

/** Column titles, each with the words that go before its cells. `$&` is the title. */
const COLUMNS: [RegExp, string][] = [
  [
    /^(?:❌ ?)?(?:never|don'?t|do not|avoid|instead of|wrong|bad|forbidden|not this)(?: use| do| run| this)*$|^❌$/,
    'Never',
  ],
  [/^(?:✅ ?)?(?:use|do|prefer|instead|right|good|correct)(?: this| use| instead)*$|^✅$/, 'use'],
  [/^(?:when|if|after|before|whenever)\b.*/, '$&'],
  [/^(?:what |files? |paths? )?(?:changed?|changes|touched|modified)(?: files?| paths?)?$/, 'When you change'],
  [/^(?:then |must |also )?(?:run|read|update)(?: first| this)?$/, '$&'],
]
const NEGATED = /^(?:❌|never|do not|don'?t|avoid|no)\b/

const SHELL = /^(?:(?:ba|z)?sh|shell|console|powershell|text|)$/
const MESSAGE_FORMAT = /^<?type>?[([]/
const COMMENT = /(?:^|\s)# ?/
const WRONG =
  /^(?:❌|(?:wrong|bad|incorrect|never|don'?t|do not|avoid|not)(?: do| use| run)?(?: this)?(?= ?(?:$|[:,(!—–-])))/i
const RIGHT = /^(?:✅|(?:correct|good|right|do this|instead|use this)\b)/i
/** A longer block is a script or a reference, and a longer line is no command that a rule could name. */
const MAX_LINES = 4 * MAX_STEPS
const MAX_LINE_CHARS = 300

export function sentenceText({ phrase, block, clauses }: Sentence): string {
  if (block.kind !== 'row') return phrase.text
  const isRouting = block.columns?.some((column) =>
    /^(?:read(?: this)? first|(?:must|also) (?:read|update))$/.test(titleOf(column)),
  )
  const cells = clauses.map(({ phrase: { text, norm }, column = '' }, at) => {
    const title = titleOf(column)
    if (
      at === 0 &&
      isRouting &&
      /^`[^`]*[/.][^`]*`(?:,| or| and|$)/.test(text) &&
      !COLUMNS.some(([each]) => each.test(title))
    )
      return `When you change ${text}`
    const [wording, words = ''] = COLUMNS.find(([each]) => each.test(title)) ?? []
    if (!wording || column === clauses[at - 1]?.column || NEGATED.test(norm)) return text
    if (!norm.startsWith('`') && words === 'use') return text
    if (words === 'Never' && norm.startsWith('`')) return `Never use ${text}`
    return /^(?:when|if|after|before)\b/.test(norm) ? text : `${title.replace(wording, words)} ${text}`
  })
  // Alone in a cell, a mark gives a status.
  return cells.filter((cell) => !/^[❌✅]$/.test(cell)).join(' — ')
}

function titleOf(column: string): string {
  return column.replace(/\*|…|\.{3}/g, '').trim()
}

/** The commands in the code under a sentence. A comment on a line of its own is about the commands below it. */
export function codePassages({ block, phrase }: Sentence): CodePassage[] {
  if (!SHELL.test(block.language ?? '')) return []
  const entries = banningEntries(block.code, phrase.source.text).map(treePassage)
  if (entries.length > 0 || block.code.length > MAX_LINES) return entries
  const lines = commentedCommands(block.code, phrase.source.text)
  const right = lines.filter(({ comment }) => RIGHT.test(comment))
  return lines.map(({ comment, ...line }) => {
    const unwanted = /^not:? (\S+ .+)/i.exec(comment)?.[1]
    if (unwanted && firstWord(unwanted) === firstWord(line.command))
      return { ...line, text: contrast(unwanted, line.command) }
    if (!WRONG.test(comment)) return line
    // Of several commands that are wrong together, it is not plain which is at fault.
    const isAlone = lines.filter(({ start }) => start === line.start).length === 1
    if (!isAlone && !right.some(({ command }) => areAlternatives(command, line.command))) return { ...line, text: '' }
    const related = right.filter(
      ({ command }) => areAlternatives(command, line.command) || command.includes(firstWord(line.command)),
    )
    // A command that the right ones contain is wrong only for what it lacks, which is plain if there is one of them.
    const [wanted, ...others] = related.length > 0 ? related : right
    if (others.length > 0 && right.some(({ command }) => command.includes(line.command))) return { ...line, text: '' }
    return { ...line, text: contrast(line.command, others.length === 0 ? wanted?.command : undefined) }
  })
}

function commentedCommands(code: readonly Range[], source: string): (CodePassage & { comment: string })[] {
  const commands: (CodePassage & { comment: string })[] = []
  let above: (Range & { text: string }) | undefined
  let folder = '.'
  let previousEnd = code[0]?.start ?? 0
  for (const range of joinContinued(code, source)) {
    const line = source
      .slice(range.start, range.end)
      .replace(/\s*\\\s*\n\s*/g, ' ')
      .trim()
    const mark = COMMENT.exec(line)
    const typed = line.slice(0, mark?.index).trim().replace(/^\$ /, '')
    const remark = mark ? line.slice(mark.index + mark[0].length).trim() : ''
    if (/\n\s*\n/.test(source.slice(previousEnd, range.start))) above = undefined
    previousEnd = range.end
    // The lines of a here-document are no commands.
    if (typed.includes('<<')) break
    if (!typed) above = { ...range, text: remark }
    else if (/^cd \S+$/.test(typed)) folder = typed.includes('..') ? posix.join(folder, typed.slice(3)) : typed.slice(3)
    else if (
      line.length <= MAX_LINE_CHARS &&
      !typed.includes('`') &&
      (isRunnable(classify(typed)) || MESSAGE_FORMAT.test(typed))
    ) {
      const command = folder === '.' ? typed : `cd ${folder} && ${typed}`
      const comment = remark || (above?.text ?? '')
      const start = remark || !above ? range.start : above.start
      commands.push({ start, end: range.end, command, comment, text: `\`${command}\`${comment && ` — ${comment}`}` })
    }
  }
  return commands
}

function joinContinued(lines: readonly Range[], source: string): Range[] {
  const joined: Range[] = []
  for (const line of lines) {
    const last = joined.at(-1)
    if (last && source[last.end - 1] === '\\') last.end = line.end
    else joined.push({ start: line.start, end: line.end })
  }
  return joined
}

/** The operands that two examples end with are only there to make them whole. */
function contrast(unwanted: string, wanted: string | undefined): string {
  if (!wanted) return `Never run \`${unwanted}\``
  const [wrong, right] = [unwanted.split(' '), wanted.split(' ')]
  while (wrong.length > 1 + Number(takesSubcommand(wrong[0] ?? '', wrong[1] ?? '')) && wrong.at(-1) === right.at(-1)) {
    wrong.pop()
    right.pop()
  }
  return `Never run \`${wrong.join(' ')}\`; use \`${right.join(' ')}\``
}

function treePassage({ start, end, paths, note }: TreeEntry): CodePassage {
  const command = paths.map((path) => `\`${path}\``).join(', ')
  return { start, end, command, text: `${command} — ${note}` }
}
