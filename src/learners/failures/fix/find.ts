import { BOUND_FIELDS } from '../../../calls/file.js'
import { type Family, identityOf, type ParsedCall, type Step } from '../../../calls/part.js'
import { isFieldName, sqlStructure } from '../../../calls/structure.js'
import { CAUSES } from '../causes.js'
import { type Diff, diffWords } from './diff.js'
import { LOOSE, SURE } from './fix.js'
import { comparable, type OpenFailure, wordsToCompare } from './open-failure.js'
import { type Found, findReplacement, SAME_CALL } from './replacement.js'
import { addedOverride, removedSafeguard } from './safeguards.js'
import { sqlAmendment } from './sql-amendment.js'

/** How a success bears on an open failure: it shows a fix, it just ends the failure, or it is about something else. */
export type Resolution = Found | 'passed' | undefined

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
  if (again) return priorStep(open) ?? 'passed'
  for (const step of kind === 'call' ? proven.slice(0, 1).map((first) => wholeCall(first, parsed)) : proven) {
    // A misspelt subcommand does not show that it was only meant to look.
    const strays = step.readOnly && !open.looks
    if (strays && kind !== 'subcommand') continue
    const shareable = kind === 'call' ? step : withoutStepValues(step, parsed.family)
    const diff = diffWords(open.words, comparable(shareable.words))
    const found = diff.hunks.length === 0 ? preamble(parsed, step) : relate(open, shareable, diff)
    if (!found || (strays && found.support !== SURE)) continue
    const fix = open.family === 'sql' ? withoutLiterals(found) : found
    return { ...fix, wrote: step.destructive || step.writes, risk: riskOf(open, fix, shareable, diff) }
  }
  return undefined
}

/** A failure of the whole call is compared with the whole of the call that worked. */
function wholeCall(first: Step, { steps, family }: ParsedCall): Step {
  return { ...first, words: steps.flatMap((step) => wordsToCompare(step, family)) }
}

/** A value that is left out of the words must not come back as the name of a part. */
function withoutStepValues(step: Step, family: Family): Step {
  const words = wordsToCompare(step, family)
  const omitted = step.words.filter((word, index) => word !== words[index])
  const isOmitted = (name: string): boolean => omitted.some((word) => word === name || word.endsWith(`=${name}`))
  return { ...step, words, parts: step.parts.filter(({ name }) => !isOmitted(name)) }
}

function withoutLiterals(found: Found): Found {
  return { ...found, use: found.use && sqlStructure(found.use), drop: found.drop && sqlStructure(found.drop) }
}

function riskOf(open: OpenFailure, { drop }: Found, step: Step, { hunks }: Diff): string | undefined {
  const override =
    (open.family === 'json' || open.family === 'file') &&
    addedOverride(
      hunks.flatMap(({ added }) => added),
      step.readOnly,
    )
  const safeguard = override || removedSafeguard(open.words, step.words)
  if (safeguard || !step.destructive) return safeguard
  // Any word may be the one that narrows a delete, or makes a release a rehearsal.
  if (drop) return `drops ${drop}`
  const conditions = (words: string[]): number => words.filter((word) => /^and$/i.test(word)).length
  return open.family === 'sql' && conditions(step.words) < conditions(open.words) ? 'drops a condition' : undefined
}

function relate(open: OpenFailure, step: Step, diff: Diff): Found | undefined {
  if (open.cause === 'field-required') return addedArgument(diff)
  if (!AMENDABLE.has(open.part.kind) && open.cause !== 'untranslatable') return findReplacement(open, step, diff)
  return open.family === 'sql' ? sqlAmendment(open, step, diff) : amendment(open, diff)
}

/** The one step between a failure and the same call passing. */
function priorStep(open: OpenFailure): Found | undefined {
  const found = { kind: 'before', support: SURE } as const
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
function preamble({ steps, family }: ParsedCall, step: Step): Found | undefined {
  const previous = steps[steps.indexOf(step) - 1]
  const before = previous && wordsToCompare(previous, family)
  const prepares = /^(?:cd|source|\.|export|conda|nvm)$/.test(before?.[0] ?? '')
  return before && prepares ? { kind: 'add', use: before.join(' '), support: SURE } : undefined
}

function addedArgument({ hunks, overlap }: Diff): Found | undefined {
  const [added, ...more] = hunks.flatMap((hunk) => hunk.added)
  const argument = added?.split('=')[0]
  return argument?.split(/(?:\[\])*\.|\[\]/).every((key) => key === '' || isFieldName(key)) &&
    more.length === 0 &&
    overlap >= SAME_CALL
    ? { kind: 'add', argument, support: SURE }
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
