// How a command that worked differs from one that failed, where it is not one part in place of another.

import type { ParsedCall } from '../../../calls/part.js'
import { type ConstructName, isConstruct } from '../../../calls/shell/constructs.js'
import { OMITTED } from '../../../calls/structure.js'
import { CAUSES } from '../classify/causes.js'
import type { FoundFix } from './fix.js'
import type { OpenFailure } from './open-failure.js'
import { type Diff, SAME_CALL } from './similarity.js'
import { comparable, wordsToCompare } from './words.js'

/** More than this is another call, not an amendment. */
const MAX_AMENDED_WORDS = 6
const SETS_UP = /^(?:source|\.|export|unset|conda|nvm)$/
/** These are added to see why a command fails, and do not make it work. */
const DIAGNOSTIC = /^(?:-v+|--(?:verbose|debug|trace|loglevel)\b.*|(?:DEBUG|VERBOSE)=.*)$/
const OPTION = /^-|^sudo$|^\w+=/

/** For a failure of the whole command. A change counts only if it bears on the error, since a retry may simply be lucky. */
export function shellAmendment(open: OpenFailure, { hunks, added, removed, overlap }: Diff): FoundFix | undefined {
  if (overlap < SAME_CALL || hunks.length > 1 || added.length + removed.length > MAX_AMENDED_WORDS) return undefined
  const verdict = CAUSES[open.cause].class
  const isOption = (word: string): boolean => OPTION.test(word)
  if (removed.length === 0)
    return added.some((word) => isOption(word) && !DIAGNOSTIC.test(word))
      ? { kind: 'add', use: added.join(' ') }
      : undefined
  const isNamed = removed.some((word) => open.named.includes(word))
  if (verdict !== 'usage' && !(isNamed && removed.some(isOption))) return undefined
  // Another operand or task is another request.
  const loose = !removed.some(isOption) && !isNamed
  return added.length === 0
    ? { kind: 'drop', drop: removed.join(' '), loose }
    : { kind: 'replace', use: added.join(' '), loose }
}

/** The arguments that a command gained. Their values were that call's own. */
export function addedArguments({ words }: OpenFailure, { added, kept }: Diff): FoundFix | undefined {
  if (kept.length < words.length - 1 || kept[0] !== words[0] || added.length > MAX_AMENDED_WORDS) return undefined
  if (added.length <= words.length - kept.length || added.some((word) => /^--?h(?:elp)?$/.test(word))) return undefined
  const flags = added.filter((word) => word.startsWith('-')).map((word) => word.replace(/=.*/s, ''))
  return flags.length > 0 ? { kind: 'add', use: flags.join(' ') } : { kind: 'add', argument: OMITTED }
}

/** How the same script was written when it worked, without a construct that the shell refuses. */
export function withoutConstruct({ part }: OpenFailure, { steps }: ParsedCall, diff: Diff): FoundFix | undefined {
  const was = (...names: ConstructName[]): boolean => names.some((name) => isConstruct(part, name))
  const has = (name: ConstructName): boolean => steps.some(({ parts }) => parts.some((each) => isConstruct(each, name)))
  if (was('gnuSed')) return has('bsdSed') ? { kind: 'replace', use: "sed -i ''" } : undefined
  if (was('bsdSed')) return has('gnuSed') ? { kind: 'replace', use: 'sed -i' } : undefined
  if (diff.overlap < SAME_CALL) return undefined
  // Quotes and operators are not among a command's words.
  if (was('glob', 'flagStar', 'findGlob', 'equals'))
    return diff.removed.some((word) => /[*?[]|^=/.test(word)) ? undefined : { kind: 'quote' }
  if (was('chain')) return steps.length > 1 && diff.removed.length === 0 ? { kind: 'replace', use: ';' } : undefined
  if (was('nullDevice')) return diff.hunks.length === 0 ? { kind: 'drop', drop: '/dev/null' } : undefined
  const variable = diff.added.find((word) => /^\w+=/.test(word))?.split('=')[0]
  return was('status') && variable ? { kind: 'replace', use: variable } : undefined
}

/** The same words worked from another folder or in another environment, which a step before them set up. */
export function preamble(open: OpenFailure, { steps }: ParsedCall): FoundFix | undefined {
  const all = steps.map((step) => comparable(wordsToCompare(step, 'shell')))
  const failed = open.words.join(' ')
  const start = all.findIndex((words, at) => [words, all.slice(at).flat()].some((each) => each.join(' ') === failed))
  const isMoved = steps[start]?.folder !== open.folder
  const setUp = all
    .slice(0, Math.max(0, start))
    .findLast(([program = '']) => SETS_UP.test(program) || (program === 'cd' && isMoved))
  return setUp && { kind: 'add', use: setUp.join(' ') }
}
