import { InputError } from '../../events/errors.js'

/** Only this many characters of a turn are read, so that a large paste cannot stall a hook. */
export const MAX_TURN_CHARS = 100_000

/** A longer instruction file is refused: no host would load it into a prompt whole. */
export const MAX_INSTRUCTIONS_CHARS = 1_000_000
export const MAX_INSTRUCTIONS_LINES = 20_000

/** A file is refused if one line opens more lists and quotations, since parsing it would be slow. */
export const MAX_NESTING = 12
/** Lists nest by indentation too. A tab counts as four columns. */
export const MAX_LIST_INDENT = 100

/** Longer sentences are skipped, which bounds the work of every pattern. */
export const MAX_SENTENCE_CHARS = 1000

/** A longer list is taken for data, not for a procedure. */
export const MAX_STEPS = 50

/** How many turns before a turn are shown to a model with it: a pronoun seldom reaches further back. */
export const CONTEXT_TURNS = 4

/** More marks than the limit, unless they draw a rule. */
const TOO_DEEP = new RegExp(
  String.raw`^(?![-* \t]{1,200}$)(?:[ \t]*(?:>|[-*+•][^\S\n]|\d{1,9}[.)][^\S\n])){${MAX_NESTING + 1}}`,
)

const LIST_INDENT = /^[ \t]*(?=(?:[-*+]|\d{1,9}[.)])[ \t])/

/** @throws InputError if an instruction file is past a limit. */
export function requireWithinLimits(text: string, file: string): void {
  if (text.length > MAX_INSTRUCTIONS_CHARS)
    throw new InputError(`${file} is longer than the limit of ${MAX_INSTRUCTIONS_CHARS} characters.`)
  const lines = text.split(/\r\n?|\n/)
  if (lines.length > MAX_INSTRUCTIONS_LINES)
    throw new InputError(`${file} is longer than the limit of ${MAX_INSTRUCTIONS_LINES} lines.`)
  const deep = lines.findIndex((line) => TOO_DEEP.test(line))
  if (deep >= 0) throw new InputError(`Line ${deep + 1} of ${file} is nested more than ${MAX_NESTING} levels deep.`)
  const far = lines.findIndex((line) => listIndentOf(line) > MAX_LIST_INDENT)
  if (far >= 0) throw new InputError(`Line ${far + 1} of ${file} is indented by more than ${MAX_LIST_INDENT} columns.`)
}

function listIndentOf(line: string): number {
  return LIST_INDENT.exec(line)?.[0].replaceAll('\t', '    ').length ?? 0
}
