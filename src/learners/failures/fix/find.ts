// Finds fixes by comparing each call that works with its session's open failures. Pure. Error text is never consulted,
// so an error cannot plant a fix.

import { BOUND_FIELDS } from '../../../calls/file.js'
import { type Family, identityOf, type ParsedCall, type Step } from '../../../calls/part.js'
import { isFieldName, sqlStructure } from '../../../calls/structure.js'
import type { AnalysedCall } from '../analyse.js'
import { CAUSES } from '../classify/causes.js'
import { FULL_SUPPORT, HALF_SUPPORT, type SeenFix } from './fix.js'
import {
  askedFor,
  comparable,
  FIX_WITHIN_CALLS,
  type OpenFailure,
  openFailure,
  withStepsDone,
  wordsToCompare,
} from './open-failure.js'
import { type FoundFix, findReplacement, SAME_CALL } from './replacement.js'
import { addedOverride, removedSafeguard } from './safeguards.js'
import { type Diff, diffWords, isAggregate, isSameFunction } from './similarity.js'
import { exampleOf } from './values.js'

/** What a call shows about a rule's fixes: one that worked, or steps after which the failure came back. */
export type FixEvidence = { rule: string } & (
  | { fix: SeenFix; event: number; lostCalls: number }
  | { failedSteps: string[] }
)

type ScoredFix = Omit<SeenFix, 'example'>

