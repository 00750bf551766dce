import { KNOWLEDGE_DERIVED, type KnowledgeTables } from './tables/knowledge.js'
import { REFLEX_DERIVED, type ReflexTables } from './tables/reflexes.js'

/**
 * The tables, as the newest migration leaves them. Every key leads with the scope, which in a derived
 * table also names the generation. Bodies are JSON text.
 */
export interface Tables extends KnowledgeTables, ReflexTables {
  scopes: { scope: string }
  /** Which generation of a scope's derived rows is live, and the work that is pending on it. */
  generations: { scope: string; live: number; version: number; body: string | null }
  /** One row. Requests are counted; a scrub covers those made before it started, and has got to a `part` of the store. */
  scrubs: {
    id: number
    requested: number
    started: number
    finished: number
    format: number
    part: number
    place: string
  }
  /** The ledger. Everything below `readings` is derived from it. */
  events: {
    scope: string
    seq: number
    at: string
    source: string
    type: string
    /** Lets a second sighting of the same thing find the first. */
    key: string | null
    body: string
  }
  /** How far each log has been read, one row for each batch. */
  readings: { log: string; batch: number; body: string }
  rules: {
    scope: string
    id: string
    /** The key of the part that the rule is about. */
    part: string
    failures: number
    last_at: string
    cost: number
    sessions: number
    profile: string
    fix_part: string | null
    words: string
    body: string
  }
  /** The changes that would suspend each rule. A rule that is silent anyway has none. */
  rule_changes: { scope: string; change: string; rule: string }
  /** Small documents that are only ever fetched by id: a session's progress, a scope's counts. */
  documents: { scope: string; shelf: string; id: string; body: string }
}

/** What a rebuild fills anew. */
export const DERIVED_TABLES = ['rules', 'rule_changes', 'documents', ...KNOWLEDGE_DERIVED, ...REFLEX_DERIVED] as const

/** The tables that may hold what is erased. */
export const SCRUBBED_TABLES = ['scopes', 'generations', 'events', 'readings', ...DERIVED_TABLES] as const
