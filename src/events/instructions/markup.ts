// The little of Markdown that must be understood on the path of a call, where no parser is loaded.

import { stripOwnMessages } from '../own-words.js'
import { REDACTED } from '../redaction/redact.js'

/** Separates the passages of a quote, such as a list's lead-in and one of its items. */
export const PASSAGE_BREAK = ' … '

type Markup = 'code' | 'comment'

/** A fence with what is before it on its line, a run of backticks, or the opening of a comment. */
const OPENING = /^[ \t>*+\-\d.]*(?<fence>`{3,}(?=[^`\n]*$)|~{3,})|(?<ticks>`+)|<!--/gm
const IMPORT = /(?<!\S)@((?:\\ |\S){1,500})/g
/** Chinese and Japanese have no spaces, so a line that is wrapped there gains one. */
const SPACE_BY_IDEOGRAPH = / (?=[\u3000-\u9fff\uff00-\uffef])|(?<=[\u3000-\u9fff\uff00-\uffef]) /g
/** A longer code span is taken for a stray backtick, which bounds the search for its end. */
const MAX_SPAN_CHARS = 1000

/** The paths that a file imports with `@path`, as they are written. Code and comments import nothing. */
export function findImports(text: string): string[] {
  const found = Array.from(without(text, ['code', 'comment']).matchAll(IMPORT), ([, path = '']) =>
    path
      .replace(/#.*/, '')
      .replace(/[.,;:!?)*]+$/, '')
      .replaceAll('\\ ', ' '),
  )
  return [...new Set(found)]
}

/**
 * Returns a test of whether the text has every passage of a quote, however it is wrapped. A redacted secret matches
 * anything. What is commented out, or was exported by Hardwon, is not the author's word and does not count.
 */
export function quoteFinder(text: string): (quote: string) => boolean {
  const body = unwrapped(stripOwnMessages(text))
  return (quote) => quote.split(PASSAGE_BREAK).every((passage) => hasPassage(body, unwrapped(passage)))
}

function hasPassage(body: string, passage: string): boolean {
  const pieces = passage.split(REDACTED)
  if (pieces.length === 1) return hasWords(body, passage)
  let end = 0
  return pieces.every((piece) => {
    const start = body.indexOf(piece, end)
    end = start + piece.length
    return start >= 0
  })
}

/** As `includes`, but `npm test` is not found in `pnpm tests`. */
function hasWords(body: string, words: string): boolean {
  if (words === '') return true
  const splitsWord = (at: number): boolean => at > 0 && /^\w\w$/.test(body.slice(at - 1, at + 1))
  let start = body.indexOf(words)
  while (start >= 0 && (splitsWord(start) || splitsWord(start + words.length))) start = body.indexOf(words, start + 1)
  return start >= 0
}

function unwrapped(text: string): string {
  return without(text.replace(/\r\n?/g, '\n'), ['comment'])
    .normalize('NFC')
    .replace(/^[ \t>]+/gm, '')
    .replace(/\s+/g, ' ')
    .replace(SPACE_BY_IDEOGRAPH, '')
    .trim()
}

/** The text with a space in place of each piece of such markup. */
function without(text: string, kinds: readonly Markup[]): string {
  let kept = ''
  let copied = 0
  for (const { kind, start, end } of findMarkup(text)) {
    if (!kinds.includes(kind)) continue
    kept += `${text.slice(copied, start)} `
    copied = end
  }
  return kept + text.slice(copied)
}

function* findMarkup(text: string): Generator<{ kind: Markup; start: number; end: number }> {
  const opening = new RegExp(OPENING)
  const lastClosing = text.lastIndexOf('-->')
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const { fence, ticks } = found.groups ?? {}
    const [start, from] = [found.index, opening.lastIndex]
    let end: number | undefined
    if (fence) end = fenceEnd(text, fence, from)
    else if (ticks) end = spanEnd(text, ticks, from)
    else if (lastClosing > start) end = text.indexOf('-->', start) + '-->'.length
    // A comment that is never closed runs to the end if it opens a line, and is otherwise text.
    else if (start === 0 || text[start - 1] === '\n') end = text.length
    if (end === undefined) continue
    yield { kind: fence || ticks ? 'code' : 'comment', start, end }
    opening.lastIndex = end
  }
}

function fenceEnd(text: string, fence: string, from: number): number {
  const closing = new RegExp(`^[ \\t>]*${fence[0]}{${fence.length},}[ \\t]*$`, 'gm')
  closing.lastIndex = from
  return closing.test(text) ? closing.lastIndex : text.length
}

function spanEnd(text: string, ticks: string, from: number): number | undefined {
  const [paragraph = ''] = text.slice(from, from + MAX_SPAN_CHARS).split('\n\n', 1)
  for (const run of paragraph.matchAll(/`+/g)) if (run[0] === ticks) return from + run.index + ticks.length
  return undefined
}
