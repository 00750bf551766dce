// Parses an instruction file as Markdown. The parser is slow to load, so nothing that a hook runs may import this.

import type { Code, Heading, ListItem, Nodes, Paragraph, Table } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table'
import { gfmTable } from 'micromark-extension-gfm-table'
import { HOLD_OPENING, NOTE_OPENING } from '../../../events/own-words.js'
import { type Block, continuesSentence, EXPORTED_BLOCK, FIXED_SPACE, LONE_TAG } from './markdown.js'
import type { Range, SourceText } from './phrase.js'
import { type Sentence, sentencesIn } from './sentences.js'

/**
 * Only the blocks are wanted, and inline syntax is where the parser can take quadratic time. Indented text is seldom
 * code, since people indent the rules inside their own tags.
 */
const UNUSED = [
  'attention',
  'autolink',
  'characterReference',
  'codeIndented',
  'codeText',
  'definition',
  'htmlText',
  'labelEnd',
  'labelStartImage',
  'labelStartLink',
]

const FRONT_MATTER = /^\ufeff?---\r?\n(?:[^\n]*\n){0,200}?---[ \t]*(?=\r?\n|$)/
const LINE_PREFIX = /^[\s>]*(?:\[![A-Z]{1,12}\] ?|\[[ xX]\] )?/

/** The parser takes quadratic time on long lists, tables and paragraphs, so it is given this many lines at a time. */
const WINDOW = /(?:[^\n]*\n){250}/y
/** A line with more bars is taken for data, not for a table's row. */
const MAX_CELLS = 100

export function parseInstructionFile(source: SourceText): Sentence[] {
  const text = authorsText(source.text)
  const blocks: Block[] = []
  for (let start = 0; start < text.length; ) {
    const { nodes, next } = parseWindow(text, start)
    for (const node of nodes) addBlocks(node, 0, text, blocks)
    start = next
  }
  return sentencesIn(source, blocks, { register: 'file', position: 0 })
}

