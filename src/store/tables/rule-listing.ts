import {
  type Compilable,
  type Expression,
  type ExpressionBuilder,
  type SelectQueryBuilder,
  type SqlBool,
  sql,
} from 'kysely'
import { type Body, COUNT, parseBodies, ScopedTable } from '../query.js'
import type { Tables } from '../schema.js'

/** A rule is in the group if it has one of the profiles and, where `since` is given, was confirmed then or later. */
export interface RuleGroup {
  profiles: readonly string[]
  since?: string
  /** The ids of rules that are left out all the same. */
  except?: readonly string[]
}

export interface RuleFilter {
  within?: RuleGroup
  /** Rules that are in none of these groups. */
  outside?: RuleGroup[]
  /** In their `searchForm`. */
  words?: string
  ids?: readonly string[]
  since?: string
  minFailures?: number
  maxFailures?: number
  minSessions?: number
  /** Another filter that a rule must pass. */
  also?: RuleFilter
}

/** A place in the order of most failures, then latest, then id. */
export type RulePlace = [failures: number, lastAt: string, id: string]

type Builder = ExpressionBuilder<Tables, 'rules'>
type Query = SelectQueryBuilder<Tables, 'rules', object>
type Column = Expression<string>

/** Finds and counts one scope's rules by their index, so that a listing reads only the rules that it shows. */
export class RuleListing<Rule> extends ScopedTable {
  /** Those with the most failures first. */
  page(filter: RuleFilter, limit: number, after?: RulePlace): Promise<Rule[]> {
    let rules = this.matching(filter).select('body')
    if (after) rules = rules.where((eb) => eb(eb.refTuple('failures', 'last_at', 'id'), '<', eb.tuple(...after)))
    // Rules given by id are few, so sorting them is quicker than a scan of the index. The sum prevents that scan.
    const failures = filter.ids ? sql`failures + 0` : 'failures'
    return this.load(rules.orderBy(failures, 'desc').orderBy('last_at', 'desc').orderBy('id', 'desc').limit(limit))
  }

  /** Those that cost the most first. */
  costliest(filter: RuleFilter, limit: number, offset: number): Promise<Rule[]> {
    const rules = this.matching(filter).select('body')
    return this.load(rules.orderBy('cost', 'desc').orderBy('last_at', 'desc').orderBy('id').limit(limit).offset(offset))
  }

  /** Some of the matches, in no order. */
  async ids(filter: RuleFilter, limit: number): Promise<string[]> {
    return (await this.run(this.scanning(filter).select('id').limit(limit))).map(({ id }) => id)
  }

  async count(filter: RuleFilter): Promise<number> {
    return (await this.run(this.scanning(filter).select(COUNT)))[0]?.count ?? 0
  }

  async profiles(): Promise<string[]> {
    return (await this.run(this.from('rules').select('profile').distinct())).map(({ profile }) => profile)
  }

  /** The rules of a group whose fix brings in a part that has a rule of its own. */
  withDoubtedFix(group: RuleGroup): Promise<Rule[]> {
    // As a query of its own, this reads only indexes.
    const doubted = this.db
      .selectFrom('rules as fixed')
      .innerJoin('rules as other', (join) =>
        join.onRef('other.scope', '=', 'fixed.scope').onRef('other.part', '=', 'fixed.fix_part'),
      )
      .select('fixed.fix_part')
      .where('fixed.scope', '=', this.scope)
      .where('fixed.fix_part', 'is not', null)
    const rules = this.from('rules').select('body').where('fix_part', 'is not', null).where('fix_part', 'in', doubted)
    // Few rules have such a fix, so the planner is kept off the index of profiles.
    return this.load(rules.where((eb) => inGroup(eb, group, sql`profile || ''`)))
  }

  private async load(rules: Compilable<Body>): Promise<Rule[]> {
    return parseBodies(await this.run(rules))
  }

  /** A search reads whole rows, which SQLite does three times as fast in the file's order as in an index's. */
  private scanning(filter: RuleFilter): Query {
    if (!filter.words || filter.within || this.connection.backend.dialect !== 'sqlite') return this.matching(filter)
    const inScope = sql<SqlBool>`rowid in (select rowid from rules where scope = ${this.scope})`
    return this.matching(filter, this.db.selectFrom('rules').where(inScope))
  }

  private matching(filter: RuleFilter, inScope: Query = this.from('rules')): Query {
    const { within, outside, words, since, ids, minFailures, maxFailures, minSessions, also } = filter
    let rules = inScope
    if (ids) rules = rules.where((eb) => among(eb, eb.ref('id'), ids))
    if (within) rules = rules.where((eb) => inGroup(eb, within))
    if (outside) rules = rules.where((eb) => eb.not(eb.or(outside.map((group) => inGroup(eb, group)))))
    if (words) rules = rules.where(sql<SqlBool>`words like ${`%${words.replace(/[%_!]/g, '!$&')}%`} escape '!'`)
    if (since) rules = rules.where('last_at', '>=', since)
    if (minFailures !== undefined) rules = rules.where('failures', '>=', minFailures)
    // The sum keeps the planner off the index of failures, since nearly every rule is under such a bound.
    if (maxFailures !== undefined) rules = rules.where(sql<SqlBool>`failures + 0 <= ${maxFailures}`)
    if (minSessions !== undefined) rules = rules.where('sessions', '>=', minSessions)
    return also ? this.matching(also, rules) : rules
  }
}

function inGroup(
  eb: Builder,
  { profiles, since, except }: RuleGroup,
  profile: Column = eb.ref('profile'),
): Expression<SqlBool> {
  const terms = [among(eb, profile, profiles)]
  if (since) terms.push(eb('confirmed_at', '>=', since))
  if (except) terms.push(eb.not(among(eb, eb.ref('id'), except)))
  return eb.and(terms)
}

/** As literals, since there may be more than a query can have parameters. */
function among(eb: Builder, column: Column, values: readonly string[]): Expression<SqlBool> {
  if (values.length === 0) return eb.lit(false)
  return sql<SqlBool>`${column} in (${sql.join(values.map((value) => sql.lit(value)))})`
}
