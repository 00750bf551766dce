import type { LogPlace } from '../../../events/log-entry.js'
import { timeOf } from '../json/times.js'
import { type JsonObject, labelOf, nameOf, objectOf, stringOf, textOf } from '../json/values.js'
import { refusalWords } from '../output/claude-code.js'
import { madeUpId } from '../reading/identity.js'
import type { Log } from '../reading/log.js'
import { anthropic } from './anthropic.js'
import type { Dialect, Step } from './dialect.js'
import { openAiChat } from './openai-chat.js'
import { openAiResponses } from './openai-responses.js'
import { vercelAi } from './vercel-ai.js'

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
