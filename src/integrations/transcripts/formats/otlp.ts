import { type JsonObject, keywordOf, nameOf, objectOf, objectsOf, stringOf } from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { derivedId } from '../ids.js'
import { SpanBuffer } from '../traces/buffer.js'
import { meaningOf, type RawSpan, sessionIn } from '../traces/conventions.js'
import { periodOf } from '../traces/span.js'
import { snakeCased } from '../traces/values.js'
import type { FormatReader, LogFormat } from './format.js'

const STATUSES: RawSpan['status'][] = ['unset', 'ok', 'error']

/** OpenTelemetry spans: OTLP JSON as one document or a batch a line, or single spans as Python's SDK prints them. */
export const otlpFormat: LogFormat = {
  name: 'otlp',
  seekable: false,
  recognises: (record) => batchesIn(record) !== undefined || isSpan(record),
  // A collector may write its other signals to the same file.
  keeps: (record) => Object.keys(record).some((field) => /^resource_?(?:spans|logs|metrics)$/i.test(field)),
  reader: (log) => new OtlpReader(log),
}

function batchesIn({ resourceSpans, resource_spans }: JsonObject): unknown[] | undefined {
  return [resourceSpans, resource_spans].find(Array.isArray)
}

function isSpan({ attributes, spanId, span_id, context, tool }: JsonObject): boolean {
  return !tool && typeof attributes === 'object' && typeof (spanId ?? span_id ?? objectOf(context).span_id) === 'string'
}

class OtlpReader implements FormatReader {
  readonly #log: LogCollector
  readonly #buffer: SpanBuffer
  #hasAgentSpans = false

  constructor(log: LogCollector) {
    this.#log = log
    this.#buffer = new SpanBuffer(log)
  }

  read(record: JsonObject): void {
    if (isSpan(record)) this.#readSpan(snakeCased(record))
    for (const batch of objectsOf(batchesIn(record)).map(snakeCased)) {
      for (const group of objectsOf(batch.scope_spans ?? batch.instrumentation_library_spans).map(snakeCased)) {
        const library = stringOf(objectOf(group.scope ?? group.instrumentation_library).name)
        const session = sessionIn(attributesOf(objectOf(batch.resource).attributes))
        for (const span of objectsOf(group.spans)) this.#readSpan(snakeCased(span), library, session)
      }
    }
  }

  end(): void {
    this.#buffer.end()
    if (!this.#hasAgentSpans)
      this.#log.addProblem('no span is of a model or a tool: add OpenTelemetry GenAI or OpenInference instrumentation')
  }

  #readSpan(span: JsonObject, library?: string, resourceSession?: string): void {
    const { trace_id, span_id } = { ...objectOf(span.context), ...span }
    const attributes = attributesOf(span.attributes)
    const { code, status_code, message, description } = snakeCased(span.status)
    const events = new Map(objectsOf(span.events).map((event) => [event.name, attributesOf(event.attributes)]))
    const meaning = meaningOf({
      name: stringOf(span.name) ?? '',
      library,
      attributes,
      events,
      status: statusOf(code ?? status_code ?? span.status_code ?? stringOf(span.status)),
      statusMessage: stringOf(message ?? description ?? span.status_message),
    })
    this.#hasAgentSpans ||= meaning !== undefined
    const parent = nameOf(span.parent_span_id ?? span.parent_id)
    this.#buffer.add({
      id: nameOf(span_id) ?? derivedId(span),
      parent,
      trace: nameOf(trace_id),
      session: sessionIn(attributes) ?? (parent ? undefined : resourceSession),
      library,
      place: this.#log.place,
      ...periodOf(span.start_time_unix_nano ?? span.start_time, span.end_time_unix_nano ?? span.end_time),
      // Any other span may still join a tool's span to the one that names the session.
      ...(meaning ?? { input: [], output: [], remedy: '' }),
    })
  }
}

/** The specification has numbers, and Protobuf's own JSON has names such as `STATUS_CODE_ERROR`. */
function statusOf(code: unknown): RawSpan['status'] {
  const word = keywordOf(nameOf(code ?? 0))?.replace(/^status_code_/, '')
  return STATUSES.find((status, number) => word === status || word === String(number)) ?? 'unreadable'
}

/** Attributes as OTLP's list of keys and typed values, or as a plain object. */
function attributesOf(attributes: unknown): JsonObject {
  if (!Array.isArray(attributes)) return objectOf(attributes)
  return Object.fromEntries(objectsOf(attributes).map(({ key, value }) => [stringOf(key), plainValue(value)]))
}

function plainValue(typed: unknown): unknown {
  if (typeof typed !== 'object') return typed
  const [type = '', value] = Object.entries(objectOf(typed))[0] ?? []
  if (type.startsWith('array')) return objectsOf(objectOf(value).values).map(plainValue)
  if (type.startsWith('kvlist')) return attributesOf(objectOf(value).values)
  // An integer is written as text, and stays so if a number would round it.
  return type.startsWith('int') && typeof value === 'string' && Number.isSafeInteger(Number(value))
    ? Number(value)
    : value
}
