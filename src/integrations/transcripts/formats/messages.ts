import type { LogPlace } from '../../../events/log-entry.js'
import {
  isObject,
  type JsonObject,
  keywordOf,
  labelOf,
  nameOf,
  objectOf,
  objectsOf,
  stringOf,
  textOf,
} from '../../fields.js'
import type { Log } from '../collector.js'
import { digest, madeUpId, madeUpSession, Recent } from '../ids.js'
import { refusalWords } from '../output/claude-code.js'
import { timeOf } from '../times.js'
import type { Format, Reader } from './format.js'
import { anthropic, type Dialect, openAiChat, openAiResponses, type Step, vercelAi } from './message-apis.js'

/** Where a wrapper keeps its messages. */
const LIST_FIELDS = ['messages', 'traj', 'trajectory', 'conversation', 'history', 'turns', 'items', 'input', 'output']
const BODY_FIELDS = ['content', 'text', 'parts', 'tool_calls', 'function_call']
const RESPONSES_ITEM = /^(?:reasoning|\w{1,40}_call(?:_output|_result)?)$/

/** Messages of the OpenAI, Anthropic and Vercel AI APIs, and plain `{ role, text }` turns. */
export const messages: Format = {
  name: 'messages',
  seekable: false,
  recognises: (record) => isMessage(record) || listOf(record).length > 0,
  reader: (log) => new MessageReader(log),
}

function isMessage(record: JsonObject): boolean {
  if (typeof record.role === 'string') return BODY_FIELDS.some((field) => field in record)
  return RESPONSES_ITEM.test(keywordOf(record.type) ?? '') && !('tool' in record)
}

/** The messages in a wrapper, or in a logged request followed by its response. */
function listOf(wrapper: JsonObject): JsonObject[] {
  if ('tool' in wrapper) return []
  const sent = isObject(wrapper.request) ? wrapper.request : wrapper
  const lists = LIST_FIELDS.filter((field) => objectsOf(sent[field]).some(isMessage))
  const [first] = lists
  if (first === undefined) return []
  const response = objectOf(wrapper.response ?? wrapper)
  const replies = [objectsOf(response.choices)[0]?.message, response, first === 'output' ? [] : response.output].flat()
  return [...objectsOf(sent[first]), ...objectsOf(replies).filter(isMessage)]
}

class MessageReader implements Reader {
  readonly #log: Log
  readonly #sessions = new Sessions()
  /** Of the loose messages that name no session: their session once it is known, and until then themselves. */
  #session: string | undefined
  #opening: Message[] = []
  #instructions: string | undefined

  constructor(log: Log) {
    this.#log = log
  }

  read(record: JsonObject, opensList: boolean): void {
    if (isMessage(record)) this.#readLoose(record, opensList)
    else this.#readConversation(record)
  }

