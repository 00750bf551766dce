import { digest } from '../../events/digest.js'

// PostgreSQL's text holds no NUL and no lone surrogate, and an index row holds at most 2,704 bytes.

/** A noncharacter, which Unicode keeps for a program's own use. */
const ESCAPE = '\uffff'
const SUSPECT = /[\0\ud800-\udfff\uffff]/
const UNFIT = /[\0\ud800-\udfff\uffff]/gu
const ESCAPED = /\uffff([\da-f]{4})/g

/** No index has more than four columns. */
const MAX_KEY_BYTES = 600
/** Enough of a long key that it sorts much as it would whole, and that fits however it is escaped. */
const KEPT_CHARS = 64
/** Stands between the start of a long key and its hash. Escaping never produces it. */
export const CUT = `${ESCAPE}#`

export function escaped(text: string): string {
  if (!SUSPECT.test(text)) return text
  return text.replace(UNFIT, (unit) => ESCAPE + unit.charCodeAt(0).toString(16).padStart(4, '0'))
}

export function unescaped(text: string): string {
  if (!text.includes(ESCAPE)) return text
  return text.replace(ESCAPED, (_all, code) => String.fromCharCode(Number.parseInt(code, 16)))
}

/** What stands in the tables for a key that is too long to index. Nothing for one that fits. */
export function abbreviation(key: string): string | undefined {
  if (key.length <= KEPT_CHARS || Buffer.byteLength(escaped(key)) <= MAX_KEY_BYTES) return undefined
  return escaped(key.slice(0, KEPT_CHARS)) + CUT + digest(key)
}
