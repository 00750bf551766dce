// Orders candidates by the evidence for them, and makes one entry of those that say the same. Pure.

import { type KnownItem, overlaps } from '../../learners/knowledge/items.js'
import { isWritten } from '../../learners/knowledge/sources.js'
import { timesSaid } from '../../learners/knowledge/times-said.js'
import type { RuleBacktest } from '../backtest/tally.js'
import { heldCallsKey } from './covered.js'

type Counts = Pick<RuleBacktest, 'broken' | 'cameUp' | 'tooBroad'>

export interface RankedCandidate<Backtest extends Counts> {
  item: KnownItem
  backtest?: Backtest
  /** The other candidates that say the same. */
  wordings: KnownItem[]
  /** Over the item and its other wordings. */
  said: { times: number; sessions: number }
  /** It is a lesson of the procedure that it follows, and is promoted with it. */
  isWarning?: true
}

/**
 * The most evidence first: each time that a rule was broken after it was written down, and each time that it had to be
 * said. A procedure's lessons follow it.
 */
export function rankCandidates<Backtest extends Counts>(
  candidates: readonly KnownItem[],
  backtestOf: (item: KnownItem) => Backtest | undefined,
): RankedCandidate<Backtest>[] {
  const entryOf = (item: KnownItem): RankedCandidate<Backtest> => ({
    item,
    backtest: backtestOf(item),
    wordings: [],
    said: timesSaid(item),
  })
  const byKey = new Map(candidates.map((item) => [keyOf(item, item.id), item]))
  const warningsOf = (item: KnownItem): KnownItem[] =>
    item.kind === 'procedure' ? item.lessons.flatMap(({ id }) => byKey.get(keyOf(item, id)) ?? []) : []
  const warnings = new Set(candidates.flatMap(warningsOf))
  const entries = candidates.filter((item) => !warnings.has(item)).map(entryOf)
  return groupWordings(entries.sort(mostEvidenceFirst))
    .sort(mostEvidenceFirst)
    .flatMap((entry) => [
      entry,
      // Two procedures may share a lesson, which then follows the first.
      ...warningsOf(entry.item)
        .filter((lesson) => warnings.delete(lesson))
        .map((lesson) => ({ ...entryOf(lesson), isWarning: true as const })),
    ])
}

/** Returns a function that finds which of some items says all that a candidate does. `add` gives it another item. */
export function restatementFinder(items: readonly KnownItem[]): {
  add(item: KnownItem): void
  find(candidate: KnownItem): KnownItem | undefined
} {
  const byKey = new Map<string, KnownItem[]>()
  const add = (item: KnownItem): void => {
    for (const key of searchKeys(item)) byKey.set(key, [...(byKey.get(key) ?? []), item])
  }
  items.forEach(add)
  return {
    add,
    find: (candidate) =>
      searchKeys(candidate)
        .flatMap((key) => byKey.get(key) ?? [])
        .find((item) => restates(candidate, item)),
  }
}

/** The first of each group stands for it. */
function groupWordings<Entry extends RankedCandidate<Counts>>(entries: readonly Entry[]): Entry[] {
  const leaders = restatementFinder([])
  const groups = new Map<KnownItem | undefined, Entry>()
  for (const entry of entries) {
    const group = groups.get(leaders.find(entry.item))
    if (group) {
      group.wordings.push(entry.item)
      group.said = timesSaid({
        ...group.item,
        evidence: [group.item, ...group.wordings].flatMap((each) => each.evidence),
      })
    } else {
      groups.set(entry.item, entry)
      leaders.add(entry.item)
    }
  }
  return [...groups.values()]
}

/** It holds the same calls or, if it holds none, its words are among the item's tellings. */
function restates(candidate: KnownItem, item: KnownItem): boolean {
  // A conflict is a decision of its own, and a stranger's words must not add to the evidence for another's.
  if (candidate.conflicts || candidate.untrusted || item.untrusted || candidate.edited) return false
  if ([candidate, item].some(({ kind }) => kind === 'procedure')) return false
  if (!candidate.bindings?.length) {
    const isTold = candidate.evidence.every((quote) => item.evidence.some((telling) => overlaps(quote, telling)))
    return isTold && timesSaid(item).sessions > 1
  }
  const key = heldCallsKey(candidate)
  return key !== undefined && key === heldCallsKey(item)
}

/** Two items that may say the same share one of these. */
function searchKeys(item: KnownItem): string[] {
  const turns = item.evidence.flatMap(({ event }) => event ?? [])
  return [heldCallsKey(item), ...turns].flatMap((each) => (each === undefined ? [] : keyOf(item, each)))
}

function keyOf({ scope }: KnownItem, name: string | number): string {
  return `${name} ${scope}`
}

function mostEvidenceFirst(a: RankedCandidate<Counts>, b: RankedCandidate<Counts>): number {
  const [ours, theirs] = [weightsOf(a), weightsOf(b)]
  return theirs.map((weight, at) => weight - (ours[at] ?? 0)).find(Boolean) ?? 0
}

/** Each breaks the ties of the one before. What a rule that is too broad would hold is no evidence for it. */
function weightsOf({ item, backtest, said }: RankedCandidate<Counts>): number[] {
  const { broken = 0, cameUp = 0 } = backtest?.tooBroad ? {} : (backtest ?? {})
  const evidence = (item.evidence.some(isWritten) ? broken : 0) + (said.sessions > 1 ? said.times : 0)
  return [Number(!item.untrusted), evidence, broken, cameUp, Number(Boolean(item.bindings?.length)), item.confidence]
}