/** These stand for a whole call or a way of making it, so they are amended rather than replaced. */
const AMENDABLE = new Set(['call', 'whole', 'scan', 'shape', 'write', 'value', 'command'])
/** More than this is another call, not an amendment. */
const MAX_AMENDED_WORDS = 6
const SQL_BOUND = /^(?:limit|top|fetch)$/i
const UPSERT = /\b(?:ON CONFLICT|ON DUPLICATE KEY|OR IGNORE|OR REPLACE|INSERT IGNORE)\b/i
const LITERAL = /^(?:'|-?\d)/
const WRITE = /^(?:insert|update|delete)$/i
/** More than this is another query, not a guard. */
const MAX_GUARD_WORDS = 24

/** A call may fix an open failure, show that a fix did not help, or open a failure of its own. */
export function followOpenFailures(
  before: readonly OpenFailure[],
  call: AnalysedCall,
): { open: OpenFailure[]; evidence: FixEvidence[] } {
  const { event, parsed, target } = call
  const { class: verdict, proven } = call.classification
  const open: OpenFailure[] = []
  const evidence: FixEvidence[] = []
  for (const failure of before) {
    const { rule, part, since, done } = failure
    if (rule === target?.id) {
      if (done.length > 0) evidence.push({ rule, failedSteps: done.map(({ words }) => words.join(' ')) })
      continue
    }
    // What happened before a failure is no answer to it.
    if (call.at < failure.at) {
      open.push(failure)
      continue
    }
    const current = withStepsDone(failure, parsed.family, stepsBefore(part.key, call))
    const ran = verdict === 'ok' || (verdict === 'work' && part.kind !== 'call')
    const found = ran ? findFix(current, parsed, proven) : undefined
    if (!found) {
      if (since + 1 < FIX_WITHIN_CALLS) open.push({ ...current, since: since + 1 })
    } else if (found !== 'ended') {
      const fix = { ...found, example: exampleOf(event.call, parsed, found.use) }
      evidence.push({ rule, fix, event: event.seq, lostCalls: since })
    }
  }
  if (target) open.push(openFailure(call, target.id, target.failure.cause, target.subject))
  return { open: open.slice(Math.max(0, open.length - call.config.maxOpenFailures)), evidence }
}

/** The steps of a call that worked before it reached a part. They may be what was missing, as in `npm ci && npm test`. */
function stepsBefore(key: string, { parsed, classification: { proven } }: AnalysedCall): Step[] {
  if (key === parsed.exact.key) return []
  const reached = proven.findIndex(({ parts }) => parts.some((part) => part.key === key))
  return reached < 0 ? proven : proven.slice(0, reached)
}

/** Gives `ended` if the failed part worked for no reason that can be told, and nothing if the call is unrelated. */
function findFix(open: OpenFailure, parsed: ParsedCall, proven: readonly Step[]): ScoredFix | 'ended' | undefined {
  if (parsed.family !== open.family) return undefined
  const { key, kind } = open.part
  const again =
    key === parsed.exact.key || (kind !== 'tool' && proven.some(({ parts }) => parts.some((part) => part.key === key)))
  if (again) return priorStep(open) ?? 'ended'
  for (const step of kind === 'call' ? proven.slice(0, 1).map((first) => wholeCall(first, parsed)) : proven) {
    // A read is no fix for a failed write. But whether a misspelt subcommand would have written is not known.
    const isOnlyRead = step.readOnly && !open.looks
    if (isOnlyRead && kind !== 'subcommand') continue
    const shareable = kind === 'call' ? step : withoutStepValues(step, parsed.family)
    const diff = diffWords(open.words, comparable(shareable.words))
    const found = diff.hunks.length === 0 ? preamble(parsed, step) : relate(open, shareable, diff)
    if (!found || (isOnlyRead && found.loose)) continue
    const { loose, ...change } = found
    const scored = { ...change, support: loose ? HALF_SUPPORT : FULL_SUPPORT }
    const fix = open.family === 'sql' ? withoutLiterals(scored) : scored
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

function withoutLiterals(found: ScoredFix): ScoredFix {
  return { ...found, use: found.use && sqlStructure(found.use), drop: found.drop && sqlStructure(found.drop) }
}

function riskOf(open: OpenFailure, { drop }: FoundFix, step: Step, { added }: Diff): string | undefined {
  const override = (open.family === 'json' || open.family === 'file') && addedOverride(added, step.readOnly)
  const safeguard = override || removedSafeguard(open.words, step.words)
  if (safeguard || !step.destructive) return safeguard
  // Any word may be the one that narrows a delete, or makes a release a rehearsal.
  if (drop) return `drops ${drop}`
  const conditions = (words: string[]): number => words.filter((word) => /^and$/i.test(word)).length
  return open.family === 'sql' && conditions(step.words) < conditions(open.words) ? 'drops a condition' : undefined
}

function relate(open: OpenFailure, step: Step, diff: Diff): FoundFix | undefined {
  if (open.cause === 'field-required') return addedArgument(diff)
  if (!AMENDABLE.has(open.part.kind) && open.cause !== 'untranslatable') return findReplacement(open, step, diff)
  if (open.family === 'sql') return sqlAmendment(open, step, diff)
  return open.family === 'shell' ? shellAmendment(open, diff) : addedBound(open, diff)
}

/** The one step between a failure and the same call passing. */
function priorStep(open: OpenFailure): ScoredFix | undefined {
  const found = { kind: 'before', support: open.cause === 'unknown' ? HALF_SUPPORT : FULL_SUPPORT } as const
  if (open.cause === 'unread') return { ...found, argument: `a read of ${identityOf(open.part)}` }
  const mayNeedStep =
    ['precondition', 'unknown', 'missing'].includes(CAUSES[open.cause].class) || open.cause === 'not-executable'
  const installs = open.done.filter((step) => step.installs)
  const candidates = new Map((installs.length > 0 ? installs : open.done).map(({ words }) => [words.join(' '), words]))
  const [[use, words] = ['', []]] = candidates
  if (!mayNeedStep || candidates.size !== 1 || use === '' || use === open.words.join(' ')) return undefined
  return { ...found, use, risk: removedSafeguard([], words) }
}

/** The same words worked from another folder or in another environment, which the step before set up. */
function preamble({ steps, family }: ParsedCall, step: Step): FoundFix | undefined {
  const previous = steps[steps.indexOf(step) - 1]
  const before = previous && wordsToCompare(previous, family)
  const prepares = /^(?:cd|source|\.|export|conda|nvm)$/.test(before?.[0] ?? '')
  return before && prepares ? { kind: 'add', use: before.join(' ') } : undefined
}

function addedArgument({ added, overlap }: Diff): FoundFix | undefined {
  const argument = added[0]?.split('=')[0]
  const isField = argument?.split(/(?:\[\])*\.|\[\]/).every((key) => key === '' || isFieldName(key))
  return isField && added.length === 1 && overlap >= SAME_CALL ? { kind: 'add', argument } : undefined
}

/** The argument that made a tool read less. */
function addedBound({ cause, words }: OpenFailure, { added, kept }: Diff): FoundFix | undefined {
  const argument = added.map((word) => word.split('=')[0] ?? '').find((field) => BOUND_FIELDS.includes(field))
  const isLimit = cause === 'timeout' || cause === 'too-large'
  return argument && isLimit && kept.length === words.length ? { kind: 'bound', argument } : undefined
}

function shellAmendment(open: OpenFailure, { hunks, added, removed, overlap }: Diff): FoundFix | undefined {
  if (overlap < SAME_CALL || hunks.length > 1 || added.length + removed.length > MAX_AMENDED_WORDS) return undefined
  const isOption = (word: string): boolean => /^-|^sudo$|^\w+=/.test(word)
  if (removed.length === 0) return added.some(isOption) ? { kind: 'add', use: added.join(' ') } : undefined
  if (added.length === 0) return { kind: 'drop', drop: removed.join(' '), loose: !removed.some(isOption) }
  return { kind: 'replace', use: added.join(' '), loose: CAUSES[open.cause].class !== 'usage' }
}

/** How a statement that worked avoids the limit or the refusal that another one met. */
function sqlAmendment(open: OpenFailure, step: Step, diff: Diff): FoundFix | undefined {
  // Leaving out a table answers less than was asked.
  const keepsTables = open.keys.every((key) => !key.startsWith('table ') || step.parts.some((part) => part.key === key))
  if (!keepsTables) return undefined
  const [failedVerb = '', verb = ''] = [open.words[0]?.toUpperCase(), step.words[0]?.toUpperCase()]
  if (verb !== failedVerb) {
    // A reversing entry in place of a delete, or an update in place of a duplicate.
    const getsRound =
      open.cause === 'trigger' || open.cause === 'denied' || (open.cause === 'duplicate' && verb === 'UPDATE')
    return getsRound && WRITE.test(failedVerb) && WRITE.test(verb) ? { kind: 'rewrite', use: verb } : undefined
  }
  if (open.cause === 'timeout' || open.cause === 'too-large') {
    const bound = diff.added.find((word) => SQL_BOUND.test(word))
    return bound && diff.overlap >= SAME_CALL ? { kind: 'bound', use: bound.toUpperCase() } : undefined
  }
  const upsert = open.cause === 'duplicate' && UPSERT.exec(step.words.join(' '))?.[0].toUpperCase()
  if (upsert) return { kind: 'rewrite', use: upsert }
  if (open.cause === 'duplicate' || diff.overlap < SAME_CALL || !asksTheSame(open, step)) return undefined
  return rewording(open, diff)
}

/** `count(ref)` runs where `sum(ref)` failed, and so does `sum(total)`, but neither is the answer that was wanted. */
function asksTheSame({ asked, cause }: OpenFailure, step: Step): boolean {
  const { functions, columns } = askedFor([step])
  // SQL that cannot be parsed or translated has to be put in other words, so there only its aggregates must stay.
  const isReworded = cause === 'syntax' || cause === 'untranslatable'
  const keepsFunction = (name: string): boolean =>
    (isReworded && !isAggregate(name)) || functions.some((other) => isSameFunction(name, other))
  const keepsColumn = (name: string): boolean => isReworded || columns.includes(name)
  return !asked || (asked.functions.every(keepsFunction) && asked.columns.every(keepsColumn))
}

function rewording(open: OpenFailure, { hunks, added }: Diff): FoundFix | undefined {
  // Other values make another request, and dropping a clause makes a smaller one. Neither is a way round the first.
  if (added.every((word) => LITERAL.test(word))) return undefined
  const guard = hunks.find((hunk) => hunk.removed.length === 0 && /^(?:and|where)$/i.test(hunk.added[0] ?? ''))?.added
  if (CAUSES[open.cause].class === 'constraint' || open.cause === 'trigger') {
    return guard && guard.length <= MAX_GUARD_WORDS
      ? { kind: 'rewrite', use: guard.join(' '), key: 'guard' }
      : undefined
  }
  return { kind: 'rewrite', key: 'rewording' }
}
