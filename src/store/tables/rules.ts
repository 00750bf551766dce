import { digest } from '../../events/digest.js'
import { scopeOfKey } from '../generations.js'
import {
  type Body,
  parseBodies,
  prepare,
  prepareDelete,
  prepareInsert,
  prepareList,
  prepareUpsert,
  ScopedTable,
} from '../query.js'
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
  /** When it began to count down to its lapse. */
  confirmedAt: string
  cost: number
  sessions: number
  /** Rules with one profile have one status, until they lapse or their fix fails. */
  profile: string
  /** The key of the part that its fix brings in. */
  fixPart?: string
  /** For a rule that holds in other scopes too: what they find it by. */
  machinePart?: string
  /** What a search looks in: each text in its `searchForm`, on a line of its own. */
  words: string
}

/** PostgreSQL cannot index much more, nor store a NUL. */
const MAX_KEY_CHARS = 300

const byPart = prepareList<Body>('select body from rules where scope = :scope and part in (:list)')
const byChange =
  prepareList<Body>(`select body from rule_changes join rules on rules.scope = rule_changes.scope and id = rule
  where rule_changes.scope = :scope and change in (:list)`)
const byMachinePart = prepareList<{ scope: string }>('select distinct scope from rules where machine_part in (:list)')
const byId = prepare<{ scope: string; id: string }, Body>('select body from rules where scope = :scope and id = :id')
const upsert = prepareUpsert('rules', ['scope', 'id'], ['part'])
const remove = prepareDelete('rules')
const addChange = prepareInsert('rule_changes')
const clearChanges = prepareDelete('rule_changes')

/** One scope's failure rules. Their type is the failure learner's, which names it in `storedRules`. */
export class Rules<Rule = unknown> extends ScopedTable {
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

  /** The scopes, of the whole store, that have a rule with one of these as its `machinePart`. */
  async scopesWith(machineParts: readonly string[]): Promise<string[]> {
    const rows = await byMachinePart(this.connection, this.scope, [...new Set(machineParts.map(indexKey))])
    return [...new Set(rows.map(({ scope }) => scopeOfKey(scope)))].sort()
  }

  async put(rule: Rule, index: RuleIndex): Promise<void> {
    const { connection, scope } = this
    const { id, failures, cost, sessions, profile, fixPart, machinePart } = index
    await upsert(connection, {
      scope,
      id,
      part: indexKey(index.part),
      failures,
      last_at: index.lastAt,
      confirmed_at: index.confirmedAt,
      cost,
      sessions,
      profile,
      fix_part: fixPart === undefined ? null : indexKey(fixPart),
      machine_part: machinePart === undefined ? null : indexKey(machinePart),
      words: index.words.replaceAll('\0', ' '),
      body: JSON.stringify(rule),
    })
    await clearChanges(connection, { scope, rule: id })
    for (const change of new Set(index.invalidatedBy.map(indexKey)))
      await addChange(connection, { scope, change, rule: id })
  }

  async delete(id: string): Promise<void> {
    await clearChanges(this.connection, { scope: this.scope, rule: id })
    await remove(this.connection, { scope: this.scope, id })
  }
}

function indexKey(key: string): string {
  return key.length > MAX_KEY_CHARS || key.includes('\0') ? digest(key) : key
}
