import { CHANGES, type Family, type ParsedCall, type Part, type PartKind, type Step } from '../../../calls/part.js'
import { sqlStructure } from '../../../calls/structure.js'
import type { Blame } from '../classify/blame.js'
import type { CauseName } from '../classify/causes.js'
import { withoutValues } from './values.js'

/** A failure that its session has not got past yet. */
export interface OpenFailure {
  rule: string
  at: string
  cause: CauseName
  family: Family
  part: Pick<Part, 'kind' | 'key' | 'name' | 'owner'>
  /** The failed step: its words, the keys of its parts, and whether it was read-only. */
  words: string[]
  keys: string[]
  looks: boolean
  /** For SQL, the functions and columns that it asked for. */
  asked?: { functions: string[]; columns: string[] }
  /** How many calls have followed it. */
  since: number
  /** The steps that have changed something since. */
  done: { words: string[]; installs: boolean }[]
}

/** A success later than this is about something else. */
export const FIX_WITHIN_CALLS = 12
/** What tells two calls apart shows well within these. */
const MAX_WORDS = 160
const MAX_WORD_CHARS = 200

export function openFailure(
  { at, parsed }: { at: string; parsed: ParsedCall },
  rule: string,
  cause: CauseName,
  { part, step }: Blame,
): OpenFailure {
  const { kind, key, name, owner } = part
  const steps = step ? [step] : parsed.steps
  return {
    rule,
    cause,
    family: parsed.family,
    part: { kind, key, name, owner },
    words: comparable(steps.flatMap((each) => wordsToCompare(each, parsed.family))),
    keys: steps.flatMap(({ parts }) =>
      parts.filter((each) => [kind, 'command', 'table'].includes(each.kind)).map((each) => each.key),
    ),
    looks: steps.every(({ readOnly }) => readOnly),
    asked: parsed.family === 'sql' ? askedFor(steps) : undefined,
    since: 0,
    done: [],
    at,
  }
}

export function askedFor(steps: readonly Step[]): NonNullable<OpenFailure['asked']> {
  const parts = steps.flatMap((step) => step.parts)
  const names = (kind: PartKind): string[] => [
    ...new Set(parts.filter((part) => part.kind === kind).map(({ name }) => name.toLowerCase().replace(/.*\./, ''))),
  ]
  return { functions: names('function'), columns: names('column') }
}

/** Adds steps that succeeded, any of which may turn out to be the one that had to come first. */
export function withStepsDone(open: OpenFailure, family: Family, steps: readonly Step[]): OpenFailure {
  const done = steps
    .filter(({ readOnly, changes }) => !readOnly && changes.length > 0)
    .map((step) => {
      // Only a command or a statement can be offered to run again. An edit just makes the others doubtful.
      const repeatable = (family === 'shell' || family === 'sql') && !step.edits
      const compared = wordsToCompare(step, family)
      const words = family === 'sql' ? sqlStructure(compared.join(' ')).split(' ') : compared
      return { words: repeatable ? comparable(words) : [], installs: step.changes.includes(CHANGES.packages) }
    })
  return { ...open, done: [...open.done, ...done].slice(0, FIX_WITHIN_CALLS) }
}

/** A shell fix is made of the words that differ, so their values are left out before they are compared. */
export function wordsToCompare({ words }: Step, family: Family): string[] {
  // A quote inside a string would end it early, when the words are joined and their literals are taken out.
  if (family === 'sql') return words.map((word) => (word.startsWith("'") ? `'${word.replace(/['\\]/g, '')}'` : word))
  return family === 'shell' ? withoutValues(words) : words
}

/** Few and short enough to store and to compare. A string that is cut keeps its closing quote. */
export function comparable(words: readonly string[]): string[] {
  return words
    .slice(0, MAX_WORDS)
    .map((word) => (word.length > MAX_WORD_CHARS ? word.slice(0, MAX_WORD_CHARS - 1) + word.slice(-1) : word))
}
