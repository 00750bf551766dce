// Splits a turn into lines and blocks, and tells its prose from code and pasted output. A turn is seldom well-formed
// Markdown, and a hook reads it, so this does without a parser. Files are read by `instruction-file.ts`.

import { HOLD_OPENING, NOTE_OPENING } from '../../../events/own-words.js'
import type { Range } from './phrase.js'

/** One line of a text. `fenced` lines are code. `foreign` lines are not the writer's own words. */
export interface Line extends Range {
  text: string
  origin: 'prose' | 'fenced' | 'foreign'
}

/** A heading, paragraph, list item or table row. */
export interface Block {
  kind: 'heading' | 'paragraph' | 'item' | 'row'
  /** Each run is one unbroken stretch of prose, wrapped over one or more lines. */
  runs: Range[][]
  indent: number
  /** A heading's level, from 1. */
  level?: number
  /** An item's number, if it has one. */
  number?: number
  /** A row's column titles, in lower case. */
  columns?: string[]
  /** The lines of the code fence that follows it. */
  code: Range[]
  /** The language that the fence names. */
  language?: string
}

/** Text copied from a web page or a word processor has no-break spaces after its list markers. */
export const FIXED_SPACE = /[\u00a0\u2007\u202f]/g
const FENCE = /^\s{0,12}(`{3,9}(?!.{0,400}```)|~{3,9})/
/** Hosts wrap injected text in tags with compound names, and people paste into `<log>` and the like. */
const INJECTED_TAG =
  /^\s{0,12}<([a-z]{1,20}[-_][\w-]{1,40}|hardwon|logs?|output|stdout|stderr|error|code|pre|diff|file)[ >]/
export const LONE_TAG = /^\s{0,12}<\/?[\w-]{1,40}(?: [^<>]{0,200})?>$/
export const EXPORTED_BLOCK = /^<!--.{0,20}\bhardwon\b.{0,200}-->/i

/** Output and code are recognised by the start of a line, so no more than this is examined. */
const HEAD_CHARS = 200

