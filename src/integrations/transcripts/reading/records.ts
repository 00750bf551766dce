import { isObject, type JsonObject, parseRecord } from '../../fields.js'
import type { Log } from '../collector.js'
import type { Format, Reader } from '../formats/format.js'
import { FORMATS } from '../formats/index.js'
import { messages } from '../formats/messages.js'
import type { Item } from '../json/split-values.js'

/** Hands each record to the format that knows it, so that logs of several hosts can be joined into one. */
export class Records {
  /** The format of the first record that was recognised. */
  format: Format | undefined
  /** No format met so far needs the records before a mark. */
  seekable = true
  /** The first record that no format knew. */
  stranger: JsonObject | undefined
  #current: Format | undefined
  readonly #readers = new Map<Format, Reader>()
  readonly #log: Log

  constructor(log: Log, format?: Format) {
    this.#log = log
    this.format = format
    this.#current = format
  }

  /** Reads one piece of the log. False when it held no JSON record, which is then a problem. */
  read(item: Item): boolean {
    if (item.text !== undefined && !/\S/.test(item.text)) return true
    this.#log.enter(item.start)
    const parsed = parseRecord(item)
    if ('reason' in parsed) {
      this.#log.problem(parsed.reason)
      return false
    }
    if (!Array.isArray(parsed.value)) this.#dispatch(parsed.value, item.opensList ?? false)
    else this.#dispatchList(parsed.value)
    return true
  }

  end(): void {
    for (const reader of this.#readers.values()) reader.end?.()
    for (const open of this.#log.waiting.all()) this.#log.giveUp(open)
  }

  #dispatchList(list: unknown[]): void {
    const conversation = { messages: list }
    if (messages.recognises(conversation)) {
      this.#dispatch(conversation, false)
      return
    }
    for (const [index, element] of list.entries()) {
      if (Array.isArray(element)) this.#dispatchList(element)
      else if (isObject(element)) this.#dispatch(element, index === 0)
    }
    if (list.some((element) => typeof element !== 'object' || element === null)) this.#log.problem('not a JSON object')
  }

  #formatOf(record: JsonObject): Format | undefined {
    const current = this.#current
    if (current?.recognises(record) || current?.keeps?.(record)) return current
    return FORMATS.find((format) => format.recognises(record))
  }

  #dispatch(record: JsonObject, opensList: boolean): void {
    const format = this.#formatOf(record)
    if (!format) {
      this.stranger ??= record
      // Hosts add kinds of record with every release; elsewhere an unknown record is a mistake worth knowing of.
      if (!this.#current?.seekable) this.#log.problem('not a call or a message')
      return
    }
    if (this.#current && format !== this.#current) {
      this.#log.context = { sightings: this.#log.context.sightings }
      this.seekable = false
    }
    this.format ??= format
    this.#current = format
    this.seekable &&= format.seekable
    this.#readerOf(format).read(record, opensList)
  }

  #readerOf(format: Format): Reader {
    const reader = this.#readers.get(format) ?? format.reader(this.#log)
    this.#readers.set(format, reader)
    return reader
  }
}
