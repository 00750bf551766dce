import type { CauseName } from '../classify/causes.js'

/**
 * Wordings of an error that show its cause.
 *
 * To teach Hardwon a new wording, add one regular expression to the entry that has its cause:
 *
 * - `shell.ts` for shells, package managers and command-line programs
 * - `missing-names.ts` for a branch, package, test or context that a program cannot find
 * - `powershell.ts` for PowerShell
 * - `sql.ts` for databases
 * - `tools.ts` for file tools, JSON tools and missing paths
 * - `general.ts` for what any tool may say: a red test, a lock, a network fault, a refusal
 *
 * Write `§` where the error names the culprit. It matches one word, quoted or bare, and the rule is then about the part
 * of the call with that name. `^` and `$` match at each line. Bound every repetition, as in `.{0,200}`, since outputs
 * are long and untrusted. Then add the error to the table in `classify/classify.test.ts`.
 *
 * A rule should also end when its cause does. So for a new task runner, add the program to `TASK_RUNNERS` in
 * calls/shell/programs.ts, and the files that define its tasks to `SCRIPT_FILES` in calls/paths.ts.
 *
 * The causes are listed in `classify/causes.ts`, and an error that is known by its code belongs in `codes.ts`. Existing
 * stores apply a new pattern to their past calls once `DERIVED_VERSION` is raised, which `test/derived-version.test.ts`
 * will remind you of.
 *
 * @example
 * { cause: 'no-script', patterns: [/Missing script: §/i] }
 */
export interface ErrorPattern {
  cause: CauseName
  patterns: RegExp[]
  /** The cause when the wording is there but names nothing in the call, if that is another one. */
  otherwise?: CauseName
  /** For an error that does not spell its culprit as the call does: picks it from the call's words. */
  culprit?: (words: string[], error: { line: string; name?: string }) => string | undefined
}

/** One place in an output where a pattern matches. */
interface PatternMatch {
  pattern: ErrorPattern
  line: string
  /** Missing when the expression has no `§`: the culprit is then whatever the line mentions. */
  name?: string
}

interface CompiledPattern {
  whole: RegExp
  /** If it opens with a name, which any word could be: the part after the name, which is quick to rule out. */
  rest?: RegExp
}

const NAME = '[\'"`‘“]?(?<name>[^\\s\'"`‘’“”]{1,200})[\'"`’”]?'
/** An output repeats an error for each bad argument; the first few are enough. */
const MAX_MATCHES = 4
const MAX_LINE_CHARS = 400
/** Filled on first use, so that a hook for a call that worked compiles none. */
const compiled = new Map<RegExp, CompiledPattern>()

/** Every match of these patterns in the text, in the order of the list. */
export function* findMatches(text: string, patterns: readonly ErrorPattern[]): Generator<PatternMatch> {
  for (const pattern of patterns) {
    for (const expression of pattern.patterns) {
      const { whole, rest } = compile(expression)
      if (rest && !rest.test(text)) continue
      for (let count = 0, from = 0; count < MAX_MATCHES; count++) {
        whole.lastIndex = from
        const match = whole.exec(text)
        if (!match) break
        from = whole.lastIndex
        yield { pattern, line: lineAround(text, match.index, match[0].length), name: match.groups?.name }
      }
    }
  }
}

/** A `culprit` that is the call's only word of some form. With several, the error could mean any. */
export function onlyWord(form: RegExp): (words: string[]) => string | undefined {
  return (words) => only(words.filter((word) => form.test(word)))
}

/** A `culprit` that is the only word to follow one of some form. */
export function wordAfter(form: RegExp): (words: string[]) => string | undefined {
  return (words) => only(words.filter((_, at) => form.test(words[at - 1] ?? '')))
}

function only(words: string[]): string | undefined {
  return new Set(words).size === 1 ? words[0] : undefined
}

function compile(pattern: RegExp): CompiledPattern {
  const known = compiled.get(pattern)
  if (known) return known
  const { source, flags } = pattern
  // A name that opens a pattern starts at a word's edge, which also keeps the search linear.
  const whole = new RegExp(source.replace(/^§/, '(?<!\\S)§').replace('§', NAME), `gm${flags}`)
  const search = { whole, rest: source.startsWith('§') ? new RegExp(source.slice(1), `m${flags}`) : undefined }
  compiled.set(pattern, search)
  return search
}

function lineAround(text: string, index: number, length: number): string {
  const start = Math.max(text.lastIndexOf('\n', index) + 1, index - MAX_LINE_CHARS)
  const end = text.indexOf('\n', index + length)
  return text.slice(start, Math.min(end < 0 ? text.length : end, index + length + MAX_LINE_CHARS)).trim()
}
