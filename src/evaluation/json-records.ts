import { createScanner, getNodeValue, type ParseError, parseTree } from 'jsonc-parser'
import { InputError } from '../events/errors.js'
import { excessOf, MAX_DEPTH } from '../events/text/json-limits.js'
import { parseJson } from '../integrations/fields.js'

/** A top-level value of a file, or an element of a top-level list. */
export interface JsonRecord {
  value: unknown
  /** Where it starts, from 1. */
  line: number
}

/** A token of JSON, without the white space and comments. */
export interface Token {
  /** Its first character: a quotation mark for a string, else a bracket, a comma or the start of a literal. */
  mark: string
  value: string
  start: number
  end: number
  line: number
}

/** They are held in memory together. */
const MAX_RECORDS = 1_000_000

/** The code fence around JSON that was copied from a chat. */
const FENCE = /^```[a-z]{0,10} {0,10}$/gm

/** The tokens of JSON text, sound or not. */
export function* tokensOf(text: string): Generator<Token> {
  const scanner = createScanner(
    text.replace(FENCE, (fence) => ' '.repeat(fence.length)),
    true,
  )
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const start = scanner.getTokenOffset()
    const line = scanner.getTokenStartLine() + 1
    yield { mark: text.charAt(start), value: scanner.getTokenValue(), start, end: scanner.getPosition(), line }
  }
}

/**
 * The records of a JSON file that a person edits: one a line, indented over several, or in a list, with comments and
 * trailing commas.
 *
 * @throws InputError naming the line of the first record that is not JSON.
 */
export function recordsOf(text: string, file: string): JsonRecord[] {
  const records: JsonRecord[] = []
  let [first, list]: (Token | undefined)[] = []
  const closers: string[] = []
  for (const token of tokensOf(text)) {
    if (!first && token.mark === ',') continue
    if (!first && token.mark === (list ? ']' : '[')) {
      list = list ? undefined : token
      continue
    }
    first ??= token
    if ('{['.includes(token.mark)) closers.push(token.mark === '{' ? '}' : ']')
    const isStray = '}]'.includes(token.mark) && closers.pop() !== token.mark
    if (closers.length > MAX_DEPTH)
      throw new InputError(`${file}:${first.line}: never closed, or nested deeper than ${MAX_DEPTH} levels.`)
    if (closers.length > 0 && !isStray) continue
    if (records.length === MAX_RECORDS) throw new InputError(`${file} has more than the limit of ${MAX_RECORDS} rows.`)
    records.push(recordOf(text.slice(first.start, token.end), first.line, file))
    first = undefined
  }
  if (first) recordOf(text.slice(first.start), first.line, file)
  if (list) throw new InputError(`${file}:${list.line}: the list that opens here is never closed.`)
  return records
}

function recordOf(source: string, line: number, file: string): JsonRecord {
  const excess = excessOf(source)
  if (excess) throw new InputError(`${file}:${line}: ${excess}.`)
  const strict = parseJson(source)
  if (strict !== undefined) return { value: strict, line }
  const errors: ParseError[] = []
  const tree = parseTree(source, errors, { allowTrailingComma: true })
  if (tree && errors.length === 0) return { value: getNodeValue(tree), line }
  const offset = errors[0]?.offset ?? 0
  const faultLine = line + source.slice(0, offset).split('\n').length - 1
  const hint = /['“”‘’]/.test(source.charAt(offset)) ? ' JSON needs straight double quotes.' : ''
  throw new InputError(`${file}:${line}: not valid JSON${faultLine > line ? ` (see line ${faultLine})` : ''}.${hint}`)
}
