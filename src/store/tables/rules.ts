import { digest } from '../../events/digest.js'
import type { Connection } from '../backend.js'
import { type Body, parseBodies, prepare, prepareList, run } from '../query.js'
import type { Tables } from '../schema.js'
import { RuleListing } from './rule-listing.js'

/** What a rule is found by. The store does not look inside the rule itself. */
interface RuleIndex {
  id: string
  /** The key of the part that it is about. */
  part: string
  /** The changes that would suspend it. */
  invalidatedBy: readonly string[]
  failures: number
  lastAt: string
  cost: number
  sessions: number
  /** Rules with one profile have one status, until they lapse or their fix fails. */
  profile: string
  /** The key of the part that its fix brings in. */
  fixPart?: string
  /** What a search looks in, in lower case. */
  words: string
}

type Row = Tables['rules']

/** PostgreSQL cannot index much more, nor store a NUL. */
const MAX_KEY_CHARS = 300

const byPart = prepareList<Body>((db, scope, keys) =>
  db.selectFrom('rules').select('body').where('scope', '=', scope).where('part', 'in', keys),
)
const byChange = prepareList<Body>((db, scope, keys) =>
  db
    .selectFrom('rule_changes')
    .innerJoin('rules', (join) => join.onRef('rules.scope', '=', 'rule_changes.scope').onRef('id', '=', 'rule'))
    .select('body')
    .where('rule_changes.scope', '=', scope)
    .where('change', 'in', keys),
)
const byId = prepare<{ scope: string; id: string }, Body>((db, { scope, id }) =>
  db.selectFrom('rules').select('body').where('scope', '=', scope).where('id', '=', id),
)
const upsert = prepare<Row>(
  (db, { scope, id, part, failures, last_at, cost, sessions, profile, fix_part, words, body }) => {
    const changing = { failures, last_at, cost, sessions, profile, fix_part, words, body }
    return db
      .insertInto('rules')
      .values({ scope, id, part, ...changing })
      .onConflict((on) => on.columns(['scope', 'id']).doUpdateSet(changing))
  },
)

const addChange = prepare<Tables['rule_changes']>((db, { scope, change, rule }) =>
  db.insertInto('rule_changes').values({ scope, change, rule }),
)
const clearChanges = prepare<{ scope: string; rule: string }>((db, { scope, rule }) =>
  db.deleteFrom('rule_changes').where('scope', '=', scope).where('rule', '=', rule),
)

/** One scope's failure rules. Their type is the failure learner's, which names it in `storedRules`. */
export class Rules<Rule = unknown> {
  constructor(
    private readonly connection: Connection,
    private readonly scope: string,
  ) {}

  get listing(): RuleListing<Rule> {
    return new RuleListing(this.connection, this.scope)
  }

  async get(id: string): Promise<Rule | undefined> {
    return parseBodies<Rule>(await byId(this.connection, { scope: this.scope, id }))[0]
  }

  /** The rules about any of these parts. */
  async about(keys: readonly string[]): Promise<Rule[]> {
    return parseBodies(await byPart(this.connection, this.scope, [...new Set(keys.map(indexKey))]))
  }

  /** The rules that any of these changes would suspend. */
  async invalidatedBy(keys: readonly string[]): Promise<Rule[]> {
    return parseBodies(await byChange(this.connection, this.scope, [...new Set(keys.map(indexKey))]))
  }

  async put(rule: Rule, index: RuleIndex): Promise<void> {
    const { connection, scope } = this
    const { id, failures, cost, sessions, profile, fixPart } = index
    const row: Row = {
      scope,
      id,
      part: indexKey(index.part),
      failures,
      last_at: index.lastAt,
      cost,
      sessions,
      profile,
      fix_part: fixPart === undefined ? null : indexKey(fixPart),
      words: index.words.replaceAll('\0', ' '),
      body: JSON.stringify(rule),
    }
    await upsert(connection, row)
    await clearChanges(connection, { scope, rule: id })
    for (const change of new Set(index.invalidatedBy.map(indexKey)))
      await addChange(connection, { scope, change, rule: id })
  }

  async delete(id: string): Promise<void> {
    await clearChanges(this.connection, { scope: this.scope, rule: id })
    await run(this.connection, (db) => db.deleteFrom('rules').where('scope', '=', this.scope).where('id', '=', id))
  }
}

function indexKey(key: string): string {
  return key.length > MAX_KEY_CHARS || key.includes('\0') ? digest(key) : key
}
