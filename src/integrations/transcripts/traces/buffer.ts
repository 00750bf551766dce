import type { LogCollector } from '../collector.js'
import { contentHash } from '../ids.js'
import { TraceCollector } from './collect.js'
import type { Span, TraceMessage } from './span.js'

/** Hours of a busy service, in a few hundred megabytes. */
const MAX_SPANS = 100_000
const MAX_CHARS = 128 * 1024 * 1024
/** What a span's reference to a message that is held already costs. */
const REFERENCE_CHARS = 8

/** Holds spans until the log ends or there are too many, since the parts of a trace come in any order. */
export class SpanBuffer {
  readonly #collector: TraceCollector
  readonly #spans = new Map<string, Span>()
  /** Each request to a model repeats the conversation so far, so equal messages are held once. */
  readonly #messages = new Map<number, TraceMessage>()
  #chars = 0

  constructor(log: LogCollector) {
    this.#collector = new TraceCollector(log)
  }

  add(span: Span): void {
    // A run may be exported as it starts, and again as it ends.
    const copy = this.#spans.get(keyOf(span.trace, span.id))
    if (!copy || copy.end <= span.end) this.#hold(span)
    if (this.#spans.size > MAX_SPANS || this.#chars > MAX_CHARS) this.#releaseHalf()
  }

  end(): void {
    this.#collector.collect(this.#takeTraces())
    this.#collector.end()
  }

  #hold(span: Span): void {
    const share = (messages: TraceMessage[]): TraceMessage[] => messages.map((message) => this.#shared(message))
    this.#spans.set(keyOf(span.trace, span.id), { ...span, input: share(span.input), output: share(span.output) })
    this.#chars += JSON.stringify(span.tool ?? '').length
  }

  #shared(message: TraceMessage): TraceMessage {
    const text = JSON.stringify(message)
    const key = contentHash(text)
    const held = this.#messages.get(key)
    this.#chars += held ? REFERENCE_CHARS : text.length
    if (!held) this.#messages.set(key, message)
    return held ?? message
  }

  /** The traces that came first are the likeliest to be whole. */
  #releaseHalf(): void {
    const traces = this.#takeTraces()
    const kept = traces.splice(Math.ceil(traces.length / 2))
    this.#collector.collect(traces)
    for (const [, spans] of kept) for (const span of spans) this.#hold(span)
  }

  #takeTraces(): [id: string, spans: Span[]][] {
    const traces = new Map<string, Span[]>()
    for (const span of this.#spans.values()) {
      const id = span.trace ?? this.#rootOf(span)
      traces.get(id)?.push(span) ?? traces.set(id, [span])
    }
    this.#spans.clear()
    this.#messages.clear()
    this.#chars = 0
    return [...traces]
  }

  #rootOf(span: Span): string {
    const chain = new Set<string>()
    let id = span.id
    for (
      let next = span.parent;
      next !== undefined && !chain.has(next);
      next = this.#spans.get(keyOf(undefined, id))?.parent
    ) {
      id = next
      chain.add(id)
    }
    return id
  }
}

function keyOf(trace: string | undefined, id: string): string {
  return `${trace ?? ''} ${id}`
}
