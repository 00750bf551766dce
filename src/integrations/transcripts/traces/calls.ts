// A trace shows one call many times: in the model's reply, on the tool's span, and in every later request.
import { isUniqueId, type Result } from '../../../events/call.js'
import { digest } from '../../../events/digest.js'
import { boundedMap } from '../collector.js'
import type { ToolEvent } from '../formats/message-apis.js'
import { contentHash } from '../ids.js'
import { noOutcome } from '../output/result.js'
import { betterResult } from './outcome.js'
import type { ToolRun, TraceMessage } from './span.js'
import { betterInput, conflicts, isSameInput, type TreeSpan } from './tree.js'

/** A span whose session is settled. */
export type SessionSpan = TreeSpan & { session: string; trace: string }

/** All that the spans have shown of one call. */
export interface TracedCall extends ToolRun {
  /** Its tool's span, or else the first span that showed it. */
  span: SessionSpan
  /** Its id in the ledger. */
  storedId: string
  /** It was first seen before the user's last message, so it belongs to an earlier trace. */
  isHistory?: boolean
  /** What the model was told. */
  answer?: Result
}

/** Merges the reports of each call. */
export class CallMerger {
  /** Calls by their content and occurrence, and the latest with each id. A call that was handed over is `true`. */
  readonly #known = boundedMap<number, TracedCall | true>()
  /** The calls that have not been handed over, in the order in which they were first seen. */
  #open = new Set<TracedCall>()

  /** Notes the calls and results in a conversation, and returns the calls. */
  readMessages(messages: readonly TraceMessage[], span: SessionSpan): TracedCall[] {
    const lastPrompt = messages.findLastIndex(({ role, text }) => role === 'user' && text !== '')
    const occurrences = new Map<number, number>()
    const seen: TracedCall[] = []
    const waiting: { event: ToolEvent; call: TracedCall | true }[] = []
    for (const [index, { toolEvents }] of messages.entries()) {
      for (const event of toolEvents) {
        if (event.type === 'call') {
          const call = this.#sighted(event, span, occurrences, index < lastPrompt)
          if (call !== true) seen.push(call)
          waiting.push({ event, call })
          continue
        }
        const at = event.id
          ? waiting.findLastIndex((each) => each.event.id === event.id)
          : waiting.findIndex((each) => each.event.tool === (event.tool ?? each.event.tool))
        const call = at < 0 ? event.id && this.#known.get(idKey(event.id, span)) : waiting.splice(at, 1)[0]?.call
        // Out of its conversation, a reused id cannot show which call an answer is for.
        if (typeof call === 'object' && (at >= 0 || !call.answer)) call.answer = betterResult(call.answer, event.result)
      }
    }
    return seen
  }

  /** Joins the tools' spans of a trace to the calls that its messages `showed`. */
  readToolSpans(spans: readonly SessionSpan[], showed: ReadonlySet<TracedCall>): void {
    const unclaimed = new Map<string | undefined, Set<TracedCall>>()
    for (const call of [...showed].sort((one, other) => Number(one.isHistory) - Number(other.isHistory)))
      if (!call.span.tool) unclaimed.get(call.name)?.add(call) ?? unclaimed.set(call.name, new Set([call]))
    const claims = (span: SessionSpan, fits: (call: TracedCall, run: ToolRun) => boolean): boolean => {
      const run = span.tool ?? {}
      for (const call of unclaimed.get(run.name) ?? []) {
        if ((run.id && call.id && run.id !== call.id) || !fits(call, run)) continue
        unclaimed.get(run.name)?.delete(call)
        join(call, span)
        return true
      }
      return false
    }
    // A span's arguments may be missing, or have defaults filled in, so equal ones only have the first choice.
    const rest = spans
      .filter(
        (span) =>
          !claims(span, (call, run) => (run.id === call.id || !call.isHistory) && isSameInput(call.input, run.input)),
      )
      .filter((span) => !claims(span, (call) => !call.isHistory))
    for (const span of rest) this.#readAlone(span)
  }

  /** The calls that a model asked for, and that nothing shows to have run. */
  get unanswered(): Iterable<TracedCall> {
    return this.#open
  }

