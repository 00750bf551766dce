import { LF } from '../../../events/text/lines.js'
import { Gatherer, type Piece, type Position, type Splitter } from '../../../events/text/pieces.js'

/** A record's text. */
export interface Item extends Piece {
  /** It is the first element of a top-level array. */
  opensList?: boolean
}

const [QUOTE, COMMA, COLON, BACKSLASH, SPACE] = [0x22, 0x2c, 0x3a, 0x5c, 0x20]
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d]
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf]

/**
 * Cuts JSON into its top-level values, and top-level arrays into their elements, so that an array of any size
 * streams. It only finds the edges: `JSON.parse` judges what lies between them. A damaged value runs on to the next
 * line that opens a value and is indented no deeper.
 */
export class ValueSplitter implements Splitter {
  readonly #gatherer: Gatherer
  readonly #lineEnd: number
  #offset = 0
  #line = 1
  #indent = 0
  #atLineStart = true
  #inList = false
  #opensList = false
  #item: { start: Position; indent: number } | undefined
  #depth = 0
  #inString = false
  #escaped = false
  #damaged = false
  #previous = 0

  constructor(maxBytes: number, lineEnd: number = LF) {
    this.#gatherer = new Gatherer(maxBytes)
    this.#lineEnd = lineEnd
  }

  push(chunk: Buffer): Item[] {
    const items: Item[] = []
    for (let index = 0; index < chunk.length; index++) {
      if (this.#inString) index = this.#skipString(chunk, index)
      const byte = chunk[index]
      if (byte === undefined) break
      if (byte === this.#lineEnd) this.#breakLine()
      else if (byte <= SPACE) this.#indent += Number(this.#atLineStart)
      else {
        if (this.#atLineStart && this.#cutsItemShort(byte)) items.push(this.#take(chunk, index))
        if (!this.#item) this.#between(byte, index)
        if (this.#item && !this.#damaged && this.#closesItem(byte)) items.push(this.#take(chunk, index + 1))
        this.#atLineStart = false
        this.#previous = byte
      }
    }
    if (this.#item) this.#gatherer.add(chunk.subarray(this.#itemIndex()))
    this.#offset += chunk.length
    return items
  }

  end(): Item[] {
    return this.#item ? [{ ...this.#take(Buffer.alloc(0), 0), unfinished: true }] : []
  }

  /** The index of the quote or line end that stops a string, or the chunk's length. */
  #skipString(chunk: Buffer, from: number): number {
    const lineEnd = this.#lineEnd
    let escaped = this.#escaped
    let index = from
    for (; index < chunk.length; index++) {
      const byte = chunk[index]
      if (byte === lineEnd || (byte === QUOTE && !escaped)) break
      escaped = byte === BACKSLASH && !escaped
    }
    this.#escaped = escaped && index === chunk.length
    return index
  }

  #breakLine(): void {
    this.#damaged ||= this.#inString
    this.#inString = false
    this.#atLineStart = true
    this.#indent = 0
    this.#line++
  }

  #cutsItemShort(byte: number): boolean {
    if (!this.#item || this.#indent > this.#item.indent || (byte !== OPEN_OBJECT && byte !== OPEN_LIST)) return false
    return this.#damaged || ![OPEN_LIST, COMMA, COLON].includes(this.#previous)
  }

  #between(byte: number, index: number): void {
    if (byte === OPEN_LIST && !this.#inList) {
      this.#inList = true
      this.#opensList = true
    } else if (byte === CLOSE_LIST) this.#inList = false
    else if (byte !== COMMA && !BYTE_ORDER_MARK.includes(byte)) {
      const indent = this.#atLineStart || !this.#inList ? this.#indent : this.#indent + 1
      this.#item = { start: { offset: this.#offset + index, line: this.#line }, indent }
    }
  }

  #closesItem(byte: number): boolean {
    if (byte === QUOTE) this.#inString = !this.#inString
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.#depth++
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) return --this.#depth <= 0
    return byte === COMMA && this.#depth === 0
  }

  /** Where the open item starts in the current chunk. */
  #itemIndex(): number {
    return Math.max((this.#item?.start.offset ?? 0) - this.#offset, 0)
  }

  #take(chunk: Buffer, stop: number): Item {
    const item = {
      ...this.#gatherer.take(chunk, this.#itemIndex(), stop),
      start: this.#item?.start ?? { offset: this.#offset, line: this.#line },
      end: this.#offset + stop,
      unfinished: false,
      opensList: this.#opensList,
    }
    this.#item = undefined
    this.#depth = 0
    this.#damaged = false
    this.#opensList = false
    return item
  }
}
