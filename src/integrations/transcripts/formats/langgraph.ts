import { type JsonObject, objectOf, objectsOf } from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { contentHash, derivedSession } from '../ids.js'
import { SpanBuffer } from '../traces/buffer.js'
import { langChainMessage } from '../traces/langchain.js'
import { messagesIn } from '../traces/messages.js'
import { periodOf, type Span, type TraceMessage } from '../traces/span.js'
import { snakeCased, threadIn } from '../traces/values.js'
import type { FormatReader, LogFormat } from './format.js'

type Conversation = Pick<Span, 'input' | 'session' | 'place'>

/** Bounds what is held of a log of single messages. No real conversation is as long. */
const MAX_MESSAGES = 100_000
/** The fields of Python's `StateSnapshot`. */
const SNAPSHOT_FIELDS = ['values', 'next', 'config', 'metadata', 'created_at']

/** LangGraph's state, its snapshots, checkpoints and streamed updates, and bare lists of LangChain's messages. */
export const langGraphFormat: LogFormat = {
  name: 'langgraph',
  seekable: false,
  recognises: (record) =>
    !('tool' in record) &&
    (isSingle(record) || isSnapshot(record) || holdsMessages(stateIn(record)) || updatesIn(record).length > 0),
  reader: (log) => new StateReader(log),
}

/** The snapshot in a list, since Python writes a named tuple as one. */
export function snapshotIn(list: unknown[]): JsonObject | undefined {
  const snapshot = Object.fromEntries(SNAPSHOT_FIELDS.map((field, index) => [field, list[index]]))
  return Array.isArray(snapshot.next) && 'configurable' in objectOf(snapshot.config) ? snapshot : undefined
}

/** Plain turns and Claude Code's notices may have the same types, beside a role or a subtype. */
function isSingle(record: JsonObject): boolean {
  return !('role' in record || 'subtype' in record) && langChainMessage(record) !== undefined
}

/** It has no messages at the start of a history, and may have them in a model API's form. */
function isSnapshot(record: JsonObject): boolean {
  return (
    ('values' in record && 'next' in record) ||
    'channel_values' in record ||
    'channel_values' in objectOf(record.checkpoint)
  )
}

function stateIn(record: JsonObject): JsonObject {
  return objectOf(
    record.values ?? record.channel_values ?? objectOf(record.checkpoint).channel_values ?? record.state ?? record,
  )
}

function holdsMessages({ messages }: JsonObject): boolean {
  return objectsOf(messages).some(isSingle)
}

/** An update has the new messages under the name of the node that wrote them. */
function updatesIn(record: JsonObject): JsonObject[] {
  return objectsOf(Object.values(record)).filter(holdsMessages)
}

/** Each state is read as a span of its conversation, so that the messages which a history repeats count once. */
class StateReader implements FormatReader {
  readonly #log: LogCollector
  readonly #buffer: SpanBuffer
  #states = 0
  /** The conversation that single messages and updates add to. */
  #growing: (Conversation & { seen: Set<number> }) | undefined

  constructor(log: LogCollector) {
    this.#log = log
    this.#buffer = new SpanBuffer(log)
  }

  read(record: JsonObject, opensList: boolean): void {
    if (opensList) this.#endGrowing()
    const { config, checkpoint, metadata, updated_at, created_at, ts } = snakeCased(record)
    const session = [objectOf(config).configurable, record, checkpoint, metadata].map(threadIn).find(Boolean)
    if (isSingle(record)) {
      this.#grow(messagesIn(record), session)
      return
    }
    const state = stateIn(record)
    for (const { messages } of isSnapshot(record) || holdsMessages(state) ? [state] : updatesIn(record)) {
      const input = messagesIn(messages)
      if (input.length < objectsOf(messages).length) this.#log.addProblem('a message of an unknown type')
      const isWhole = input[0]?.role !== 'assistant' && input[0]?.toolEvents.length === 0
      if (isWhole || config) {
        this.#endGrowing()
        const time = updated_at ?? created_at ?? ts ?? objectOf(checkpoint).ts
        this.#add({ input, session, place: this.#log.place }, time)
      } else this.#grow(input, session)
    }
  }

  end(): void {
    this.#endGrowing()
    this.#buffer.end()
  }

  #grow(messages: TraceMessage[], session: string | undefined): void {
    if (session !== this.#growing?.session || (this.#growing?.input.length ?? 0) >= MAX_MESSAGES) this.#endGrowing()
    this.#growing ??= { input: [], session, place: this.#log.place, seen: new Set() }
    const { input, seen } = this.#growing
    for (const message of messages) {
      const key = contentHash(message)
      if (message.id === undefined || !seen.has(key)) input.push(message)
      seen.add(key)
    }
  }

  #endGrowing(): void {
    if (this.#growing) this.#add(this.#growing)
    this.#growing = undefined
  }

  #add({ input, session = openingOf(input), place }: Conversation, time?: unknown): void {
    const id = String(this.#states++)
    this.#buffer.add({
      id,
      trace: session,
      session,
      input,
      output: [],
      remedy: 'save whole messages',
      place,
      ...periodOf(time),
    })
  }
}

/** The first message's id, or else the conversation up to its first answer from a tool. */
function openingOf(messages: readonly TraceMessage[]): string {
  const answer = messages.findIndex(({ toolEvents }) => toolEvents.some(({ type }) => type === 'result'))
  const opening = messages.slice(0, answer + 1 || undefined)
  return messages[0]?.id ?? derivedSession(opening)
}
