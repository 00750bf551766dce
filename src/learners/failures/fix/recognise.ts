// Tells whether a call uses the fix that a hold offered. Pure. The fix is known by a hash, since a hold by a rule of a
// scope above keeps none of that scope's words.

import { identityOf, type ParsedCall, type Step } from '../../../calls/part.js'
import { digest } from '../../../events/digest.js'
import type { FixMark } from '../../../events/events.js'
import type { Fix } from './fix.js'
import { diffWords, SAME_CALL } from './similarity.js'
import { comparable, wordsToCompare } from './words.js'

/** An offered fix, with as much of the held call as it takes to recognise it. */
export interface OfferedFix extends FixMark {
  /** The words of each step. For most kinds of fix, only the first. */
  held: string[][]
  /** The held call only read. */
  looks: boolean
}

const MAX_STEPS = 8

export function markOf({ kind, use, drop, argument }: Fix): FixMark {
  if (kind === 'before' && use === undefined) return markWith('read', '')
  // Of several steps, the last shows that the agent has followed them.
  if (kind === 'before')
    return markWith(
      kind,
      use
        ?.split(/ && |, then /)
        .at(-1)
        ?.replace(/\)$/, '') ?? '',
    )
  const text = use ?? drop ?? argument ?? ''
  // An operator, or a value that is left out, is not among the words of a call.
  return markWith(kind, /[\p{L}\d]/u.test(text) ? text.replaceAll("''", '') : '')
}

function markWith(kind: string, text: string): FixMark {
  const words = split(text)
  return { kind, words: words.length, hash: digest(words) }
}

export function offeredFor({ steps, family }: ParsedCall, mark: FixMark): OfferedFix {
  const isCompared = mark.kind === 'drop' || mark.kind === 'rewrite' || mark.words === 0
  const edit = steps[0]?.parts.find(({ kind }) => kind === 'edit')
  const own = mark.kind === 'read' && edit ? markWith(mark.kind, identityOf(edit)) : mark
  const wordsOf = (step: Step): string[] =>
    comparable(wordsToCompare(step, family).slice(0, isCompared ? undefined : 1))
  return { ...own, held: steps.slice(0, MAX_STEPS).map(wordsOf), looks: steps.every(({ readOnly }) => readOnly) }
}

/** After such a fix, the held call is still to be made. */
export function comesFirst(fix: FixMark | undefined): boolean {
  return fix?.kind === 'before' || fix?.kind === 'read'
}

export function usesFix(fix: OfferedFix, { steps, family }: ParsedCall): boolean {
  const { kind, held, looks, words } = fix
  const hasWords = (step: Step): boolean => hasMarkedWords(step, fix)
  if (kind === 'before') return steps.some(hasWords)
  if (kind === 'read') return steps.some((step) => step.readOnly && hasWords(step))
  // `which python3` does not run `python3`.
  const acting = steps.filter(({ readOnly }) => looks || !readOnly)
  if ((kind === 'replace' && words > 0) || kind === 'similar' || kind === 'table') return acting.some(hasWords)
  if (kind === 'rewrite' && words > 0) return acting.some(hasWords)
  const compared = acting.map((step) => comparable(wordsToCompare(step, family)))
  if ((kind === 'add' && words > 0) || kind === 'bound')
    return steps.some(hasWords) && compared.some(([first]) => held.some((each) => each[0] === first))
  const isAlike = compared.some((step) => held.some((each) => diffWords(each, step).overlap >= SAME_CALL))
  return isAlike && !steps.some(hasWords)
}

/** As they are written, as the name of a field or an option, or as a path from the top of the checkout. */
function hasMarkedWords(step: Step, { words: length, hash }: FixMark): boolean {
  if (length === 0) return false
  const words = split(comparable(step.words).join(' '))
  const runs = words.map((_, start) => words.slice(start, start + length))
  const names = step.parts.filter(({ implied }) => !implied).flatMap((part) => [part.name, identityOf(part)])
  const fields = words.flatMap((word) => (/[=.]/.test(word) ? [word.replace(/=.*/, ''), word.replace(/.*\./, '')] : []))
  return [...runs, ...[...names, ...fields].map(split)].some((each) => each.length === length && digest(each) === hash)
}

function split(text: string): string[] {
  return text.toLowerCase().split(' ').filter(Boolean)
}
