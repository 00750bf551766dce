import { BOUND_FIELDS } from '../../calls/file.js'
import { identityOf, type ParsedCall, type Step } from '../../calls/part.js'
import { CAUSES } from '../causes.js'
import { type Diff, diffWords } from './diff.js'
import { LOOSE, type SeenFix, SURE } from './fix.js'
import { comparable, type OpenFailure } from './open-failure.js'
import { type Found, findReplacement, SAME_CALL } from './replacement.js'
import { removedSafeguard } from './safeguards.js'
import { sqlAmendment } from './sql-amendment.js'

/** How a success bears on an open failure: it shows a fix, it just ends the failure, or it is about something else. */
export type Resolution = SeenFix | 'passed' | undefined

/** These stand for a whole call or a way of making it, so they are amended rather than replaced. */
const AMENDABLE = new Set(['call', 'whole', 'scan', 'shape', 'write', 'value', 'command'])
/** More than this is another call, not an amendment. */
const MAX_AMENDED_WORDS = 6

/** Relates a call that worked to a failure before it. Error text is never consulted. */
export function resolve(open: OpenFailure, parsed: ParsedCall, proven: readonly Step[]): Resolution {
  if (parsed.family !== open.family) return undefined
  const { key, kind } = open.part
  const again =
    key === parsed.exact.key || (kind !== 'tool' && proven.some(({ parts }) => parts.some((part) => part.key === key)))
  if (again) return priorStep(open, parsed) ?? 'passed'
  const whole: Step[] =
    kind === 'call' && proven[0] ? [{ ...proven[0], words: parsed.steps.flatMap(({ words }) => words) }] : []
  for (const step of kind === 'call' ? whole : proven) {
    // A misspelt subcommand does not show that it was only meant to look.
    const strays = step.looks && !open.looks
    if (strays && kind !== 'subcommand') continue
    const diff = diffWords(open.words, comparable(step.words))
    const found = relate(open, parsed, step, diff)
    if (found && (!strays || found.support === SURE))
      return {
        ...found,
        example: parsed.text,
        risk: removedSafeguard(open.words, step.words) ?? loosening(found, step),
      }
  }
  return undefined
}

/** Any word may be the one that narrows a delete, or makes a release a rehearsal. */
function loosening({ drop }: Found, { drastic }: Step): string | undefined {
  return drastic && drop ? `drops ${drop}` : undefined
}

function relate(open: OpenFailure, parsed: ParsedCall, step: Step, diff: Diff): Found | undefined {
  if (diff.hunks.length === 0) return preamble(parsed, step)
  if (open.cause === 'field-required') return addedArgument(diff)
  if (!AMENDABLE.has(open.part.kind) && open.cause !== 'untranslatable') return findReplacement(open, step, diff)
  return open.family === 'sql' ? sqlAmendment(open, step, diff) : amendment(open, diff)
}

/** The one step between a failure and the same call passing. */
function priorStep(open: OpenFailure, parsed: ParsedCall): SeenFix | undefined {
  const found = { kind: 'before', example: parsed.text, support: SURE } as const
  if (open.cause === 'unread') return { ...found, argument: `a read of ${identityOf(open.part)}` }
  const mayNeedStep =
    ['precondition', 'unknown', 'missing'].includes(CAUSES[open.cause].class) || open.cause === 'not-executable'
  const installs = open.done.filter((step) => step.installs)
  const candidates = new Map((installs.length > 0 ? installs : open.done).map(({ words }) => [words.join(' '), words]))
  const [[use, words] = ['', []]] = candidates
  if (!mayNeedStep || candidates.size !== 1 || use === '' || use === open.words.join(' ')) return undefined
  return { ...found, use, support: open.cause === 'unknown' ? LOOSE : SURE, risk: removedSafeguard([], words) }
}

/** The same words worked from another folder or in another environment, which the step before set up. */
function preamble({ steps }: ParsedCall, step: Step): Found | undefined {
  const before = steps[steps.indexOf(step) - 1]?.words
  const prepares = /^(?:cd|source|\.|export|conda|nvm)$/.test(before?.[0] ?? '')
  return before && prepares ? { kind: 'add', use: before.join(' '), support: SURE } : undefined
}

function addedArgument({ hunks, overlap }: Diff): Found | undefined {
  const [added, ...more] = hunks.flatMap((hunk) => hunk.added)
  return added && more.length === 0 && overlap >= SAME_CALL
    ? { kind: 'add', argument: added.split('=')[0], support: SURE }
    : undefined
}

function amendment(open: OpenFailure, { hunks, kept, overlap }: Diff): Found | undefined {
  const [{ added, removed } = { added: [], removed: [] }, ...others] = hunks
  if (open.family !== 'shell') {
    const argument = hunks
      .flatMap((hunk) => hunk.added.map((word) => word.split('=')[0] ?? ''))
      .find((field) => BOUND_FIELDS.includes(field))
    const bounds =
      argument && kept.length === open.words.length && (open.cause === 'timeout' || open.cause === 'too-large')
    return bounds ? { kind: 'bound', argument, support: SURE } : undefined
  }
  if (overlap < SAME_CALL || others.length > 0 || added.length + removed.length > MAX_AMENDED_WORDS) return undefined
  const isOption = (word: string): boolean => /^-|^sudo$|^\w+=/.test(word)
  if (removed.length === 0)
    return added.some(isOption) ? { kind: 'add', use: added.join(' '), support: SURE } : undefined
  if (added.length === 0)
    return { kind: 'drop', drop: removed.join(' '), support: removed.some(isOption) ? SURE : LOOSE }
  return { kind: 'replace', use: added.join(' '), support: CAUSES[open.cause].class === 'usage' ? SURE : LOOSE }
}
