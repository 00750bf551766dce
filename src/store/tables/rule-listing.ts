import {
  type Expression,
  type ExpressionBuilder,
  type Kysely,
  type SelectQueryBuilder,
  type SqlBool,
  sql,
} from 'kysely'
import type { Connection } from '../backend.js'
import { type Body, parseBodies, run } from '../query.js'
import type { Tables } from '../schema.js'

/** A rule is in the group if it has one of the profiles and, where `since` is given, failed then or later. */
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
  /** In lower case. */
  words?: string
  ids?: readonly string[]
  since?: string
  minFailures?: number
  maxFailures?: number
  minSessions?: number
}

/** A place in the order of most failures, then latest, then id. */
export type RulePlace = [failures: number, lastAt: string, id: string]

interface ProfileCount {
  profile: string
  rules: number
  /** Those that failed at the given time or later. */
  recent: number
}

type Builder = ExpressionBuilder<Tables, 'rules'>
type Query = SelectQueryBuilder<Tables, 'rules', Body>
type Column = Expression<string>

/** Finds and counts one scope's rules by their index, so that a listing reads only the rules that it shows. */
export class RuleListing<Rule> {
  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
  ) {}

  /** Those with the most failures first. */
  page(filter: RuleFilter, limit: number, after?: RulePlace): Promise<Rule[]> {
    return this.select(filter, (rules) =>
      (after
        ? rules.where(({ eb, refTuple, tuple }) => eb(refTuple('failures', 'last_at', 'id'), '<', tuple(...after)))
        : rules
      )
        // Rules given by id are few, so sorting them is quicker than a scan of the index. The sum prevents that scan.
        .orderBy(filter.ids ? sql`failures + 0` : 'failures', 'desc')
        .orderBy('last_at', 'desc')
        .orderBy('id', 'desc')
        .limit(limit),
    )
  }

  /** Those that cost the most first. */
  costliest(filter: RuleFilter, limit: number, offset: number): Promise<Rule[]> {
    return this.select(filter, (rules) =>
      rules.orderBy('cost', 'desc').orderBy('last_at', 'desc').orderBy('id').limit(limit).offset(offset),
    )
  }

  /** Some of the matches, in no order. */
  async ids(filter: RuleFilter, limit: number): Promise<string[]> {
    const rows = await run(this.connection, (db) =>
      db
        .selectFrom('rules')
        .select('id')
        .where((eb) => this.scanning(eb, filter))
        .limit(limit),
    )
    return rows.map(({ id }) => id)
  }

  async count(filter: RuleFilter): Promise<number> {
    const [row] = await run(this.connection, (db) =>
      db
        .selectFrom('rules')
        .select(({ fn }) => fn.countAll().as('rules'))
        .where((eb) => this.scanning(eb, filter)),
    )
    return Number(row?.rules ?? 0)
  }

  async profiles(since: string): Promise<ProfileCount[]> {
    const rows = await run(this.connection, (db) =>
      db
        .selectFrom('rules')
        .select(({ fn }) => [
          'profile',
          fn.countAll().as('rules'),
          fn.countAll().filterWhere('last_at', '>=', since).as('recent'),
        ])
        .where('scope', '=', this.scope)
        .groupBy('profile'),
    )
    return rows.map(({ profile, rules, recent }) => ({ profile, rules: Number(rules), recent: Number(recent) }))
  }

  /** The rules of a group whose fix brings in a part that has a rule of its own. */
  withDoubtedFix(group: RuleGroup): Promise<Rule[]> {
    return this.select({}, (rules) =>
      rules
        .where('fix_part', 'is not', null)
        // As a query of its own, this reads only indexes.
        .where('fix_part', 'in', ({ selectFrom }) =>
          selectFrom('rules as fixed')
            .innerJoin('rules as other', (join) =>
              join.onRef('other.scope', '=', 'fixed.scope').onRef('other.part', '=', 'fixed.fix_part'),
            )
            .select('fixed.fix_part')
            .where('fixed.scope', '=', this.scope)
            .where('fixed.fix_part', 'is not', null),
        )
        // Few rules have such a fix, so the planner is kept off the index of profiles.
        .where((eb) => inGroup(eb, group, sql`profile || ''`)),
    )
  }

  private async select(filter: RuleFilter, refine: (rules: Query) => Query): Promise<Rule[]> {
    const matches = (db: Kysely<Tables>): Query =>
      db
        .selectFrom('rules')
        .select('body')
        .where((eb) => this.matching(eb, filter))
    return parseBodies(await run(this.connection, (db) => refine(matches(db))))
  }

  /** A search reads whole rows, which SQLite does three times as fast in the file's order as in an index's. */
  private scanning(eb: Builder, filter: RuleFilter): Expression<SqlBool> {
    if (!filter.words || filter.within || this.connection.backend.dialect !== 'sqlite') return this.matching(eb, filter)
    return this.matching(eb, filter, sql`rowid in (select rowid from rules where scope = ${this.scope})`)
  }

  private matching(
    eb: Builder,
    filter: RuleFilter,
    inScope: Expression<SqlBool> = eb('scope', '=', this.scope),
  ): Expression<SqlBool> {
    const { within, outside, words, since, ids, minFailures, maxFailures, minSessions } = filter
    const terms = [inScope]
    if (ids) terms.push(among(eb, eb.ref('id'), ids))
    if (within) terms.push(inGroup(eb, within))
    if (outside) terms.push(eb.not(eb.or(outside.map((group) => inGroup(eb, group)))))
    if (words) terms.push(sql<SqlBool>`words like ${`%${words.replace(/[%_!]/g, '!$&')}%`} escape '!'`)
    if (since) terms.push(eb('last_at', '>=', since))
    if (minFailures !== undefined) terms.push(eb('failures', '>=', minFailures))
    // The sum keeps the planner off the index of failures, since nearly every rule is under such a bound.
    if (maxFailures !== undefined) terms.push(sql<SqlBool>`failures + 0 <= ${maxFailures}`)
    if (minSessions !== undefined) terms.push(eb('sessions', '>=', minSessions))
    return eb.and(terms)
  }
}

function inGroup(
  eb: Builder,
  { profiles, since, except }: RuleGroup,
  profile: Column = eb.ref('profile'),
): Expression<SqlBool> {
  const terms = [among(eb, profile, profiles)]
  if (since) terms.push(eb('last_at', '>=', since))
  if (except) terms.push(eb.not(among(eb, eb.ref('id'), except)))
  return eb.and(terms)
}

/** As literals, since there may be more than a query can have parameters. */
function among(eb: Builder, column: Column, values: readonly string[]): Expression<SqlBool> {
  if (values.length === 0) return eb.lit(false)
  return sql<SqlBool>`${column} in (${sql.join(values.map((value) => sql.lit(value)))})`
}
