import type { Family, ParsedCall, Part, PartKind, Step } from '../../../calls/part.js'
import type { Blame } from '../classify/blame.js'
import type { CauseName } from '../classify/causes.js'
import type { FailureDiagnosis } from '../classify/classify.js'
import { mentions } from '../classify/naming.js'
import type { DoneStep } from './steps.js'
import { comparable, wordsToCompare } from './words.js'

/** A failure that its session has not got past yet. */
export interface OpenFailure {
  rule: string
  at: string
  cause: CauseName
  family: Family
  part: Pick<Part, 'kind' | 'key' | 'name' | 'quoted' | 'owner'>
  /** For a call that came too early: the key of the part that it will have when it is made again. */
  subject?: string
  /** A hash of the table or module that its error named. */
  missing?: string
  /** The keys of the parts that it was refused for lacking. */
  unless?: string[]
  /** The failed step: its words, the keys of its parts, and whether it was read-only. */
  words: string[]
  keys: string[]
  looks: boolean
  folder?: string
  /** Those of its words that the error mentions. */
  named: string[]
  /** For SQL, the functions and columns that it asked for. */
  asked?: { functions: string[]; columns: string[] }
  /** How many calls have followed it. */
  since: number
  /** The steps that have changed something since. */
  done: DoneStep[]
}

/** A success later than this is about something else. */
export const FIX_WITHIN_CALLS = 12

export function openFailure(
  { at, parsed }: { at: string; parsed: ParsedCall },
  { id, failure, subject }: { id: string; failure: FailureDiagnosis; subject: Blame },
): OpenFailure {
  const { kind, key, name, quoted, owner } = subject.part
  // A shell refuses a construct for its whole script.
  const isWhole = kind === 'construct' && parsed.family === 'shell'
  const steps = subject.step && !isWhole ? [subject.step] : parsed.steps
  const words = comparable(steps.flatMap((each) => wordsToCompare(each, parsed.family)))
  return {
    rule: id,
    cause: failure.cause,
    family: parsed.family,
    part: { kind, key, name, quoted, owner },
    subject:
      kind === 'order' ? (subject.step?.parts.find((each) => each.kind === 'edit') ?? parsed.exact).key : undefined,
    unless: subject.unless,
    words,
    keys: steps.flatMap(({ parts }) =>
      parts.filter((each) => [kind, 'command', 'table'].includes(each.kind)).map((each) => each.key),
    ),
    looks: steps.every(({ readOnly }) => readOnly),
    folder: steps.at(-1)?.folder,
    named: words.filter((word) => mentions(failure.error, word.replace(/=.*/s, ''))),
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
