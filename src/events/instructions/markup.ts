// The little of Markdown that must be understood on the path of a call, where no parser is loaded.

/** The block that `knowledge export` writes counts as a comment, since it is not the author's word either. */
type Markup = 'code' | 'comment'

/** A fence with what is before it on its line, a run of backticks, or the opening of a comment. */
const OPENING = /^[ \t>*+\-\d.]*(?<fence>`{3,}(?=[^`\n]*$)|~{3,})|(?<ticks>`+)|(?<own>^<hardwon>)|<!--/gm
const OWN_CLOSING = '</hardwon>'
const IMPORT = /(?<!\S)@((?:\\ |\S){1,500})/g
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

/** The text with such markup blanked out. Its lines keep their numbers. */
export function without(text: string, kinds: readonly Markup[]): string {
  let kept = ''
  let copied = 0
  for (const { kind, start, end } of findMarkup(text)) {
    if (!kinds.includes(kind)) continue
    kept += text.slice(copied, start) + text.slice(start, end).replace(/[^\n]+/g, ' ')
    copied = end
  }
  return kept + text.slice(copied)
}

function* findMarkup(text: string): Generator<{ kind: Markup; start: number; end: number }> {
  const opening = new RegExp(OPENING)
  const lastClosing = text.lastIndexOf('-->')
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const { fence, ticks, own } = found.groups ?? {}
    const [start, from] = [found.index, opening.lastIndex]
    let end: number | undefined
    if (fence) end = fenceEnd(text, fence, from)
    else if (ticks) end = spanEnd(text, ticks, from)
    else if (own) end = ownBlockEnd(text, from)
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

function ownBlockEnd(text: string, from: number): number {
  const closing = text.indexOf(OWN_CLOSING, from)
  return closing < 0 ? text.length : closing + OWN_CLOSING.length
}