  end(): void {
    if (this.#opening.length > 0) this.#settle()
    this.#session = undefined
    this.#instructions = undefined
  }

  #readConversation(wrapper: JsonObject): void {
    this.end()
    const { place } = this.#log
    const conversation = listOf(wrapper).map((record) => readMessage(record, place, wrapper))
    const { session, told } = this.#sessions.place(conversation)
    for (const message of conversation.slice(told)) tell(message, message.session ?? session, this.#log)
  }

  #readLoose(record: JsonObject, opensList: boolean): void {
    const message = readMessage(record, this.#log.place)
    const isSystem = keywordOf(record.role) === 'system' && sessionOf(record) === undefined
    // The opening instructions, given again, begin the next of several conversations joined into one log.
    if (opensList || (isSystem && message.text === this.#instructions)) this.end()
    if (isSystem && this.#session === undefined && this.#opening.length === 0) this.#instructions = message.text
    if (message.session !== undefined) {
      this.end()
      this.#session = message.session
    }
    if (this.#session !== undefined) tell(message, this.#session, this.#log)
    else {
      this.#opening.push(message)
      if (openingLength(this.#opening) !== undefined) this.#settle()
    }
  }

  #settle(): void {
    this.#session = this.#sessions.begin(this.#opening)
    for (const message of this.#opening.splice(0)) tell(message, this.#session, this.#log)
  }
}

/** A conversation's first messages do not show whose API it is, so each message is put to all of them. */
const DIALECTS: readonly Dialect[] = [openAiChat, openAiResponses, anthropic, vercelAi]

const ROLES = new Map<unknown, Message['role']>([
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
export interface Message {
  /** Absent for instructions and tool results. */
  role?: 'user' | 'assistant'
  text: string
  steps: Step[]
  session?: string
  scope?: string
  cwd?: string
  at?: string
  place: LogPlace
  /** Its role is none that is known, so its words cannot be given to anyone. */
  stray: boolean
}

/** The session that a message or its wrapper names. */
export function sessionOf(record: JsonObject): string | undefined {
  const { session, session_id, sessionId, conversation_id, conversationId, thread_id } = record
  return nameOf(session ?? session_id ?? sessionId ?? conversation_id ?? conversationId ?? thread_id)
}

/** Reads a message. What it leaves unsaid comes from the `wrapper` around its conversation. */
export function readMessage(record: JsonObject, place: LogPlace, wrapper: JsonObject = objectOf(undefined)): Message {
  const role = stringOf(record.role)?.trim().toLowerCase()
  const steps: Step[] = []
  for (const dialect of DIALECTS) for (const step of dialect(record)) steps.push(step)
  return {
    role: ROLES.get(role),
    text: textOf(record.content ?? record.text ?? record.parts),
    steps,
    session: sessionOf(record) ?? sessionOf(wrapper),
    scope: nameOf(record.scope ?? wrapper.scope),
    cwd: labelOf(record.cwd ?? wrapper.cwd),
    at: timeIn(record) ?? timeIn(wrapper),
    place,
    stray: role !== undefined && !ROLES.has(role),
  }
}

function timeIn({ at, ts, timestamp, created_at, createdAt }: JsonObject): string | undefined {
  return timeOf(at ?? ts ?? timestamp ?? created_at ?? createdAt)
}

/** Writes a message's results, words and calls to the log, in the order in which they happened. */
export function tell(message: Message, session: string, log: Log): void {
  const { role, text, scope, cwd, at, place } = message
  if (message.stray) log.problem('a message whose role is not user, assistant, system or tool', place)
  if (role === 'assistant') log.turn({ role, text, session, at }, { scope, cwd, place })
  for (const step of message.steps) {
    if (step.type === 'result') close(step, message, session, log)
    else if (step.tool) {
      const call = { tool: step.tool, input: step.input, id: step.id ?? madeUpId(step.tool), session, scope, cwd, at }
      log.open(call, log.count(call), place)
    } else log.problem('a call that names no tool', place)
  }
  if (role === 'user') log.turn({ role, text, session, at }, { scope, cwd, place })
}

function close(
  { id, tool, result }: Extract<Step, { type: 'result' }>,
  message: Message,
  session: string,
  log: Log,
): void {
  const open = id
    ? log.waiting.withId(id, session)
    : log.waiting.find(({ call }) => call.session === session && call.tool === (tool ?? call.tool))
  if (!open) return
  log.close(open, result)
  const text = refusalWords(result)
  const { scope, cwd, at, place } = message
  const refused = { tool: open.call.tool, input: open.call.input }
  if (text) log.turn({ role: 'user', text, session, at }, { refused, scope, cwd, place })
}

/** Runs of one task open alike for a turn or two. Much later, and a growing chat would keep changing its name. */
const OPENING_TURNS = 6
/** Bounds what is held back in a log with neither turns nor results. */
const OPENING_MESSAGES = 200
/** How many conversations with one opening are tried as the start of a new one. */
const CONTINUATIONS_TRIED = 8

/** How many messages make up a conversation's opening: up to its first result. Undefined until it is complete. */
export function openingLength(messages: readonly Message[]): number | undefined {
  let turns = 0
  const last = messages.findIndex(({ role, steps }, index) => {
    turns += Number(role !== undefined)
    return turns >= OPENING_TURNS || index >= OPENING_MESSAGES || steps.some(({ type }) => type === 'result')
  })
  return last < 0 ? undefined : last + 1
}

/** Names the conversations of one log that came without a session id. */
export class Sessions {
  readonly #openings = new Recent<string, number>()
  readonly #told = new Recent<string, { length: number; content: number }>()

  /** A session of its own for a conversation that opens this way. */
  begin(messages: readonly Message[]): string {
    const base = baseOf(messages)
    const earlier = this.#openings.get(base) ?? 0
    this.#openings.set(base, earlier + 1)
    return numbered(base, earlier)
  }

  /**
   * The session of a whole conversation, and how many of its messages an earlier record already told.
   * A log of requests repeats the conversation so far on every line.
   */
  place(messages: readonly Message[]): { session: string; told: number } {
    const named = messages[0]?.session
    const candidates = named === undefined ? this.#latest(baseOf(messages)) : [named]
    const continued = candidates.find((session) => this.#continues(session, messages))
    const session = continued ?? named ?? this.begin(messages)
    const told = continued === undefined ? 0 : (this.#told.get(session)?.length ?? 0)
    this.#told.set(session, { length: messages.length, content: outlineOf(messages) })
    return { session, told }
  }

  #latest(base: string): string[] {
    const count = this.#openings.get(base) ?? 0
    return Array.from({ length: Math.min(count, CONTINUATIONS_TRIED) }, (_, back) => numbered(base, count - 1 - back))
  }

  #continues(session: string, messages: readonly Message[]): boolean {
    const told = this.#told.get(session)
    return (
      told !== undefined && told.length <= messages.length && told.content === outlineOf(messages.slice(0, told.length))
    )
  }
}

function numbered(base: string, earlier: number): string {
  return earlier === 0 ? base : `${base}-${earlier + 1}`
}

function baseOf(messages: readonly Message[]): string {
  const opening = messages.slice(0, openingLength(messages))
  return madeUpSession(opening.map(({ text, at, steps }) => [text, at, steps.map(contentOf)]))
}

/** Lengths stand in for long texts, which tells conversations apart at a fraction of the cost. */
function outlineOf(messages: readonly Message[]): number {
  const outline = messages.map(({ role, text, steps }) => [
    role ? text : text.length,
    steps.map((step) => (step.type === 'call' ? contentOf(step) : step.result.output?.length)),
  ])
  return digest(outline)
}

function contentOf(step: Message['steps'][number]): unknown[] {
  return step.type === 'call' ? [step.id, step.tool, step.input] : [step.id, step.result.output]
}
