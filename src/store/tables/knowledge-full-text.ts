import { type Compilable, CompiledQuery } from 'kysely'
import type { Backend, Link } from '../backend.js'
import { POSTGRES_FULL_TEXT, POSTGRES_MATCH } from '../postgres/full-text.js'

// All of search that depends on the dialect. Terms arrive stemmed and separated by spaces, so the index only splits.

/** A row of `terms` that matched. A higher score is better. */
export interface Matched {
  id: string
  seq: number
  terms: string
  score: number
}

const MATCH = `SELECT terms.id, terms.seq, terms.terms, best.score
  FROM (SELECT rowid, -bm25(terms_index) AS score FROM terms_index WHERE terms_index MATCH ?
    ORDER BY score DESC, rowid DESC LIMIT ?) AS best
  CROSS JOIN terms ON terms.number = best.rowid WHERE terms.scope = ?`

/** SQLite's index of a table of terms, and the triggers that keep it in step. The rows are never updated. */
export function fullTextOf(table: string): string[] {
  const index = `${table}_index`
  return [
    `CREATE VIRTUAL TABLE ${index} USING fts5(terms, content = ${table}, content_rowid = number, tokenize = ascii)`,
    `CREATE TRIGGER ${table}_added AFTER INSERT ON ${table} BEGIN
      INSERT INTO ${index} (rowid, terms) VALUES (new.number, new.terms); END`,
    `CREATE TRIGGER ${table}_removed AFTER DELETE ON ${table} BEGIN
      INSERT INTO ${index} (${index}, rowid, terms) VALUES ('delete', old.number, old.terms); END`,
  ]
}

export function fullTextSchema(dialect: Backend['dialect']): Compilable[] {
  return (dialect === 'sqlite' ? fullTextOf('terms') : POSTGRES_FULL_TEXT).map((sql) => ({
    compile: () => CompiledQuery.raw(sql),
  }))
}

/** The best rows that have any of the terms, each of which is letters and digits alone. */
export async function matchAny(link: Link, scope: string, terms: string[], limit: number): Promise<Matched[]> {
  const [sql, query] =
    link.backend.dialect === 'sqlite'
      ? [MATCH, terms.map((term) => `"${term}"`).join(' OR ')]
      : [POSTGRES_MATCH, terms.join(' ')]
  return (await link.connection.executeQuery<Matched>(CompiledQuery.raw(sql, [query, limit, scope]))).rows
}

/** Writes the index anew. Until then it keeps the terms of deleted rows. */
export const PURGE_FULL_TEXT = `INSERT INTO terms_index (terms_index) VALUES ('rebuild')`
