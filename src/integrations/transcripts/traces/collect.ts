// Turns whole traces into calls and turns, each once and in the order in which they happened.
import { isUniqueId } from '../../../events/call.js'
import { boundedMap, type LogCollector } from '../collector.js'
import { contentHash } from '../ids.js'
import { CallMerger, outcomeOf, type SessionSpan, type TracedCall } from './calls.js'
import type { Span, TraceMessage } from './span.js'
import { arrange, type TreeSpan } from './tree.js'
import { isEmptyObject } from './values.js'

/** Something to write to the log, and when it happened. */
interface Step {
  time: number
  write(): void
}

export class TraceCollector {
  readonly #log: LogCollector
  readonly #calls = new CallMerger()
  /** The session in which each of a model's replies was seen, for traces that name none. */
  readonly #sessions = boundedMap<number, string>()
  readonly #turns = boundedMap<number, true>()
  readonly #librariesWithToolSpans = new Set<string | undefined>()
  /** The calls that have no arguments, by what to switch on. */
  readonly #leftOut = new Map<string, { span: Span; count: number }>()

  constructor(log: LogCollector) {
    this.#log = log
  }

  collect(traces: readonly [id: string, spans: Span[]][]): void {
    const arranged = traces
      .map(([id, spans]) => ({ id, spans: arrange(spans) }))
      .sort((one, other) => (one.spans[0]?.start ?? 0) - (other.spans[0]?.start ?? 0))
    const turns = arranged.flatMap(({ id, spans }) => this.#readTrace(this.#withSessions(id, spans)))
    const calls = this.#calls.take().map((call) => ({ time: call.span.start, write: () => this.#writeCall(call) }))
    for (const { write } of [...turns, ...calls].sort((one, other) => one.time - other.time)) write()
  }

  end(): void {
    for (const call of this.#calls.unanswered) if (call.input === undefined) this.#leaveOut(call)
    for (const [remedy, { span, count }] of this.#leftOut) {
      const calls =
        count === 1 ? '1 tool call has no arguments, and was' : `${count} tool calls have no arguments, and were`
      this.#log.addProblem(`${calls} left out. To learn from them, ${remedy}`, span.place)
    }
  }

  #withSessions(trace: string, spans: TreeSpan[]): SessionSpan[] {
    const top = spans.filter(({ under }) => !under)
    const history = top.find(({ input }) => input.length > 0)?.input ?? []
    // Hardwon's LangChain adapter names a session without a thread in the same way.
    const opening = top.map(({ input }) => input[0]?.id).find(Boolean)
    const callKeys = top.flatMap(({ tool }) => uniqueKeys([tool?.id]))
    const session =
      top.find((span) => span.session)?.session ??
      opening ??
      [...replyKeys(history), ...callKeys].map((key) => this.#sessions.get(key)).findLast(Boolean) ??
      trace
    const last = top.findLast(({ isModel }) => isModel)
    for (const key of [...replyKeys(last ? [...last.input, ...last.output] : []), ...callKeys])
      this.#sessions.set(key, session)
    const isOpened = session === opening
    return spans.map((span) => ({
      ...span,
      trace,
      session: span.session ?? session,
      namesSession: span.namesSession || isOpened,
    }))
  }

  #readTrace(spans: SessionSpan[]): Step[] {
    const shown = new Set<TracedCall>()
    const read = (messages: TraceMessage[], span: SessionSpan): void => {
      for (const call of this.#calls.readMessages(messages, span)) shown.add(call)
    }
    for (const span of spans) read(span.isModel ? [...span.input, ...span.output] : span.input, span)
    // What a chain or an agent returns sums up its steps, which have dated the calls better.
    for (const span of spans.toReversed()) if (!span.isModel) read(span.output, span)
    // Where inputs are hidden, some libraries record them as empty.
    const hasInputs = spans.some(({ input, tool }) => input.length > 0 || !isEmptyObject(tool?.input ?? {}))
    const toolSpans = spans.filter(({ tool }) => tool)
    for (const { library } of toolSpans) this.#librariesWithToolSpans.add(library)
    const withoutInput = (span: SessionSpan): SessionSpan => ({ ...span, tool: { ...span.tool, input: undefined } })
    this.#calls.readToolSpans(hasInputs ? toolSpans : toolSpans.map(withoutInput), shown)
    return this.#turnsIn(spans.filter(({ under }) => !under))
  }

  #turnsIn(spans: SessionSpan[]): Step[] {
    const models = spans.filter(({ isModel }) => isModel)
    return spans.flatMap((span) => {
      const isOutermost = !span.isPrompted && span.input.some(({ role }) => role === 'user')
      const heard = isOutermost ? span.input : []
      const replies = span.isModel || (isOutermost && models.length === 0) ? span.output : []
      const lastReply = heard.findLastIndex(({ role }) => role === 'assistant')
      const occurrences = new Map<number, number>()
      return [...heard, ...replies].flatMap(({ role, text }, index) => {
        const isReply = index >= heard.length
        if (!role || text === '' || (isReply && role === 'user')) return []
        const content = contentHash(span.session, role, text)
        const occurrence = (occurrences.get(content) ?? 0) + 1
        occurrences.set(content, occurrence)
        const key = contentHash(content, occurrence)
        if (this.#turns.has(key)) return []
        this.#turns.set(key, true)
        // A model's span is exported before its parents, so its time stays the same as a log grows. The history has
        // no time, by which the ledger knows it for a repeat of an earlier log's turns.
        const { at } = models.find(({ start }) => start >= span.start) ?? span
        const turn = { role, text, session: span.session, at: index > lastReply ? at : undefined }
        const time = isReply && !span.isModel ? span.end : span.start
        return [{ time, write: () => this.#log.addTurn(turn, { place: span.place }) }]
      })
    })
  }

  #writeCall(traced: TracedCall): void {
    const { name: tool, input, storedId: id, span } = traced
    const { session, at, under, place } = span
    const result = outcomeOf(traced, this.#librariesWithToolSpans.has(span.library))
    if (!tool) this.#log.addProblem('a call that names no tool', place)
    else if (input === undefined) this.#leaveOut(traced)
    else {
      const call = { tool, input, id, session, agent: under && (under.tool?.id ?? under.id), at }
      this.#log.addCall(call, result, this.#log.countOccurrence(call), place)
    }
  }

  #leaveOut({ span }: TracedCall): void {
    const earlier = this.#leftOut.get(span.remedy) ?? { span, count: 0 }
    this.#leftOut.set(span.remedy, { ...earlier, count: earlier.count + 1 })
  }
}

/** What shows that a conversation goes on from an earlier one: each reply with all before it, and each unique id. */
function replyKeys(messages: readonly TraceMessage[]): number[] {
  let prefix = 0
  return messages.flatMap(({ role, text, toolEvents }) => {
    const ids = toolEvents.map(({ id }) => id)
    if (role) prefix = contentHash(prefix, role, text, ids)
    return [...(role === 'assistant' ? [prefix] : []), ...uniqueKeys(ids)]
  })
}

function uniqueKeys(ids: readonly (string | undefined)[]): number[] {
  return ids.filter((id) => id && isUniqueId(id)).map((id) => contentHash(id))
}
