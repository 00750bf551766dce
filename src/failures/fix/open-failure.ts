import { CHANGES, type Family, type ParsedCall, type Part, type Step } from '../../calls/part.js'
import type { Blame } from '../blame.js'
import type { CauseName } from '../causes.js'
import { MAX_DIFF_WORDS } from './diff.js'

/** A failure that its session has not got past yet. */
export interface OpenFailure {
  rule: string
  at: string
  cause: CauseName
  family: Family
  part: Pick<Part, 'kind' | 'key' | 'name' | 'owner'>
  /** The failed step: its words, the keys of its parts, and whether it only looked around. */
  words: string[]
  keys: string[]
  looks: boolean
  /** How many calls have followed it. */
  since: number
  /** What has been done since, other than looking around. */
  done: { words: string[]; installs: boolean }[]
}

/** A success later than this is about something else. */
export const FIX_WITHIN_CALLS = 12
const MAX_WORD_CHARS = 200

export function openFailure(
  rule: string,
  cause: CauseName,
  parsed: ParsedCall,
  { part, step }: Blame,
): Omit<OpenFailure, 'at'> {
  const { kind, key, name, owner } = part
  const steps = step ? [step] : parsed.steps
  return {
    rule,
    cause,
    family: parsed.family,
    part: { kind, key, name, owner },
    words: comparable(steps.flatMap(({ words }) => words)),
    keys: steps.flatMap(({ parts }) =>
      parts.filter((each) => [kind, 'command', 'table'].includes(each.kind)).map((each) => each.key),
    ),
    looks: steps.every(({ looks }) => looks),
    since: 0,
    done: [],
  }
}

/** Notes steps that succeeded, any of which may turn out to be the one that was missing. */
export function noteDone(open: OpenFailure, family: Family, steps: readonly Step[]): void {
  for (const { words, changes, looks, edits } of steps) {
    if (looks || changes.length === 0 || open.done.length >= FIX_WITHIN_CALLS) continue
    // Only a command or a statement can be offered to run again; an edit just makes the others doubtful.
    const repeatable = (family === 'shell' || family === 'sql') && !edits
    open.done.push({ words: repeatable ? comparable(words) : [], installs: changes.includes(CHANGES.packages) })
  }
}

export function comparable(words: readonly string[]): string[] {
  return words.slice(0, MAX_DIFF_WORDS).map((word) => word.slice(0, MAX_WORD_CHARS))
}
