import type { Result } from '../../../events/call.js'
import type { LogPlace } from '../../../events/log-entry.js'
import { nameOf } from '../../fields.js'
import type { ChatMessage } from '../formats/messages.js'
import { timeOf } from '../times.js'

/** A step of a trace: an OpenTelemetry span, a LangSmith run or a LangGraph state. */
export interface Span extends Period {
  id: string
  parent?: string
  /** Absent when only the chain of parents shows it. */
  trace?: string
  session?: string
  /** The instrumentation that wrote it. */
  library?: string
  /** It is one request to a model. */
  isModel?: boolean
  tool?: ToolRun
  input: TraceMessage[]
  output: TraceMessage[]
  /** What to switch on if its calls have no arguments. */
  remedy: string
  place: LogPlace
}

export interface Period {
  /** The start, as `timeOf` gives it. */
  at?: string
  /** Milliseconds with their fraction, since spans often start within the same one. 0 if unknown. */
  start: number
  end: number
}

/** What a tool's own span says of its call. */
export interface ToolRun {
  id?: string
  name?: string
  /** Absent when the arguments were not recorded. */
  input?: unknown
  /** Absent when the span ended without an error, and the output was not recorded. */
  result?: Result
}

/** A message in a span. A call in it has no `input` when its arguments were not recorded. */
export interface TraceMessage extends Pick<ChatMessage, 'role' | 'text' | 'toolEvents'> {
  /** LangGraph gives each message one. */
  id?: string
}

/** A time to the millisecond, in ISO form or as the start of nanoseconds since 1970, and its further digits. */
const PRECISE_TIME = /^(\d{13}(?=\d{6}$)|.{10,20}:\d\d\.\d{3})(\d{1,6})/

export function periodOf(start: unknown, end?: unknown): Period {
  const [from, to] = [momentOf(start), momentOf(end)]
  return { at: from.at, start: from.milliseconds, end: to.milliseconds || from.milliseconds }
}

function momentOf(time: unknown): { at?: string; milliseconds: number } {
  const text = nameOf(time)
  const fraction = PRECISE_TIME.exec(text ?? '')?.[2] ?? 0
  // A number cannot hold nanoseconds exactly, so they are taken off first.
  const at = timeOf(text?.replace(PRECISE_TIME, '$1') ?? time)
  return { at, milliseconds: Date.parse(at ?? '') + Number(`0.${fraction}`) || 0 }
}