  /** Hands over the calls that ran. */
  take(): TracedCall[] {
    const taken = [...this.#open].filter((call) => call.span.tool || call.answer)
    const gone = new Set(taken)
    for (const [key, call] of [...this.#known.entries()])
      if (call !== true && gone.has(call)) this.#known.set(key, true)
    this.#open = new Set([...this.#known.rvalues()].filter((call) => typeof call === 'object'))
    return taken
  }

  #sighted(
    { id, tool, input }: Extract<ToolEvent, { type: 'call' }>,
    span: SessionSpan,
    occurrences: Map<number, number>,
    isHistory: boolean,
  ): TracedCall | true {
    const run = { id, name: tool, input }
    const content = contentKey(run, span)
    const occurrence = occurrences.get(content) ?? 0
    occurrences.set(content, occurrence + 1)
    const key = occurrence === 0 ? content : contentHash(content, occurrence)
    const call = this.#known.get(key) ?? this.#withUniqueId(run, span) ?? this.#add(run, span, isHistory)
    if (call !== true) call.input = betterInput(call.input, input)
    this.#known.set(key, call)
    if (id) this.#known.set(idKey(id, span), call)
    return call
  }

  /** A tool's span whose call no message of its trace shows. An earlier trace may, as when the call awaited approval. */
  #readAlone(span: SessionSpan): void {
    const run = span.tool ?? {}
    const known = run.id ? this.#known.get(idKey(run.id, span)) : undefined
    const isAwaited = typeof known === 'object' && known.name === run.name && awaits(known, span)
    const same = this.#withUniqueId(run, span) ?? (isAwaited ? known : undefined)
    if (same) {
      if (same !== true) join(same, span)
      return
    }
    const call = this.#add(run, span, false)
    if (!run.id) return
    this.#known.set(idKey(run.id, span), call)
    this.#known.set(contentKey(run, span), call)
  }

  /** Some logs reuse even a long id, so the arguments must not conflict. */
  #withUniqueId({ id = '', input }: ToolRun, span: SessionSpan): TracedCall | true | undefined {
    const known = isUniqueId(id) ? this.#known.get(idKey(id, span)) : undefined
    return typeof known === 'object' && conflicts(known.input, input) ? undefined : known
  }

  #add(run: ToolRun, span: SessionSpan, isHistory: boolean): TracedCall {
    // A short id counts only with its session, which a span that is exported later may yet name.
    const storedId = run.id && (isUniqueId(run.id) || span.namesSession) ? run.id : digest(span.trace, run.id, run.name)
    const call = { ...run, span, storedId, isHistory }
    this.#open.add(call)
    return call
  }
}

/** Whether a call with a short id is the one that this span ran, and not an earlier one with the same id. */
function awaits(call: TracedCall, span: SessionSpan): boolean {
  if (!call.span.tool) return !call.answer || isSameInput(call.input, span.tool?.input)
  return call.span.trace !== span.trace && span.start < call.span.end
}

function join(call: TracedCall, span: SessionSpan): void {
  const { input, result } = span.tool ?? {}
  call.input = betterInput(call.input, input)
  // A call that was paused has a second span, for when it ran.
  call.result = call.result?.declined ? (result ?? call.result) : betterResult(call.result, result)
  call.span = span
}

function contentKey({ id = '', name, input }: ToolRun, span: SessionSpan): number {
  return contentHash(idKey(id, span), name, input)
}

function idKey(id: string, { session }: SessionSpan): number {
  return contentHash(id, isUniqueId(id) ? '' : session)
}

/** How a call ended. `hasToolSpans`: its instrumentation writes them. */
export function outcomeOf({ span, result, answer, isHistory }: TracedCall, hasToolSpans: boolean): Result {
  // An answer has no error flag. It cannot pass for a success if the flag is on a span that is unreadable or elsewhere.
  const isDoubtful = answer?.ok && answer.inferred && (span.tool ? result?.declined : isHistory && hasToolSpans)
  if (isDoubtful) return result ?? noOutcome(answer.output)
  return betterResult(result, answer) ?? noOutcome()
}
