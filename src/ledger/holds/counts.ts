import type { HoldFilter } from '../../store/tables/holds.js'
import type { ScopeStore } from '../../store/transaction.js'
import { isTrusted } from '../trust/gate.js'
import { type HoldOutcome, isOverridden, type OutcomeKind, outcomeOfRow } from './outcome.js'

/** Holds by what the agent did next. The four kinds add up to `held`. */
export interface HoldCounts extends Record<Exclude<OutcomeKind, 'shadow'>, number> {
  held: number
  /** Of those obeyed: the fix or the step then passed. */
  passed: number
  /** Of those repeated: the call ran, or the turn ended. The others were held again. */
  overridden: number
  /** Of those overridden, the calls by how they ended. `predicted` is those of `failed` that proved a learned rule right. */
  repeats: Endings
  /** What shadow mode would have held, which is in no other count. The end of a turn neither works nor fails. */
  shadow: Endings & { held: number }
}

interface Endings {
  worked: number
  failed: number
  predicted: number
}

/** A stranger could make any rule look good or bad, so only trusted sources count, and the one that is asking. */
export async function countsFor({ tx }: ScopeStore, source: string, asking?: string): Promise<boolean> {
  return source === asking || isTrusted(tx.control, source)
}

export async function countHolds(scopes: ScopeStore[], filter: HoldFilter, asking?: string): Promise<HoldCounts> {
  const repeats = { worked: 0, failed: 0, predicted: 0 }
  const counts = { held: 0, obeyed: 0, passed: 0, repeated: 0, overridden: 0, repeats, diverted: 0, pending: 0 }
  const shadow = { held: 0, ...repeats }
  for (const data of scopes) {
    for (const group of await data.holds.groups(filter)) {
      if (!(await countsFor(data, group.source, asking))) continue
      const outcome = outcomeOfRow(group)
      const { kind, result } = outcome
      const { count } = group
      if (kind === 'shadow') {
        shadow.held += count
        countEnding(shadow, outcome, count)
        continue
      }
      counts.held += count
      counts[kind] += count
      if (kind === 'obeyed' && result === 'passed') counts.passed += count
      if (!isOverridden(outcome)) continue
      counts.overridden += count
      countEnding(repeats, outcome, count)
    }
  }
  return { ...counts, shadow }
}

function countEnding(endings: Endings, { result }: HoldOutcome, count: number): void {
  if (result) endings[result === 'passed' ? 'worked' : 'failed'] += count
  if (result === 'predicted') endings.predicted += count
}
