import { digest } from '../../events/digest.js'
import type { Address } from './address.js'

// Compiled SQL is shared by all the stores of a process, so it carries marks. No SQL or literal can hold their NUL.

export const SCHEMA_MARK = '\0schema'
/** Follows a parameter that may be part of an index's key. */
export const KEY_MARK = '\0key'
/** For SQL that is written out. Every table is named with its schema, so nothing depends on `search_path`. */
export const SCHEMA = `"${SCHEMA_MARK}"`

const KEYS = new RegExp(`\\$(\\d+)${KEY_MARK}`, 'g')

/** SQL that is ready for one store. */
export interface PostgresStatement {
  text: string
  /** With a name, each connection parses and plans it once. */
  name?: string
  /** The places of the parameters that are keys. */
  keys: number[]
  /** It changes rows, and returns none. */
  writes: boolean
}

/** One store's statements. */
export class Statements {
  private readonly named = new Map<string, PostgresStatement>()

  constructor(private readonly address: Address) {}

  get schema(): string {
    return this.address.schema
  }

  /** For SQL that is built on the spot. */
  unprepared(sql: string): PostgresStatement {
    const text = sql.replaceAll(KEY_MARK, '').replaceAll(SCHEMA_MARK, this.address.schema)
    const keys = [...sql.matchAll(KEYS)].map(([, number]) => Number(number) - 1)
    return { text, keys, writes: /^(?:insert|update|delete) /.test(text) && !text.includes(' returning ') }
  }

  /** For SQL that comes from a fixed set. */
  prepared(sql: string): PostgresStatement {
    const known = this.named.get(sql)
    if (known) return known
    const statement = this.unprepared(sql)
    if (this.address.preparedStatements) statement.name = `hardwon_${digest(statement.text)}`
    this.named.set(sql, statement)
    return statement
  }
}
