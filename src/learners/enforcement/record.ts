// What has come of a written rule, in one scope.

import { LOCAL_SOURCE } from '../../events/events.js'
import { countHolds, countsFor } from '../../ledger/holds/counts.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'

/** The part that one source has in it. Its holds are in the log. */
export interface RuleRecord {
  /** Calls that ran, and turns that ended, against it. */
  broken: number
  reminded: number
  lastAt?: string
}

/** Of trusted sources, and of the one that is asking. */
export interface WrittenRuleRecord extends RuleRecord {
  held: number
  /** Holds after which the agent took the owed step, used the other command, or left the call to the user. */
  obeyed: number
  /** Holds after which it was broken anyway. */
  overridden: number
  /** Holds after which the agent went another way, which is all that a plain ban asks. */
  diverted: number
}

export const RULE_RECORDS: Collection<RuleRecord> = {
  name: 'written rule record',
  empty: () => ({ broken: 0, reminded: 0 }),
}

export const NO_RECORD: WrittenRuleRecord = { broken: 0, held: 0, obeyed: 0, overridden: 0, diverted: 0, reminded: 0 }

export function recordId(rule: string, source: string): string {
  return `${rule} ${source}`
}

/** By rule, for those that have come up. */
export async function loadRecords(data: ScopeStore, asking: string): Promise<Map<string, WrittenRuleRecord>> {
  const records = new Map<string, WrittenRuleRecord>()
  for (const [id, { broken, reminded, lastAt = '' }] of await data.documents.all(RULE_RECORDS)) {
    const [rule = '', source = LOCAL_SOURCE] = id.split(/ (.*)/s)
    if (!(await countsFor(data, source, asking))) continue
    const record = records.get(rule) ?? (await withHolds(data, rule, asking))
    record.broken += broken
    record.reminded += reminded
    if (lastAt > (record.lastAt ?? '')) record.lastAt = lastAt
    records.set(rule, record)
  }
  return records
}

async function withHolds(data: ScopeStore, rule: string, asking: string): Promise<WrittenRuleRecord> {
  const { held, obeyed, overridden, diverted } = await countHolds([data], { rule }, asking)
  return { ...NO_RECORD, held, obeyed, overridden, diverted }
}
