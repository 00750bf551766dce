import type { SelectQueryBuilder } from 'kysely'
import { COUNT, prepare, prepareUpsert, ScopedTable } from '../query.js'
import type { Tables } from '../schema.js'

export type HoldRow = Tables['holds']

export interface HoldFilter {
  /** Selects this rule's row of each hold. Without it, the leading row is selected. */
  rule?: string
  session?: string
  source?: string
  outcome?: string
  since?: string
}

/** A place in the order of the newest first. */
export type HoldPlace = [at: string, seq: number]

/** How many rows are alike in these columns. */
export type HoldGroup = Pick<HoldRow, 'source' | 'outcome' | 'result'> & { count: number }

const GROUPED = ['source', 'outcome', 'result'] as const

const bySeq = prepare<{ scope: string; seq: number }, HoldRow>(
  'select * from holds where scope = :scope and seq = :seq order by rule',
)
const upsert = prepareUpsert('holds', ['scope', 'seq', 'rule'], ['at', 'source', 'session'])

/** One scope's holds, with a row for each rule that gave one. */
export class Holds extends ScopedTable {
  rowsOf(seq: number): Promise<HoldRow[]> {
    return bySeq(this.connection, { scope: this.scope, seq })
  }

  async put(row: Omit<HoldRow, 'scope'>): Promise<void> {
    await upsert(this.connection, { ...row, scope: this.scope })
  }

  /** The newest first. */
  page(filter: HoldFilter, limit: number, after?: HoldPlace): Promise<HoldRow[]> {
    let rows = this.matching(filter).selectAll()
    if (after) rows = rows.where((eb) => eb(eb.refTuple('at', 'seq'), '<', eb.tuple(...after)))
    return this.run(rows.orderBy('at', 'desc').orderBy('seq', 'desc').limit(limit))
  }

  groups(filter: HoldFilter): Promise<HoldGroup[]> {
    return this.run(this.matching(filter).select(GROUPED).select(COUNT).groupBy(GROUPED))
  }

  /** The rules that have at least so many rows with an outcome. */
  async rulesWith(outcome: string, least: number): Promise<string[]> {
    const rules = this.from('holds').select('rule').where('outcome', '=', outcome).groupBy('rule')
    return (await this.run(rules.having((eb) => eb.fn.countAll(), '>=', least))).map(({ rule }) => rule)
  }

  private matching({ rule, session, source, outcome, since }: HoldFilter): SelectQueryBuilder<Tables, 'holds', object> {
    let rows = this.from('holds')
    rows = rule === undefined ? rows.where('leads', '=', 1) : rows.where('rule', '=', rule)
    if (session !== undefined) rows = rows.where('session', '=', session)
    if (source !== undefined) rows = rows.where('source', '=', source)
    if (outcome !== undefined) rows = rows.where('outcome', '=', outcome)
    if (since !== undefined) rows = rows.where('at', '>=', since)
    return rows
  }
}
