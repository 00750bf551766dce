import type { Result } from '../../../events/call.js'
import { isRecord } from '../../../events/json.js'
import {
  type JsonObject,
  keywordOf,
  labelOf,
  nameOf,
  objectOf,
  objectsOf,
  outputOf,
  stringOf,
  textOf,
  workingFolder,
} from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { derivedId, derivedSession } from '../ids.js'
import { geminiResult } from '../output/gemini-cli.js'
import {
  isStopReason,
  readBesideChats,
  replyTime,
  type TypedPrompt,
  typedPrompts,
} from '../output/gemini-stop-reasons.js'
import { declined, statedOutcome } from '../output/result.js'
import { timeOf } from '../times.js'
import type { LogFormat } from './format.js'

const IN_PROGRESS = new Set<unknown>(['validating', 'scheduled', 'awaiting_approval', 'executing'])
/** The types of message in which the host itself speaks. */
const NOTICES = new Set<unknown>(['info', 'error', 'warning', 'system'])
const WORKSPACE = /(?:\*\*Workspace Directories:\*\*\n {0,8}- |I'm currently working in the directory: )([^\n]+)/

/**
 * Gemini CLI's chats: one JSON document, or lines in which a message is written again as its calls advance.
 * `$rewindTo` takes nothing back, because the calls before it did run.
 */
export const geminiCliFormat: LogFormat = {
  name: 'gemini-cli',
  seekable: true,
  recognises: (record) => isHeader(record) || isRecord(record.$set) || '$rewindTo' in record || isMessage(record),
  reader(log) {
    const typed = typedPrompts(log.file)
    return { read: (record) => read(record, log, typed) }
  },
}

function isHeader(record: JsonObject): boolean {
  if (typeof record.sessionId !== 'string' || 'type' in record) return false
  return 'projectHash' in record || objectsOf(record.messages).some(({ type }) => keywordOf(type) === 'gemini')
}

function isMessage(record: JsonObject): boolean {
  const type = keywordOf(record.type)
  if (type !== 'user') return type === 'gemini'
  return 'id' in record && 'content' in record && !('role' in record || 'message' in record)
}

function read(record: JsonObject, log: LogCollector, typed: readonly TypedPrompt[]): void {
  if (isHeader(record)) {
    const session = nameOf(record.sessionId)
    log.remember({
      session,
      agent: keywordOf(record.kind) === 'subagent' ? session : undefined,
      // A chat seldom names its project's folder.
      cwd: labelOf(readBesideChats(log.file, '.project_root')?.trim()),
      repliedAt: undefined,
    })
  }
  for (const message of isMessage(record) ? [record] : objectsOf(record.messages ?? objectOf(record.$set).messages)) {
    const session = log.context.session ?? derivedSession(message.id, message.timestamp)
    if (log.context.session === undefined) log.remember({ session })
    readTurn(message, session, log, typed)
    for (const [index, use] of objectsOf(message.toolCalls).entries()) readCall(use, index, message, session, log)
  }
}

function readTurn(message: JsonObject, session: string, log: LogCollector, typed: readonly TypedPrompt[]): void {
  const type = keywordOf(message.type)
  const isUser = type === 'user'
  if (!isUser && type !== 'gemini' && type !== 'model') {
    if (!NOTICES.has(type)) log.addProblem('a message whose type is not user or gemini')
    return
  }
  const sent = textOf(message.content ?? message.parts)
  if (isUser && sent.startsWith('<session_context>'))
    log.remember({ cwd: labelOf(WORKSPACE.exec(sent)?.[1]) ?? log.context.cwd })
  const text = textOf(message.displayContent) || sent
  const at = timeOf(message.timestamp)
  if (!isUser) log.remember({ repliedAt: labelOf(replyTime(message)) })
  else if (text !== '' && isStopReason({ session, at }, log.context.repliedAt, typed)) return
  if (text === '' || log.context.agent !== undefined || !log.isNew(session, message.id, text)) return
  log.addTurn({ role: isUser ? 'user' : 'assistant', text, session, at })
}

function readCall(use: JsonObject, index: number, message: JsonObject, session: string, log: LogCollector): void {
  const tool = stringOf(use.name)
  if (IN_PROGRESS.has(keywordOf(use.status)) || (use.status === undefined && !use.result)) return
  const outcome = statedOutcome({ status: use.status })?.outcome
  if (!tool || outcome === 'unreadable') {
    log.addProblem(tool ? 'a call whose status is not success, error or cancelled' : 'a call that names no tool')
    return
  }
  const input = use.args ?? {}
  const slot = [nameOf(message.id ?? message.timestamp), index]
  const id = nameOf(use.id) ?? derivedId(slot)
  // A command's `dir_path` stays in its input, and is followed when the call is parsed. An absolute one, which
  // may be followed twice, stands in for a session's folder that is not known.
  const { dir_path, directory } = tool === 'run_shell_command' ? objectOf(input) : objectOf(undefined)
  const { agent, cwd = workingFolder(dir_path ?? directory, undefined) } = log.context
  const call = { tool, input, id, session, agent, cwd, at: timeOf(use.timestamp) ?? timeOf(message.timestamp) }
  // Numbered even when it is a copy, so that a resumed read keeps the same list.
  const occurrence = log.recentOccurrence(call, slot)
  if (log.isNew(session, id, slot)) log.addCall(call, resultOf(tool, use, outcome), occurrence)
}

function resultOf(tool: string, use: JsonObject, outcome?: string): Result {
  const parts = objectsOf(Array.isArray(use.result) ? use.result : [use.result])
  const response = objectOf(objectOf(parts.find((part) => part.functionResponse)?.functionResponse).response)
  const text = outputOf(response.error ?? response.output ?? response.content) || textOf(use.result)
  const output = text || (stringOf(use.resultDisplay) ?? '')
  if (outcome === 'declined') return declined(output)
  return geminiResult(tool, output, outcome === 'failed' || Boolean(response.error))
}
