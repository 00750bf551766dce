import { isRecord } from '../../../events/json.js'
import type { LogPlace } from '../../../events/log-entry.js'
import { type JsonObject, keywordOf, labelOf, nameOf, objectOf, objectsOf, stringOf, textOf } from '../../fields.js'
import { boundedMap, type LogCollector } from '../collector.js'
import { contentHash, derivedId, derivedSession } from '../ids.js'
import { refusalWords } from '../output/claude-code.js'
import { timeOf } from '../times.js'
import type { FormatReader, LogFormat } from './format.js'
import { type ToolEvent, toolEventsIn } from './message-apis.js'

/** Where a wrapper keeps its messages. */
const LIST_FIELDS = ['messages', 'traj', 'trajectory', 'conversation', 'history', 'turns', 'items', 'input', 'output']
const BODY_FIELDS = ['content', 'text', 'parts', 'tool_calls', 'function_call']
const RESPONSES_ITEM = /^(?:reasoning|\w{1,40}_call(?:_output|_result)?)$/

/** Messages of the OpenAI, Anthropic and Vercel AI APIs, and plain `{ role, text }` turns. */
export const messagesFormat: LogFormat = {
  name: 'messages',
  seekable: false,
  recognises: (record) => isMessage(record) || listOf(record).length > 0,
  reader: (log) => new MessageReader(log),
}

export function isMessage(record: JsonObject): boolean {
  if (typeof record.role === 'string') return BODY_FIELDS.some((field) => field in record)
  return RESPONSES_ITEM.test(keywordOf(record.type) ?? '') && !('tool' in record)
}

/** The messages in a wrapper, or in a logged request followed by its response. */
function listOf(wrapper: JsonObject): JsonObject[] {
  if ('tool' in wrapper) return []
  const sent = isRecord(wrapper.request) ? wrapper.request : wrapper
  const lists = LIST_FIELDS.filter((field) => objectsOf(sent[field]).some(isMessage))
  const [first] = lists
  if (first === undefined) return []
  const response = objectOf(wrapper.response ?? wrapper)
  const replies = [objectsOf(response.choices)[0]?.message, response, first === 'output' ? [] : response.output].flat()
  return [...objectsOf(sent[first]), ...objectsOf(replies).filter(isMessage)]
}

class MessageReader implements FormatReader {
  readonly #log: LogCollector
  readonly #sessions = new SessionNamer()
  /** The session of the single messages that name none. Until its opening is complete, they wait in `#opening`. */
  #session: string | undefined
  #opening: ChatMessage[] = []
  #instructions: string | undefined

  constructor(log: LogCollector) {
    this.#log = log
  }

  read(record: JsonObject, opensList: boolean): void {
    if (isMessage(record)) this.#readSingle(record, opensList)
    else this.#readConversation(record)
  }

