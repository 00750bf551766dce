import { excerpt, Refusal } from '../errors.js'
import type { SqlType } from '../statement.js'

/** The BSON types that a field of each type may hold. The first is its own; the others are narrower numbers. */
export const BSON_TYPES: Record<SqlType, readonly string[]> = {
  null: [],
  boolean: ['bool'],
  text: ['string'],
  timestamp: ['date'],
  objectId: ['objectId'],
  integer: ['int'],
  bigint: ['long', 'int'],
  numeric: ['decimal', 'long', 'int'],
  double: ['double', 'long', 'int'],
}

const NARROWEST_FIRST = Object.keys(BSON_TYPES) as SqlType[]

/** A running command met a value of a type that it was not compiled for. */
export class UnexpectedValue extends Error {
  constructor(
    readonly field: string,
    readonly bsonType: string,
  ) {
    super(`${excerpt(field)} holds a value of type ${bsonType}`)
  }
}

/** What has been seen of a collection's fields. A field's type is the narrowest that holds all of its values. */
export class InferredSchema {
  readonly #seen = new Map<string, Set<string>>()
  readonly #searched = new Set<string>()
  /** The first type that compiling had to guess. What was compiled is not valid until the guess has been checked. */
  guess: { field: string; type: SqlType } | undefined

  /** @param complete Whether the sample covers every document. */
  constructor(readonly complete: boolean) {}

  /** The fields that some document was seen to have, even as null. */
  get fields(): string[] {
    return [...this.#seen.keys()]
  }

  /** Notes a value's BSON type, and says whether it is new for the field. */
  note(field: string, bsonType: string): boolean {
    const seen = this.#seen.get(field) ?? new Set()
    this.#seen.set(field, seen)
    if (bsonType === 'null' || seen.has(bsonType)) return false
    seen.add(bsonType)
    return true
  }

  /** Notes that the whole collection has no wider value in a field. */
  markSearched(field: string): void {
    this.#searched.add(field)
  }

  /** A field's type, as far as is known. The command checks it against each value that it reads. */
  typeOf(field: string): SqlType {
    const seen = [...(this.#seen.get(field) ?? [])].sort()
    const type = NARROWEST_FIRST.find((each) => seen.every((bsonType) => BSON_TYPES[each].includes(bsonType)))
    const holds = `${excerpt(field)} holds values of type ${seen.join(' and ')}`
    if (!type) throw new Refusal(seen.length > 1 ? 'mixed types' : 'non-SQL type', holds)
    if (type === 'null') this.#assume(field, type)
    return type
  }

  /** For when even one fraction in a document that is not read would change the result, as with `7 / 2`. */
  confirmWidth(field: string): void {
    const type = this.typeOf(field)
    if (type === 'integer' || type === 'bigint') this.#assume(field, type)
  }

  /** Whether any document has the field. */
  has(field: string): boolean {
    if (!this.#seen.has(field)) this.#assume(field, 'null')
    return this.#seen.has(field)
  }

  #assume(field: string, type: SqlType): void {
    if (!this.complete && !this.#searched.has(field)) this.guess ??= { field, type }
  }
}
