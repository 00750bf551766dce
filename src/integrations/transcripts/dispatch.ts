import { isRecord } from '../../events/json.js'
import type { JsonObject } from '../fields.js'
import type { LogCollector } from './collector.js'
import type { FormatReader, LogFormat } from './formats/format.js'
import { FORMATS } from './formats/index.js'
import { snapshotIn } from './formats/langgraph.js'
import { messagesFormat } from './formats/messages.js'
import type { LogRecord } from './records.js'

/** Hands each record to the format that knows it, so that logs of several hosts can be joined into one. */
export class FormatDispatcher {
  /** The format of the first record that was recognised. */
  format: LogFormat | undefined
  /** Every format met so far can be read from the middle of a log. */
  seekable = true
  /** The first record that no format knew. */
  firstUnknown: JsonObject | undefined
  #current: LogFormat | undefined
  readonly #readers = new Map<LogFormat, FormatReader>()
  readonly #log: LogCollector

  /** `formatName` is the format of a log that is resumed. */
  constructor(log: LogCollector, formatName?: string) {
    this.#log = log
    this.format = FORMATS.find(({ name }) => name === formatName)
    this.#current = this.format
  }

  read({ segment: { start, opensList = false }, value, problem }: LogRecord): void {
    if (!value && !problem) return
    this.#log.startRecord(start)
    if (problem) this.#log.addProblem(problem)
    else if (Array.isArray(value)) this.#dispatchList(value)
    else if (value) this.#dispatch(value, opensList)
  }

  end(): void {
    for (const reader of this.#readers.values()) reader.end?.()
    for (const call of this.#log.pending.calls) this.#log.giveUp(call)
  }

  #dispatchList(list: unknown[]): void {
    const conversation = { messages: list }
    const whole = messagesFormat.recognises(conversation) ? conversation : snapshotIn(list)
    if (whole) {
      this.#dispatch(whole, false)
      return
    }
    for (const [index, element] of list.entries()) {
      if (Array.isArray(element)) this.#dispatchList(element)
      else if (isRecord(element)) this.#dispatch(element, index === 0)
    }
    if (list.some((element) => typeof element !== 'object' || element === null))
      this.#log.addProblem('not a JSON object')
  }

  #dispatch(record: JsonObject, opensList: boolean): void {
    const current = this.#current
    const isCurrent = current?.recognises(record) || current?.keeps?.(record)
    const format = isCurrent ? current : FORMATS.find((each) => each.recognises(record))
    if (!format) {
      this.firstUnknown ??= record
      // Hosts add kinds of record with every release; elsewhere an unknown record is a mistake worth knowing of.
      if (!current?.seekable) this.#log.addProblem('not a call or a message')
      return
    }
    if (current && format !== current) {
      this.#log.context = { sightings: this.#log.context.sightings }
      this.seekable = false
    }
    this.format ??= format
    this.#current = format
    this.seekable &&= format.seekable
    const reader = this.#readers.get(format) ?? format.reader(this.#log)
    this.#readers.set(format, reader)
    reader.read(record, opensList)
  }
}
