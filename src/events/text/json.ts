// Finds JSON values in text that `JSON.parse` cannot take whole. Loading jsonc-parser takes milliseconds, so code that
// a hook runs imports this module only when it needs it.
import { createScanner, type JSONScanner, type ParseError, type ParseOptions, parse, stripComments } from 'jsonc-parser'
import { orUndefined } from '../errors.js'
import { exceededLimit, parseJson } from '../json.js'

/** A token other than white space or a comment. */
export interface JsonToken {
  /** Its first character: a quotation mark for a string, else a bracket, a comma, a colon or the start of a literal. */
  mark: string
  /** A string's content, with its escapes resolved. */
  value: string
  start: number
  end: number
  /** Counted from 1. */
  line: number
  /** It is a string with no closing quotation mark on its line. */
  isUnclosed: boolean
}

/** A top-level value, or an element of a top-level array. It may not be valid JSON. */
export interface JsonSpan {
  /** Absent when it is longer than the splitter's `maxChars`. */
  text?: string
  start: number
  end: number
  line: number
  /** It is the first element of a top-level array. */
  opensList: boolean
  /** The input ended inside it. */
  unfinished: boolean
}

/** jsonc-parser's `ScanError.UnexpectedEndOfString`, which as a `const enum` cannot be imported. */
const UNCLOSED_STRING: number = 2

/** The tokens of a text, which need not be valid JSON. */
export function* scanJson(text: string): Generator<JsonToken> {
  const scanner = createScanner(text, true)
  for (let token = nextToken(scanner, text); token; token = nextToken(scanner, text)) yield token
}

function nextToken(scanner: JSONScanner, text: string): JsonToken | undefined {
  scanner.scan()
  const start = scanner.getTokenOffset()
  if (start >= text.length) return undefined
  return {
    mark: text.charAt(start),
    value: scanner.getTokenValue(),
    start,
    end: scanner.getPosition(),
    line: scanner.getTokenStartLine() + 1,
    isUnclosed: scanner.getTokenError() === UNCLOSED_STRING,
  }
}

/** A value, or where the first error is: its line, from 1, and the character there. */
type Parsed = { value: unknown } | { errorLine: number; errorAt: string }

/** Parses JSON as people edit it, with comments and trailing commas. Gives the limit that it is past, or its error. */
export function parseJsonc(text: string): Parsed | { limit: string } {
  const limit = exceededLimit(text)
  const value = limit ? undefined : parseJson(text)
  if (value !== undefined) return { value }
  // A quotation mark in a comment can hide brackets from the first count.
  const hidden = limit ?? exceededLimit(stripComments(text))
  return hidden ? { limit: hidden } : tryParse(text, { allowTrailingComma: true })
}

/** The line on which a text stops being strict JSON. */
export function findErrorLine(text: string): number | undefined {
  const parsed = tryParse(text, { disallowComments: true })
  return 'errorLine' in parsed ? parsed.errorLine : undefined
}

function tryParse(text: string, options: ParseOptions): Parsed {
  const errors: ParseError[] = []
  // The parser reads on after an error, and a long run of mismatched brackets then overflows its stack.
  const value: unknown = orUndefined(() => parse(text, errors, options))
  if (errors.length === 0 && value !== undefined) return { value }
  const offset = errors[0]?.offset ?? 0
  return { errorLine: text.slice(0, offset).split('\n').length, errorAt: text.charAt(offset) }
}

interface OpenSpan extends Omit<JsonSpan, 'end' | 'unfinished'> {
  indent: number
  depth: number
  /** One of its strings was not closed, so its brackets can no longer be counted. */
  isDamaged: boolean
}

/**
 * Cuts JSON into its top-level values, and top-level arrays into their elements, as its chunks arrive. A damaged value
 * runs on to the next line that opens a value and is indented no deeper, so the values after it are still found.
 */
export class JsonSplitter {
  /** The line on which the top-level array opened, until it closes. */
  listLine: number | undefined
  #opensList = false
  #open: OpenSpan | undefined
  #previous = { mark: '', line: 0 }
  #indent = 0
  /** Where the next chunk starts. */
  #at = { offset: 0, line: 1, column: 0 }
  /** Put before the next chunk, so that the scanner resumes inside the string or the CRLF that the last one cut. */
  #carry = ''