  end(): void {
    if (this.#opening.length > 0) this.#releaseOpening()
    this.#session = undefined
    this.#instructions = undefined
  }

  #readConversation(wrapper: JsonObject): void {
    this.end()
    const { place } = this.#log
    const conversation = listOf(wrapper).map((record) => readMessage(record, place, wrapper))
    const { session, known } = this.#sessions.match(conversation)
    for (const message of conversation.slice(known)) collectMessage(message, message.session ?? session, this.#log)
  }

  #readSingle(record: JsonObject, opensList: boolean): void {
    const message = readMessage(record, this.#log.place)
    const isSystem = keywordOf(record.role) === 'system' && namedSession(record) === undefined
    // The opening instructions, given again, begin the next of several conversations joined into one log.
    if (opensList || (isSystem && message.text === this.#instructions)) this.end()
    if (isSystem && this.#session === undefined && this.#opening.length === 0) this.#instructions = message.text
    if (message.session !== undefined) {
      this.end()
      this.#session = message.session
    }
    if (this.#session !== undefined) collectMessage(message, this.#session, this.#log)
    else {
      this.#opening.push(message)
      if (openingLength(this.#opening) !== undefined) this.#releaseOpening()
    }
  }

  #releaseOpening(): void {
    this.#session = this.#sessions.begin(this.#opening)
    for (const message of this.#opening.splice(0)) collectMessage(message, this.#session, this.#log)
  }
}

export const ROLES = new Map<unknown, ChatMessage['role']>([
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['ai', 'assistant'],
  ['model', 'assistant'],
  ['agent', 'assistant'],
  ['system', undefined],
  ['developer', undefined],
  ['tool', undefined],
  ['function', undefined],
])

/** One message, whichever API wrote it. */
export interface ChatMessage {
  /** Absent for instructions and tool results. */
  role?: 'user' | 'assistant'
  text: string
  toolEvents: ToolEvent[]
  session?: string
  scope?: string
  cwd?: string
  at?: string
  place: LogPlace
  /** Its role is unknown, so its text cannot be attributed. */
  hasUnknownRole: boolean
}

/** The session that a message or its wrapper names. */
function namedSession(record: JsonObject): string | undefined {
  const { session, session_id, sessionId, conversation_id, conversationId, thread_id } = record
  return nameOf(session ?? session_id ?? sessionId ?? conversation_id ?? conversationId ?? thread_id)
}

/** Reads a message. Missing fields come from the `wrapper` around its conversation. */
function readMessage(record: JsonObject, place: LogPlace, wrapper: JsonObject = {}): ChatMessage {
  const role = stringOf(record.role)?.trim().toLowerCase()
  return {
    role: ROLES.get(role),
    text: textOf(record.content ?? record.text ?? record.parts),
    toolEvents: toolEventsIn(record),
    session: namedSession(record) ?? namedSession(wrapper),
    scope: nameOf(record.scope ?? wrapper.scope),
    cwd: labelOf(record.cwd ?? wrapper.cwd),
    at: timeIn(record) ?? timeIn(wrapper),
    place,
    hasUnknownRole: role !== undefined && !ROLES.has(role),
  }
}

function timeIn({ at, ts, timestamp, created_at, createdAt }: JsonObject): string | undefined {
  return timeOf(at ?? ts ?? timestamp ?? created_at ?? createdAt)
}

/** Writes a message's results, words and calls to the log, in the order in which they happened. */
export function collectMessage(message: ChatMessage, session: string, log: LogCollector): void {
  const { role, text, scope, cwd, at, place } = message
  if (message.hasUnknownRole) log.addProblem('a message whose role is not user, assistant, system or tool', place)
  if (role === 'assistant') log.addTurn({ role, text, session, at }, { scope, cwd, place })
  for (const event of message.toolEvents) {
    if (event.type === 'result') collectResult(event, message, session, log)
    else if (event.tool) {
      const { tool, input, id = derivedId(tool) } = event
      const call = { tool, input, id, session, scope, cwd, at }
      log.openCall(call, log.countOccurrence(call), place)
    } else log.addProblem('a call that names no tool', place)
  }
  if (role === 'user') log.addTurn({ role, text, session, at }, { scope, cwd, place })
}

function collectResult(
  { id, tool, result }: Extract<ToolEvent, { type: 'result' }>,
  message: ChatMessage,
  session: string,
  log: LogCollector,
): void {
  const open = id
    ? log.pending.withId(id, session)
    : log.pending.calls.find(({ call }) => call.session === session && call.tool === (tool ?? call.tool))
  if (!open) return
  log.closeCall(open, result)
  const text = refusalWords(result)
  const { scope, cwd, at, place } = message
  const refused = { tool: open.call.tool, input: open.call.input }
  if (text) log.addTurn({ role: 'user', text, session, at }, { refused, scope, cwd, place })
}

/** Runs of one task open alike for a turn or two. With many more, a growing chat would keep changing its id. */
const OPENING_TURNS = 6
/** Bounds what is held back in a log with neither turns nor results. */
const OPENING_MESSAGES = 200
/** How many conversations with one opening are tried as the start of a new one. */
const CONTINUATIONS_TRIED = 8

/** How many messages make up a conversation's opening: up to its first result. Undefined until it is complete. */
function openingLength(messages: readonly ChatMessage[]): number | undefined {
  let turns = 0
  const last = messages.findIndex(({ role, toolEvents }, index) => {
    turns += Number(role !== undefined)
    return turns >= OPENING_TURNS || index >= OPENING_MESSAGES || toolEvents.some(({ type }) => type === 'result')
  })
  return last < 0 ? undefined : last + 1
}

/** Names the conversations of one log that came without a session id. */
class SessionNamer {
  readonly #openings = boundedMap<string, number>()
  readonly #known = boundedMap<string, { length: number; content: number }>()

  /** A new session for a conversation that opens this way. */
  begin(messages: readonly ChatMessage[]): string {
    const base = openingId(messages)
    const earlier = this.#openings.get(base) ?? 0
    this.#openings.set(base, earlier + 1)
    return numbered(base, earlier)
  }

  /**
   * The session of a whole conversation, and how many of its messages an earlier record already held.
   * A log of requests repeats the conversation so far on every line.
   */
  match(messages: readonly ChatMessage[]): { session: string; known: number } {
    const named = messages[0]?.session
    const candidates = named === undefined ? this.#latest(openingId(messages)) : [named]
    const continued = candidates.find((session) => this.#continues(session, messages))
    const session = continued ?? named ?? this.begin(messages)
    const known = continued === undefined ? 0 : (this.#known.get(session)?.length ?? 0)
    this.#known.set(session, { length: messages.length, content: outlineHash(messages) })
    return { session, known }
  }

  #latest(base: string): string[] {
    const count = this.#openings.get(base) ?? 0
    return Array.from({ length: Math.min(count, CONTINUATIONS_TRIED) }, (_, back) => numbered(base, count - 1 - back))
  }

  #continues(session: string, messages: readonly ChatMessage[]): boolean {
    const known = this.#known.get(session)
    return (
      known !== undefined &&
      known.length <= messages.length &&
      known.content === outlineHash(messages.slice(0, known.length))
    )
  }
}

function numbered(base: string, earlier: number): string {
  return earlier === 0 ? base : `${base}-${earlier + 1}`
}

function openingId(messages: readonly ChatMessage[]): string {
  const opening = messages.slice(0, openingLength(messages))
  return derivedSession(opening.map(({ text, at, toolEvents }) => [text, at, toolEvents.map(contentOf)]))
}

/** Lengths stand in for long texts, which tells conversations apart at a fraction of the cost. */
function outlineHash(messages: readonly ChatMessage[]): number {
  const outline = messages.map(({ role, text, toolEvents }) => [
    role ? text : text.length,
    toolEvents.map((event) => (event.type === 'call' ? contentOf(event) : event.result.output?.length)),
  ])
  return contentHash(outline)
}

function contentOf(event: ToolEvent): unknown[] {
  return event.type === 'call' ? [event.id, event.tool, event.input] : [event.id, event.result.output]
}
