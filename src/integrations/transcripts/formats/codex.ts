import { timeOf } from '../json/times.js'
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
} from '../json/values.js'
import { withoutHostWords } from '../output/host-words.js'
import { digest } from '../reading/digest.js'
import { madeUpSession } from '../reading/identity.js'
import type { Log } from '../reading/log.js'
import { type Moment, readCall, readExecution, readOutput } from './codex-calls.js'
import type { Format } from './format.js'

type ItemReader = (item: JsonObject, moment: Moment, log: Log) => void

const RECORD_TYPES = new Set<unknown>(['session_meta', 'response_item', 'event_msg', 'turn_context', 'compacted'])
const ENVIRONMENT = /^<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)/

/** By an item's type in lower case, in the model's layer (`response_item`) and in the host's (`event_msg`). */
const ITEM_READERS = new Map<unknown, ItemReader>([
  ['function_call', readCall],
  ['custom_tool_call', readCall],
  ['local_shell_call', readCall],
  ['function_call_output', readOutput],
  ['custom_tool_call_output', readOutput],
  ['local_shell_call_output', readOutput],
  ['exec_command_end', readExecution],
  ['commandexecution', readExecution],
  ['filechange', readExecution],
  ['mcptoolcall', readExecution],
  ['message', readMessage],
  ['user_message', (item, moment, log) => say('user', [item.message], moment, log)],
  ['agent_message', (item, moment, log) => say('assistant', [item.message], moment, log)],
  ['usermessage', (item, moment, log) => say('user', objectsOf(item.content), moment, log)],
  ['agentmessage', (item, moment, log) => say('assistant', objectsOf(item.content), moment, log)],
])

/** Codex's rollouts. The first generation has a bare header and bare items; later ones wrap each in a `payload`. */
export const codex: Format = {
  name: 'codex',
  seekable: true,
  recognises: (record) =>
    (RECORD_TYPES.has(keywordOf(record.type)) && isObject(record.payload)) || isBareHeader(record),
  keeps: (record) => ITEM_READERS.has(keywordOf(record.type)) && !isObject(record.message),
  reader: (log) => ({ read: (record) => read(record, log) }),
}

function isBareHeader(record: JsonObject): boolean {
  return 'instructions' in record && 'timestamp' in record && typeof record.id === 'string' && !('type' in record)
}

function read(record: JsonObject, log: Log): void {
  const payload = isObject(record.payload) ? record.payload : record
  if (keywordOf(record.type) === 'session_meta' || isBareHeader(record)) readHeader(payload, log)
  else if (keywordOf(record.type) === 'turn_context') log.remember({ cwd: labelOf(payload.cwd) ?? log.context.cwd })
  const session = log.context.session ?? nameOf(payload.thread_id) ?? madeUpSession(record)
  if (log.context.session === undefined) log.remember({ session })
  const item = keywordOf(payload.type) === 'item_completed' ? objectOf(payload.item) : payload
  const reader = ITEM_READERS.get(keywordOf(item.type))
  if (!reader) return
  if (log.context.forkedFrom) log.remember({ forkedFrom: undefined })
  reader(item, { session, at: timeOf(record.timestamp) }, log)
}

function readHeader(header: JsonObject, log: Log): void {
  const id = nameOf(header.id)
  if (id !== undefined && id === log.context.forkedFrom) return
  const isSubagent = header.parent_thread_id || objectOf(header.source).subagent
  log.remember({
    session: nameOf(header.session_id) ?? id,
    agent: isSubagent ? id : undefined,
    cwd: labelOf(header.cwd),
    // The cursor is stored as it is, so a password in the address must not reach it.
    remote: labelOf(stringOf(objectOf(header.git).repository_url)?.replace(/^(\w+:\/\/)[^/]*@/, '$1')),
    forkedFrom: nameOf(header.forked_from_id ?? header.parent_thread_id),
    lastTurn: undefined,
  })
}

function readMessage(item: JsonObject, moment: Moment, log: Log): void {
  const parts = Array.isArray(item.content) ? item.content : [item.content]
  if (keywordOf(item.role) === 'assistant') say('assistant', parts, moment, log)
  if (keywordOf(item.role) !== 'user') return
  if (log.context.cwd === undefined) {
    log.remember({ cwd: labelOf(ENVIRONMENT.exec(textOf(parts))?.[1]) })
  }
  const kinds = objectOf(item.internal_chat_message_metadata_passthrough).content_item_kinds
  const isTyped = (_: unknown, index: number): boolean => {
    return !Array.isArray(kinds) || /^(?:user\.|unknown$)/.test(stringOf(kinds[index]) ?? 'unknown')
  }
  say('user', parts.filter(isTyped), moment, log)
}

/** Both layers record each turn, one right after the other. */
function say(role: 'user' | 'assistant', parts: unknown[], moment: Moment, log: Log): void {
  if (log.context.agent !== undefined) return
  const texts = parts.map(textOf).filter((text) => !/^<\/?image\b/.test(text))
  const text = textOf(role === 'user' ? texts.map(withoutHostWords) : texts).trim()
  const lastTurn = digest(role, text)
  if (text === '' || lastTurn === log.context.lastTurn) return
  log.remember({ lastTurn })
  log.turn({ role, text, ...moment })
}
