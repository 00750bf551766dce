import type { Range } from '../../learners/knowledge/language/phrase.js'
import { quoteFinder } from '../../learners/knowledge/model/find-quote.js'
import type { Knowledge } from '../../learners/knowledge/types.js'
import type { Label, LabelClass } from './labels.js'

/** What an extractor found in one turn, in the terms of a label. */
export interface Claim {
  class: LabelClass
  text: string
  /** A lesson's consequence, which is held to a closer fit than other words. */
  reason?: Range
  evidence: Range[]
}

/** One turn's claims against its labels. */
export interface Comparison {
  matched: Label[]
  missed: Label[]
  spurious: Claim[]
}

/** Two consequences agree when they share this much of their mean length, so quoting the whole turn earns nothing. */
const MIN_OVERLAP = 0.5

/** The claim that a candidate makes about the turn with this number and text; none if it rests on other turns. */
export function claimOf(item: Knowledge, turn: number, text: string): Claim | undefined {
  const find = quoteFinder(text)
  const own = item.evidence.filter((evidence) => evidence.turn === turn)
  const evidence = own.flatMap(({ start, end, quote }) =>
    start !== undefined && end !== undefined ? { start, end } : (find(quote) ?? []),
  )
  if (own.length === 0) return undefined
  const claim = { class: item.kind === 'fact' ? item.type : item.kind, text: item.text, evidence }
  if (item.kind !== 'lesson' || !item.consequence) return claim
  const reason = find(item.consequence)
  return reason && { ...claim, reason }
}

/** Whether a class is the one named, or a type of fact where `fact` is named. */
export function isOfClass(actual: LabelClass, named: LabelClass): boolean {
  return actual === named || (named === 'fact' && actual !== 'lesson' && actual !== 'procedure')
}

/** Pairs labels with claims one to one, as many as can be, whatever their order. */
export function compare(labels: readonly Label[], claims: readonly Claim[]): Comparison {
  const pairs = new Map<Claim, Label>()
  const seat = (label: Label, tried: Set<Claim>): boolean =>
    claims.some((claim) => {
      if (tried.has(claim) || !fits(claim, label)) return false
      const rival = pairs.get(claim)
      tried.add(claim)
      if (rival && !seat(rival, tried)) return false
      pairs.set(claim, label)
      return true
    })
  const missed = labels.filter((label) => !seat(label, new Set()))
  return { matched: [...pairs.values()], missed, spurious: claims.filter((claim) => !pairs.has(claim)) }
}

function fits({ class: found, reason, evidence }: Claim, { class: named, span }: Label): boolean {
  if (!isOfClass(found, named)) return false
  if (!span) return true
  if (!reason) return found !== 'lesson' && evidence.some((range) => shared(range, span) > 0)
  return 2 * shared(reason, span) >= MIN_OVERLAP * (reason.end - reason.start + span.end - span.start)
}

function shared(a: Range, b: Range): number {
  return Math.min(a.end, b.end) - Math.max(a.start, b.start)
}
