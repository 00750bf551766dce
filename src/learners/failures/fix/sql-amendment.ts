// How a statement that worked differs from one that failed as a whole.

import type { Step } from '../../../calls/part.js'
import { CAUSES } from '../classify/causes.js'
import type { FoundFix } from './fix.js'
import { askedFor, type OpenFailure } from './open-failure.js'
import { type Diff, isAggregate, isSameFunction, SAME_CALL } from './similarity.js'

const SQL_BOUND = /^(?:limit|top|fetch)$/i
const UPSERT = /\b(?:ON CONFLICT|ON DUPLICATE KEY|OR IGNORE|OR REPLACE|INSERT IGNORE)\b/i
const LITERAL = /^(?:'|-?\d)/
const WRITE = /^(?:insert|update|delete)$/i
/** More than this is another query, not a guard. */
const MAX_GUARD_WORDS = 24

/** How a statement that worked avoids the limit or the refusal that another one met. */
export function sqlAmendment(open: OpenFailure, step: Step, diff: Diff): FoundFix | undefined {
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
  if (open.cause === 'column-required') return addedColumn(open, step)
  const upsert = open.cause === 'duplicate' && UPSERT.exec(step.words.join(' '))?.[0].toUpperCase()
  if (upsert) return { kind: 'rewrite', use: upsert }
  if (open.cause === 'duplicate' || diff.overlap < SAME_CALL || !asksTheSame(open, step)) return undefined
  return rewording(open, diff)
}

/** The column that an insert gained, of those that the error asked for. */
function addedColumn({ unless = [] }: OpenFailure, { parts }: Step): FoundFix | undefined {
  const column = parts.find(({ key }) => unless.includes(key))
  return column && { kind: 'add', use: column.quoted ?? column.name }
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
