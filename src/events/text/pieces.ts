import { decode } from './encoding.js'

/** A point in a stream of UTF-8. */
export interface Position {
  offset: number
  line: number
}

/** A stretch of text, such as a line. */
export interface Piece {
  /** Absent when the piece has a `fault`. */
  text?: string
  fault?: 'too long' | 'not UTF-8'
  start: Position
  /** The offset just past the piece. */
  end: number
  /** The stream ended before the piece did. */
  unfinished: boolean
}

/** Cuts a stream into pieces as its chunks arrive. */
export interface Splitter {
  push(chunk: Buffer): Piece[]
  end(): Piece[]
}

export const TOP: Position = { offset: 0, line: 1 }

/** Gathers a piece that spans chunks. Past `maxBytes` it keeps nothing, so memory stays bounded. */
export class Gatherer {
  #parts: Buffer[] = []
  #size = 0
  readonly #maxBytes: number

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes
  }

  add(part: Buffer): void {
    this.#size += part.length
    if (this.#size > this.#maxBytes) this.#parts = []
    else if (part.length > 0) this.#parts.push(part)
  }

  /** The text gathered so far, ending with the given range of `chunk`. */
  take(chunk: Buffer = Buffer.alloc(0), start = 0, end = 0): Pick<Piece, 'text' | 'fault'> {
    const [parts, last] = [this.#parts, chunk.subarray(start, end)]
    const isTooLong = this.#size + last.length > this.#maxBytes
    this.#parts = []
    this.#size = 0
    if (isTooLong) return { fault: 'too long' }
    const text = decode(parts.length === 0 ? last : Buffer.concat([...parts, last]))
    return text === undefined ? { fault: 'not UTF-8' } : { text }
  }
}
