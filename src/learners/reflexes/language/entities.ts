import { wordSet } from './vocabulary.js'

export type EntityType = 'number' | 'money' | 'time' | 'date' | 'email' | 'url' | 'id'

/** A value in a request. A rule names its type, and so holds for values never seen. */
export interface Entity {
  type: EntityType
  text: string
}

/** A hyphen is a sign only where it joins nothing: in `-5`, but not in `A-5` or `3-5`. */
const SIGN = String.raw`(?:(?<![\da-z-])[-−])?`

/** Entities that hold punctuation, and so must be found before words are. Each repeat is bounded. */
export const ENTITY_PATTERNS: Record<Exclude<EntityType, 'id'>, string> = {
  url: String.raw`https?://[!-~]{0,499}[\w/]`,
  email: String.raw`[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,4}`,
  date: String.raw`(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?(?:st|nd|rd|th))\b`,
  time: String.raw`(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)\b`,
  money: String.raw`${SIGN}\p{Sc}\d{1,15}(?:[.,]\d{1,3}){0,5}`,
  number: String.raw`${SIGN}\d{1,30}(?:[.,]\d{1,15}){0,5}\b`,
}

/** Letters and digits, alone or joined. Each repeat is bounded. */
export const ID_CANDIDATE = /(?<![a-z\d])[a-z\d]{1,40}(?:[-_/][a-z\d]{1,40}){0,9}/gi

const IDS = [
  // A-991, INV/2026/7
  /^[a-z][a-z\d]*[-_/].*\d/i,
  // 991-A and 12-AB-34, but not 10-minute
  /^\d+[-_](?:[a-z]{1,2}$|.*[a-z].*\d)/i,
  // A991 and 1Z999AA1, but not mp3 or 401k
  /^(?=(?:\D*\d){3}).*[a-z]\d/i,
  // 555-0100 and 112-334-9, but not the range 3-5
  /^(?:\d+(?:-\d+){2,}|\d{1,3}-\d{4,}|\d+-0\d+|\d{5,}-\d{1,4})$/,
]

/** Whether a candidate is an identifier, such as an order's. */
export function isId(candidate: string): boolean {
  return IDS.some((pattern) => pattern.test(candidate))
}

/** "May" is left out, as is "one": both are more often something else. */
const dates = wordSet(`monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday tonight
  january february march april june july august september october november december`)
const numbers = wordSet(`two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty
  sixty seventy eighty ninety hundred thousand`)

/** The type of an entity that is spelled as a word. */
export function entityTypeOf(word: string): EntityType | undefined {
  if (dates().has(word)) return 'date'
  return numbers().has(word) ? 'number' : undefined
}
