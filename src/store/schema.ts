import type { Generated } from 'kysely'

/**
 * The tables, as the newest migration leaves them. Every key leads with the scope, which in a derived
 * table also names the generation. Bodies are JSON text.
 */
export interface Tables {
  scopes: { scope: string }
  /** Which generation of a scope's derived rows is live, and the work that is pending on it. */
  generations: { scope: string; live: number; version: number; body: string | null }
  /** One row. Requests are counted; a scrub covers those made before it started. `part` and `place` are its progress. */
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
    /** Lets a second report of the same thing find the first. */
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
    /** Its latest failure, or a later hold that renewed it. */
    confirmed_at: string
    cost: number
    sessions: number
    profile: string
    fix_part: string | null
    /** For a rule that holds in all of a machine's repositories: what they find it by. */
    machine_part: string | null
    words: string
    body: string
  }
  /** The changes that would suspend each rule. A rule that is silent anyway has none. */
  rule_changes: { scope: string; change: string; rule: string }
  /** What came of each hold, with a row for each of its rules. */
  holds: {
    scope: string
    seq: number
    rule: string
    at: string
    source: string
    /** A hash. */
    session: string
    /** 1 for the row whose outcome stands for the whole hold. */
    leads: number
    outcome: string
    result: string | null
    /** The `seq` of the call that shows the outcome. */
    shown_by: number | null
  }
  /** Small documents that are fetched by id, such as a session's progress. `shelf` names the collection. */
  documents: { scope: string; shelf: string; id: string; body: string }
  knowledge: {
    scope: string
    id: string
    kind: string
    status: string
    confidence: number
    seq: number
    /** A hash that other wordings of the same item share. */
    gist: string | null
    body: string
  }
  /** The programs whose calls an active item may hold. */
  bindings: { scope: string; program: string; id: string }
  /** `talk` names a source's session. `teaches` is 1 for an admitted turn of the user. */
  turns: { scope: string; seq: number; talk: string; teaches: number }
  extractions: { scope: string; extractor: string; seq: number }
  terms: { scope: string; id: string; seq: number; terms: string; number: Generated<number> }
  /** A cache: what is missing is embedded again when it is next wanted. */
  vectors: { scope: string; id: string; vector: string }
  /** Every word, pair of words and whole phrase that was taught, with what it meant. */
  cues: {
    scope: string
    cue: string
    /** Set once the cue has been a reflex. */
    id: string | null
    /** Set while it is one. */
    intent: string | null
    body: string
  }
  /** Admitted examples, one row for each phrase, intent and source. */
  examples: {
    scope: string
    phrase: string
    id: string
    intent: string
    /** A hash of its response and procedure, if it has either. */
    reply: string | null
    body: string
  }
}

/** What a rebuild fills anew. */
export const DERIVED_TABLES = [
  'rules',
  'rule_changes',
  'holds',
  'documents',
  'knowledge',
  'bindings',
  'turns',
  'extractions',
  'terms',
  'vectors',
  'cues',
  'examples',
] as const

/** The tables that may hold what is erased. */
export const SCRUBBED_TABLES = ['scopes', 'generations', 'events', 'readings', ...DERIVED_TABLES] as const
