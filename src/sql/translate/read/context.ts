import type { RangeVar } from 'libpg-query'
import { quoted, Refusal } from '../errors.js'
import { MAX_DEPTH, MAX_TERMS, MAX_TEXT_LENGTH, tooLarge } from '../limits.js'
import { only, wholeName } from './tree.js'

/** What reading one statement needs to know, and how much of each limit it has used. */
export class Context {
  collection = ''
  /** The name that may qualify a field: the collection's alias, or else its own name. */
  qualifier = ''
  /** The highest `$n` that was read. */
  paramsUsed = 0
  /** Every field that the statement names. */
  readonly fields = new Set<string>()
  readonly now = new Date()
  #depth = 0
  #terms = 0
  #text = 0

  constructor(readonly params: readonly unknown[]) {}

  /** Sets the collection that the statement is about. */
  useTable(table: RangeVar = {}): void {
    // ONLY and persistence change nothing here, as collections neither inherit nor are temporary.
    const { relname, alias } = only(table, 'relname', 'alias', 'inh', 'relpersistence')
    this.collection = wholeName(relname)
    this.qualifier = alias ? wholeName(only(alias, 'aliasname').aliasname) : this.collection
    if (/\$|^system\./.test(this.collection)) {
      throw new Refusal('collection name', `${quoted(this.collection)} is reserved`)
    }
  }

  /** Counts one term, and reads it one level deeper. */
  term<T>(read: () => T): T {
    if (++this.#terms > MAX_TERMS) throw tooLarge(MAX_TERMS, 'values and operations')
    if (++this.#depth > MAX_DEPTH) throw tooLarge(MAX_DEPTH, 'levels of expression')
    const result = read()
    this.#depth--
    return result
  }

  /** Counts the text of a constant. */
  text(text: string): string {
    this.#text += text.length
    if (this.#text > MAX_TEXT_LENGTH) throw tooLarge(MAX_TEXT_LENGTH, 'characters of values')
    return checkedText(text)
  }
}

/** Text that survives the trip to UTF-8 and C strings. A NUL would silently end the SQL early. */
export function checkedText(text: string): string {
  if (text.includes('\0') || /\p{Surrogate}/u.test(text)) {
    throw new Refusal('invalid text', 'it holds a NUL or half of a surrogate pair')
  }
  return text
}