const OUTPUT = [
  /^\W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\d\d:\d\d:\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:)/,
  /^\W{0,4}(?:ERROR|WARN|INFO|DEBUG|TRACE|FATAL|FAIL(?:ED)?|PASS(?:ED)?)\b|^\[(?:error|warn(?:ing)?|info|debug|notice)\]/,
  /^(?:npm (?:ERR!|WARN|warn|error|notice)|(?:error|fatal|hint|warning|panic|remote|usage|help)(?:\[\w+\]| TS\d+)?: )/,
  /^(?:[\w.]{0,80}(?:Error|Exception|[a-z]Warning): |Traceback \(|Caused by: |goroutine \d|E {3})/,
  /^(?:at \S.{0,160}:\d+|File ".{1,160}", line \d|[\w./\\-]{1,120}[:(]\d+[:,)])/,
  /^(?:[$❯➜] |>>> |[\w.-]{1,40}@[\w.-]{1,40}[: ]|[│┃├└╭╰┌⎿⏺✓✗✕×]|\d{1,6}(?:→| ?\| |\t))/,
]
const CODE = [
  /^(?:\/\/|\/\*|\*\/|#!|#include|"""|[}\])]{1,4}[;,]?$|"[\w-]{1,60}": |\{")/,
  /^(?:import .{1,160}['"];?$|import [\w.]+$|from [\w.]+ import |(?:export )?(?:const|let|var) \w+ ?[=:]|package \w+$)/,
  /^(?:(?:async |export |pub )?(?:def|func|fn|function) [\w(]{1,60}[( ]|class \w+[(:]|(?:if|for|while) \(.{0,160}\) ?\{)/,
  /^(?:[\w.[\]]{1,60} [:+]?= \S|(?:return |throw new |raise |await )?[\w.]{1,60}\(.{0,160}\)[;,]?$)|\) ?\{$/,
]
const DIFF_OPENING = /^(?:diff --git |@@ -\d|--- a\/|\+\+\+ b\/)/
const DIFF_BODY = /^(?:[-+ @\\]|index |new file|$)/

/** A shorter line was ended on purpose, not wrapped. */
const WRAPPED_LINE_CHARS = 60

const QUOTE_MARKS = /^(?:> ?){1,4}(?:\[![A-Z]{1,12}\])?/
const MARKER = /^(?:(#{1,6})[ \t]|[-*+•][ \t](?:\[[ xX]\] )?|(?:\*\*)?\(?(\d{1,3})[.)][ \t]|(\|))/
const TABLE_RULE = /^\|? ?:?-{2}[-|: ]*$/
const DANGLING = /(?:,|\b(?:the|an?|and|or|to|of|in|on|for|with|because|that|is|are|if))$/

/** Front matter, comments, what a host has injected and Hardwon's own messages are marked as foreign. */
export function parseLines(text: string): Line[] {
  const lines: Line[] = []
  let fence: string | undefined
  let closer: string | RegExp | undefined
  let next = text.startsWith('\ufeff') ? 1 : 0
  for (const raw of text.slice(next).replace(FIXED_SPACE, ' ').split('\n')) {
    const line: Line = { text: raw.trimEnd(), start: next, end: next + raw.trimEnd().length, origin: 'foreign' }
    next += raw.length + 1
    if (closer) {
      if (typeof closer === 'string' ? line.text.includes(closer) : closer.test(line.text)) closer = undefined
    } else if (fence) {
      if (line.text.trimStart().startsWith(fence)) fence = undefined
      else line.origin = 'fenced'
    } else {
      fence = FENCE.exec(line.text)?.[1]
      closer = closingMark(line.text, lines.length)
      const advice = raw.includes(HOLD_OPENING) || raw.includes(NOTE_OPENING)
      if (!fence && !closer && !advice && !LONE_TAG.test(line.text)) line.origin = 'prose'
      if (typeof closer === 'string' && line.text.includes(closer)) closer = undefined
    }
    lines.push(line)
  }
  return lines
}

/** If the line opens front matter, a comment or a wrapper tag, returns the text that closes it. */
function closingMark(text: string, index: number): string | RegExp | undefined {
  if (index === 0 && text === '---') return /^---$/
  if (EXPORTED_BLOCK.test(text)) return EXPORTED_BLOCK
  if (text.trimStart().startsWith('<!--')) return '-->'
  const tag = INJECTED_TAG.exec(text)?.[1]
  return tag && !text.endsWith('/>') ? `</${tag}>` : undefined
}

/**
 * Marks logs, code, diffs and stack traces that were pasted without a fence. A line of prose is marked too if it lies
 * between two such lines of one paragraph, or is indented under one.
 */
export function markPastedLines(lines: readonly Line[]): Line[] {
  const pasted = lines.map(() => false)
  let lastMatch: number | undefined
  let inDiff = false
  lines.forEach((line, index) => {
    inDiff = line.origin === 'prose' && (DIFF_OPENING.test(line.text) || (inDiff && DIFF_BODY.test(line.text)))
    if (line.origin !== 'prose' || !line.text) lastMatch = undefined
    else if (inDiff || isOutputOrCode(line) || (pasted[index - 1] && /^(?:\s|# )/.test(line.text))) {
      const comment = lines[index - 1]?.text.trimStart().startsWith('# ') ? index - 1 : index
      pasted.fill(true, lastMatch ?? comment, index + 1)
      lastMatch = index
    } else if (line.text.startsWith('>')) pasted[index] = true
  })
  return lines.map((line, index) => (pasted[index] ? { ...line, origin: 'foreign' } : line))
}

function isOutputOrCode({ text }: Line): boolean {
  const head = text.trimStart().slice(0, HEAD_CHARS)
  return [...OUTPUT, ...CODE].some((pattern) => pattern.test(head))
}

/** Groups lines as Markdown does, which also suits plain text. Table headers become their rows' `columns`. */
export function groupBlocks(lines: readonly Line[]): Block[] {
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
      if (continuesSentence(previous.text, unquoted) || (/^\s/.test(line.text) && /^[a-z]/.test(unquoted)))
        last.runs.at(-1)?.push(body)
      else if (last.kind === 'paragraph' || /^\s/.test(line.text)) last.runs.push([body])
      else blocks.push(newBlock(null, body, 0))
    } else {
      const block = newBlock(marker, body, line.text.length - line.text.trimStart().length)
      blocks.push(block.kind === 'row' && columns ? { ...block, columns } : block)
    }
    previous = line
  }
  return blocks
}

/** Whether a line goes on with the sentence of the line before it. */
export function continuesSentence(previous: string, text: string): boolean {
  if (DANGLING.test(previous.slice(-10))) return true
  if (!/^[A-Z][a-z]/.test(text) && /^\s/.test(previous) && !/[.!?:]$/.test(previous)) return true
  return previous.length >= WRAPPED_LINE_CHARS && !/^(?:Always|Never|Do|Don|Use|If|When|The|Then)\b/.test(text)
}

function newBlock(marker: RegExpExecArray | null, body: Range, indent: number): Block {
  const block: Block = { kind: 'paragraph', runs: [[body]], indent, code: [] }
  if (!marker) return block
  if (marker[1]) return { ...block, kind: 'heading', level: marker[1].length }
  if (marker[3]) return { ...block, kind: 'row' }
  return { ...block, kind: 'item', ...(marker[2] ? { number: Number(marker[2]) } : {}) }
}