/** The blocks that are whole in the window at `start`, and where the next window starts. */
function parseWindow(text: string, start: number): { nodes: Nodes[]; next: number } {
  WINDOW.lastIndex = start
  const end = WINDOW.test(text) ? WINDOW.lastIndex : text.length
  const tree = fromMarkdown(text.slice(start, end), {
    extensions: [gfmTable(), { disable: { null: UNUSED } }],
    mdastExtensions: [gfmTableFromMarkdown()],
  })
  shift(tree, start)
  const nodes = tree.children.flatMap((node): Nodes[] => (node.type === 'list' ? node.children : [node]))
  const last = nodes.at(-1)
  if (!last || end === text.length) return { nodes, next: end }
  const lastLine = text.lastIndexOf('\n', rangeOf(last).start) + 1
  if (nodes.length > 1 && lastLine > start) return { nodes: nodes.slice(0, -1), next: lastLine }
  // One block fills the window. The rest of it is read as blocks of its own, unless it is code or a comment.
  const opening = /^(?:`{3,}|~{3,}|<!--)/.exec(text.slice(rangeOf(last).start, end))?.[0]
  if (!opening || rangeOf(last).end < end - 1) return { nodes, next: end }
  const closing = text.indexOf(opening === '<!--' ? '-->' : `\n${opening}`, end - 1)
  return { nodes: [], next: (closing < 0 ? 0 : text.indexOf('\n', closing + 1) + 1) || text.length }
}

function shift(node: Nodes, by: number): void {
  const { start, end } = rangeOf(node)
  if (node.position)
    node.position = {
      start: { ...node.position.start, offset: start + by },
      end: { ...node.position.end, offset: end + by },
    }
  if ('children' in node) for (const child of node.children) shift(child, by)
}

/** A copy of the same length, with spaces for front matter, lone tags and whatever Hardwon itself wrote. */
function authorsText(text: string): string {
  const blank = (part: string): string => part.replace(/[^\r\n]/g, ' ')
  const plain = text
    .replace(/\r(?!\n)/g, '\n')
    .replace(FRONT_MATTER, blank)
    .replace(FIXED_SPACE, ' ')
    .replace(/^\ufeff/, ' ')
    .replace(/•(?=[ \t])/g, '-')
  let closer: RegExp | undefined
  const lines = plain.split('\n').map((line) => {
    const isInside = closer !== undefined
    if (closer) closer = closer.test(line) ? undefined : closer
    else if (EXPORTED_BLOCK.test(line)) closer = EXPORTED_BLOCK
    else if (line.startsWith('<hardwon>') && !line.includes('</hardwon>')) closer = /<\/hardwon>/
    const isOwn = line.startsWith('<hardwon>') || line.includes(HOLD_OPENING) || line.includes(NOTE_OPENING)
    const isData = line.split('|', MAX_CELLS + 1).length > MAX_CELLS
    return isInside || closer || isOwn || isData || LONE_TAG.test(line.trimEnd()) ? blank(line) : line
  })
  return lines.join('\n')
}

function addBlocks(node: Nodes, indent: number, text: string, blocks: Block[]): void {
  if (node.type === 'heading') blocks.push(toHeading(node, indent, text))
  else if (node.type === 'paragraph' && isIndentedCode(node, indent, text, blocks.at(-1)))
    addCode(node, text, blocks.at(-1))
  else if (node.type === 'paragraph')
    blocks.push({ kind: 'paragraph', runs: runsOf(rangeOf(node), text), indent, code: [] })
  else if (node.type === 'listItem') addItem(node, indent, text, blocks)
  else if (node.type === 'table') addRows(node, indent, text, blocks)
  else if (node.type === 'code') addCode(node, text, blocks.at(-1))
  else if ('children' in node) for (const child of node.children) addBlocks(child, indent, text, blocks)
}

function toHeading({ children, depth }: Heading, indent: number, text: string): Block {
  const [first, last] = [children[0], children.at(-1)]
  const lines = first && last ? linesOf({ start: rangeOf(first).start, end: rangeOf(last).end }, text) : []
  return { kind: 'heading', runs: [lines], indent, level: depth, code: [] }
}

function addItem(item: ListItem, indent: number, text: string, blocks: Block[]): void {
  const [first, ...rest] = item.children
  const { start } = rangeOf(item)
  const number = /^(\d{1,3})[.)]/.exec(text.slice(start, start + 4))?.[1]
  const runs = first?.type === 'paragraph' ? runsOf(rangeOf(first), text) : []
  blocks.push({ kind: 'item', runs, indent, code: [], ...(number && { number: Number(number) }) })
  for (const child of runs.length > 0 ? rest : item.children) addBlocks(child, indent + 2, text, blocks)
}

function addRows({ children: [header, ...rows] }: Table, indent: number, text: string, blocks: Block[]): void {
  const inner = (row: Nodes): Range => {
    const { start, end } = rangeOf(row)
    return { start: start + Number(text[start] === '|'), end }
  }
  const titles = inner(header as Nodes)
  const columns = text.slice(titles.start, titles.end).toLowerCase().split('|')
  for (const row of rows) blocks.push({ kind: 'row', runs: [[inner(row)]], indent, columns, code: [] })
}

/** Indented lines are code if a colon announces them, and they do not start as a sentence does. */
function isIndentedCode(node: Paragraph, indent: number, text: string, previous: Block | undefined): boolean {
  const announced = text[(previous?.runs.at(-1)?.at(-1)?.end ?? 0) - 1] === ':'
  const { start } = rangeOf(node)
  return indent === 0 && announced && /(?:\n {4}|\t)[a-z.$]$/.test(text.slice(Math.max(0, start - 5), start + 1))
}

function addCode(code: Code | Paragraph, text: string, owner: Block | undefined): void {
  if (!owner) return
  if (code.type === 'code') owner.language ??= code.lang?.toLowerCase()
  for (const line of linesOf(rangeOf(code), text))
    if (!/^(?:```|~~~)/.test(text.slice(line.start, line.start + 3))) owner.code.push(line)
}

/** Markdown joins all the lines of a paragraph, but people also write one rule a line. */
function runsOf(paragraph: Range, text: string): Range[][] {
  const runs: Range[][] = []
  let previous = ''
  for (const line of linesOf(paragraph, text)) {
    const said = text.slice(line.start, line.end)
    const isIndented = /[ \t]/.test(text.charAt(line.start - 1))
    const isInCode = previous.split('`').length % 2 === 0
    const isWrapped = isInCode || continuesSentence(previous, said) || (isIndented && /^[a-z`(]/.test(said))
    if (previous && isWrapped) runs.at(-1)?.push(line)
    else runs.push([line])
    previous = isIndented ? ` ${said}` : said
  }
  return runs
}

/** The lines of a range that have any text, without indentation and the marks of a quotation or a task. */
function linesOf({ start, end }: Range, text: string): Range[] {
  let next = start
  return text
    .slice(start, end)
    .split('\n')
    .flatMap((line) => {
      const range = { start: next + (LINE_PREFIX.exec(line)?.[0].length ?? 0), end: next + line.trimEnd().length }
      next += line.length + 1
      return range.start < range.end ? [range] : []
    })
}

function rangeOf({ position }: Nodes): Range {
  return { start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 }
}
