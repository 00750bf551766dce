// Finds fixes by comparing each call that works with its session's open failures. Pure. A fix is made only of the words of
// calls, so an error cannot plant one.

import type { Family, ParsedCall, Step } from '../../../calls/part.js'
import { sqlStructure } from '../../../calls/structure.js'
import type { AnalysedCall } from '../analyse.js'
import { CAUSES } from '../classify/causes.js'
import { A_READ, type FoundFix, type SeenFix, seenFix } from './fix.js'
import { FIX_WITHIN_CALLS, type OpenFailure, openFailure } from './open-failure.js'
import { findReplacement } from './replacement.js'
import { addedOverride, removedSafeguard } from './safeguards.js'
import { addedArguments, preamble, shellAmendment, withoutConstruct } from './shell-amendment.js'
import { type Diff, diffWords } from './similarity.js'
import { sqlAmendment } from './sql-amendment.js'
import { fixFromSteps, stepsDone, textsOf } from './steps.js'
import { addedArgument, addedBound, otherTool } from './tool-amendment.js'
import { exampleOf } from './values.js'
import { comparable, wordsToCompare } from './words.js'

/** What a call shows about a rule's fixes: one that worked, or steps after which the failure came back. */
export type FixEvidence = { rule: string } & (
  | { fix: SeenFix; event: number; lostCalls: number }
  | { failedSteps: string[] }
)

/** These stand for a whole call or a way of making it, so they are amended rather than replaced. */
const AMENDABLE = new Set(['call', 'whole', 'scan', 'shape', 'write', 'insert', 'value', 'command', 'order'])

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
      if (done.length > 0) evidence.push({ rule, failedSteps: textsOf(done) })
      continue
    }
    // What happened before a failure is no answer to it.
    if (call.at < failure.at) {
      open.push(failure)
      continue
    }
    const steps = stepsDone(failure, parsed, stepsBefore(part.key, call))
    const current = { ...failure, done: [...done, ...steps].slice(0, FIX_WITHIN_CALLS) }
    const ran = verdict === 'ok' || (verdict === 'work' && part.kind !== 'call')
    const found = ran ? findFix(current, parsed, proven) : undefined
    if (!found) {
      if (since + 1 < FIX_WITHIN_CALLS) open.push({ ...current, since: since + 1 })
    } else if (found !== 'ended') {
      const fix = seenFix(found, exampleOf(event.call, parsed, found.use))
      evidence.push({ rule, fix, event: event.seq, lostCalls: since })
    }
  }
  if (target) open.push({ ...openFailure(call, target), missing: call.signature?.subject })
  return { open: open.slice(Math.max(0, open.length - call.config.maxOpenFailures)), evidence }
}

/** The steps of a call that worked before it reached a part. They may be what was missing, as in `npm ci && npm test`. */
function stepsBefore(key: string, { parsed, classification: { proven } }: AnalysedCall): Step[] {
  if (key === parsed.exact.key) return []
  const reached = proven.findIndex(({ parts }) => parts.some((part) => part.key === key))
  return reached < 0 ? proven : proven.slice(0, reached)
}

/** Gives `ended` if the failed part worked for no reason that can be told, and nothing if the call is unrelated. */
function findFix(open: OpenFailure, parsed: ParsedCall, proven: readonly Step[]): FoundFix | 'ended' | undefined {
  if (hasWorkedAgain(open, parsed, proven)) return neededFirst(open) ?? 'ended'
  if (open.cause === 'no-tool' || (open.cause === 'is-folder' && open.family === 'file'))
    return proven.map((step) => otherTool(open, parsed, step)).find(Boolean)
  if (parsed.family !== open.family) return undefined
  const { kind } = open.part
  const isWhole = kind === 'call' || (kind === 'construct' && open.family === 'shell')
  for (const step of isWhole ? proven.slice(0, 1).map((first) => wholeCall(first, parsed)) : proven) {
    // A read is no fix for a failed write. But whether a misspelt subcommand would have written is not known.
    const isOnlyRead = step.readOnly && !open.looks
    if (isOnlyRead && kind !== 'subcommand') continue
    const shareable = isWhole ? step : withoutStepValues(step, parsed.family)
    const diff = diffWords(open.words, comparable(shareable.words))
    const found = relate(open, parsed, shareable, diff)
    if (!found || (isOnlyRead && found.loose)) continue
    const fix = open.family === 'sql' ? withoutLiterals(found) : found
    return { ...fix, wrote: step.destructive || step.writes, risk: riskOf(open, fix, shareable, diff) }
  }
  return undefined
}

function hasWorkedAgain(open: OpenFailure, parsed: ParsedCall, proven: readonly Step[]): boolean {
  const { key, kind } = open.part
  if (key === parsed.exact.key || open.subject === parsed.exact.key) return true
  // A call that has been put in order no longer has that part.
  if (kind === 'order') return proven.some(({ parts }) => parts.some((part) => part.key === open.subject))
  // A rule about a tool is about all its calls, and one with the field that was absent is its fix.
  return kind !== 'tool' && !open.unless && proven.some(({ parts }) => parts.some((part) => part.key === key))
}

/** What was done between a failure and the same call passing. */
function neededFirst(open: OpenFailure): FoundFix | undefined {
  if (open.cause === 'unread') return { kind: 'before', argument: A_READ }
  const mayNeedStep =
    ['precondition', 'unknown', 'missing'].includes(CAUSES[open.cause].class) || open.cause === 'not-executable'
  const own = open.family === 'json' ? open.words[0] : open.words.join(' ')
  const others = open.done.filter(({ text }) => text !== own)
  return mayNeedStep ? fixFromSteps(others, open.cause, open.missing) : undefined
}

function relate(open: OpenFailure, parsed: ParsedCall, step: Step, diff: Diff): FoundFix | undefined {
  const { cause, family, part } = open
  if (family === 'shell' && part.kind === 'construct') return withoutConstruct(open, parsed, diff)
  if (family === 'shell' && part.kind === 'arguments') return addedArguments(open, diff)
  if (family === 'shell' && (diff.hunks.length === 0 || part.kind === 'call')) {
    const prepared = preamble(open, parsed)
    if (prepared || diff.hunks.length === 0) return prepared
  }
  if (diff.hunks.length === 0) return undefined
  if (cause === 'field-required') return addedArgument(diff)
  if (!AMENDABLE.has(part.kind) && cause !== 'untranslatable') return findReplacement(open, step, diff)
  if (family === 'sql') return sqlAmendment(open, step, diff)
  return family === 'shell' ? shellAmendment(open, diff) : addedBound(open, diff)
}

/** A failure of the whole call is compared with the whole of the call that worked. */
function wholeCall(first: Step, { steps, family }: ParsedCall): Step {
  const words = steps.flatMap((step) => wordsToCompare(step, family))
  const has = (trait: 'destructive' | 'writes'): boolean => steps.some((step) => step[trait])
  const readOnly = steps.every((step) => step.readOnly)
  return { ...first, words, readOnly, destructive: has('destructive'), writes: has('writes') }
}

/** A value that is left out of the words must not come back as the name of a part. */
function withoutStepValues(step: Step, family: Family): Step {
  const words = wordsToCompare(step, family)
  const omitted = step.words.filter((word, index) => word !== words[index])
  const isOmitted = (name: string): boolean => omitted.some((word) => word === name || word.endsWith(`=${name}`))
  return { ...step, words, parts: step.parts.filter(({ name }) => !isOmitted(name)) }
}

function withoutLiterals(found: FoundFix): FoundFix {
  // A name stands here without the words around it that show it to be one.
  if (found.kind === 'replace' || found.kind === 'add') return found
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