  /** Chunks are bytes, read as Latin-1. With `comments`, there is one chunk, which is the whole decoded text. */
  constructor(private readonly options: { maxChars?: number; comments?: boolean }) {}

  *push(chunk: string): Generator<JsonSpan> {
    const text = this.options.comments ? chunk : masked(this.#carry + chunk)
    const origin = this.#at.offset - this.#carry.length
    const scanner = createScanner(text, true)
    const line = (): number => this.#at.line + scanner.getTokenStartLine()
    const column = (): number => scanner.getTokenStartCharacter() + (line() === this.#at.line ? this.#at.column : 0)
    this.#carry = text.endsWith('\r') ? '\r' : ''

    for (let token = nextToken(scanner, text); token; token = nextToken(scanner, text)) {
      const { mark } = token
      const opensLine = line() > this.#previous.line
      if (opensLine) this.#indent = column()
      if (this.#open && this.#endsBefore(this.#open, mark, opensLine))
        yield this.#close(this.#open, chunk, origin + token.start)
      this.#open ??= this.#begin(mark, origin + token.start, line(), opensLine)
      this.#previous = { mark, line: line() }
      const isCut = token.isUnclosed && token.end === text.length
      if (isCut) this.#carry = text.endsWith('\\') ? '"\\' : '"'
      if (!this.#open || this.#open.isDamaged) continue
      if (token.isUnclosed && !isCut) this.#open.isDamaged = true
      else if ('{['.includes(mark)) this.#open.depth++
      else if ('}]'.includes(mark) && --this.#open.depth <= 0) yield this.#close(this.#open, chunk, origin + token.end)
    }

    const offset = this.#at.offset + chunk.length
    if (this.#open) this.#gather(this.#open, chunk, offset)
    this.#at = { offset, line: line() - Number(this.#carry === '\r'), column: column() }
  }

  end(): JsonSpan[] {
    return this.#open ? [{ ...this.#close(this.#open, '', this.#at.offset), unfinished: true }] : []
  }

  #endsBefore({ depth, indent, isDamaged }: OpenSpan, mark: string, opensLine: boolean): boolean {
    if (depth === 0 && !isDamaged) return opensLine || ',]'.includes(mark)
    const opensSibling = opensLine && '{['.includes(mark) && this.#indent <= indent
    return opensSibling && (isDamaged || !'[,:'.includes(this.#previous.mark))
  }

  /** The span that starts at a token, unless the token only separates spans. */
  #begin(mark: string, start: number, line: number, opensLine: boolean): OpenSpan | undefined {
    const isInList = this.listLine !== undefined
    if (mark === ',') return undefined
    if (mark === (isInList ? ']' : '[')) {
      this.listLine = isInList ? undefined : line
      this.#opensList = !isInList
      return undefined
    }
    const indent = this.#indent + Number(isInList && !opensLine)
    return { text: '', start, line, opensList: this.#opensList, indent, depth: 0, isDamaged: false }
  }

  #gather(open: OpenSpan, chunk: string, end: number): void {
    const { offset } = this.#at
    if (end - open.start > (this.options.maxChars ?? Number.POSITIVE_INFINITY)) open.text = undefined
    else open.text += chunk.slice(Math.max(open.start - offset, 0), end - offset)
  }

  #close(open: OpenSpan, chunk: string, end: number): JsonSpan {
    this.#gather(open, chunk, end)
    this.#open = undefined
    this.#opensList = false
    return { text: open.text, start: open.start, end, line: open.line, opensList: open.opensList, unfinished: false }
  }
}

/**
 * Blanks what would mislead the scanner, keeping every offset. In a damaged record, a slash would open a comment and a
 * backslash would hide the line's end. Joined files have byte order marks between their values. Escaped backslashes go
 * too, so that a backslash at the end of the text is always an open escape.
 */
function masked(text: string): string {
  return text.replaceAll('\\\\', '  ').replace(/[/\xef\xbb\xbf]|\\(?=[\r\n])/g, ' ')
}
