import type { Line } from './lines.js'
import type { Range } from './phrase.js'

/** A heading, paragraph, list item or table row. */
export interface Block {
  kind: 'heading' | 'paragraph' | 'item' | 'row'
  /** Each run is one unbroken stretch of prose, wrapped over one or more lines. */
  runs: Range[][]
  indent: number
  /** An item's number, if it has one. */
  number?: number
  /** A row's column titles, in lower case. */
  columns?: string[]
  /** The lines of the code fence that follows it. */
  code: Range[]
}

/** A shorter line was ended on purpose, not wrapped. */
const WRAPPED_LINE_CHARS = 60

const QUOTE_MARKS = /^(?:> ?){1,4}(?:\[![A-Z]{1,12}\])?/
const MARKER = /^(?:(#{1,6})[ \t]|[-*+•][ \t](?:\[[ xX]\] )?|(?:\*\*)?\(?(\d{1,3})[.)][ \t]|(\|))/
const TABLE_RULE = /^\|? ?:?-{2}[-|: ]*$/
const DANGLING = /(?:,|\b(?:the|an?|and|or|to|of|in|on|for|with|because|that|is|are|if))$/

function continues(previous: Line, text: string): boolean {
  if (DANGLING.test(previous.text.slice(-10))) return true
  if (!/^[A-Z][a-z]/.test(text) && /^\s/.test(previous.text) && !/[.!?:]$/.test(previous.text)) return true
  return previous.text.length >= WRAPPED_LINE_CHARS && !/^(?:Always|Never|Do|Don|Use|If|When|The|Then)\b/.test(text)
}

function opened(marker: RegExpExecArray | null, body: Range, indent: number): Block {
  const block: Block = { kind: 'paragraph', runs: [[body]], indent, code: [] }
  if (!marker) return block
  if (marker[1]) return { ...block, kind: 'heading' }
  if (marker[3]) return { ...block, kind: 'row' }
  return { ...block, kind: 'item', ...(marker[2] ? { number: Number(marker[2]) } : {}) }
}

/** Groups lines as Markdown does, which also suits plain text. Table headers become their rows' `columns`. */
export function blocksOf(lines: readonly Line[]): Block[] {
  const blocks: Block[] = []
  let previous: Line | undefined
  let columns: string[] | undefined
  for (const line of lines) {
    const last = blocks.at(-1)
    const unquoted = line.text.trimStart().replace(QUOTE_MARKS, '').trimStart()
    if (line.origin === 'fenced' && line.text) last?.code.push(line)
    if (line.origin !== 'prose' || !unquoted) {
      previous = undefined
      continue
    }
    if (TABLE_RULE.test(unquoted) || /^={3,}$/.test(unquoted)) {
      if (previous && last?.kind === 'paragraph') last.kind = 'heading'
      if (previous && last?.kind === 'row') {
        columns = previous.text.toLowerCase().split('|').slice(1)
        blocks.pop()
      }
      previous = undefined
      continue
    }
    const marker = MARKER.exec(unquoted)
    const body = { start: line.end - unquoted.length + (marker?.[0].length ?? 0), end: line.end }
    if (!marker && previous && (last?.kind === 'paragraph' || last?.kind === 'item')) {
      if (continues(previous, unquoted) || (/^\s/.test(line.text) && /^[a-z]/.test(unquoted)))
        last.runs.at(-1)?.push(body)
      else if (last.kind === 'paragraph' || /^\s/.test(line.text)) last.runs.push([body])
      else blocks.push(opened(null, body, 0))
    } else {
      const block = opened(marker, body, line.text.length - line.text.trimStart().length)
      blocks.push(block.kind === 'row' && columns ? { ...block, columns } : block)
    }
    previous = line
  }
  return blocks
}
