import type { Result } from '../../../events/call.js'
import { isRecord } from '../../../events/json.js'
import {
  integerOf,
  type JsonObject,
  labelOf,
  nameOf,
  objectOf,
  outputOf,
  parseArguments,
  stringOf,
} from '../../fields.js'
import type { LogCollector, PendingCall } from '../collector.js'
import { contentHash, derivedSession } from '../ids.js'
import {
  copilotFeedback,
  copilotResult,
  isCopilotShell,
  type ShellStatus,
  shellStatus,
  stopReasonIn,
} from '../output/copilot.js'
import { backgroundResult, declined, exited, noOutcome } from '../output/result.js'
import { timeOf } from '../times.js'
import type { LogFormat } from './format.js'

/** Who wrote an event, and when. */
interface Origin {
  session: string
  agent?: string
  at?: string
}

const EVENT_TYPE = /^(?:session|user|assistant|system|tool|hook|subagent)\.\w+$/
/** Hooks cannot tell these from the tools on the right, and a call must have one name to count once. */
const SAME_TOOLS = new Map([
  ['rg', 'grep'],
  ['str_replace_editor', 'edit'],
])
const REFUSED_CODES = new Set<unknown>(['denied', 'rejected'])

/** Copilot CLI's `events.jsonl`. A subagent's events are in its session's file. */
export const copilotFormat: LogFormat = {
  name: 'copilot',
  seekable: true,
  recognises: ({ type, data }) => typeof type === 'string' && EVENT_TYPE.test(type) && isRecord(data),
  keeps: (record) => 'parentId' in record && isRecord(record.data),
  reader: (log) => ({ read: (record) => read(record, log) }),
}

function read(record: JsonObject, log: LogCollector): void {
  const data = objectOf(record.data)
  if (record.type === 'session.start') log.remember({ session: nameOf(data.sessionId) })
  const session = log.context.session ?? derivedSession(record.id)
  if (log.context.session === undefined) log.remember({ session })
  const origin = { session, agent: nameOf(record.agentId ?? data.parentToolCallId), at: timeOf(record.timestamp) }
  switch (record.type) {
    case 'session.start':
    case 'session.resume':
      readPlace(objectOf(data.context), log)
      break
    case 'session.context_changed':
      readPlace(data, log)
      break
    case 'hook.end': {
      const reason = stopReasonIn(record)
      if (reason) log.remember({ stopReason: contentHash(reason) })
      break
    }
    case 'user.message':
      if (isTyped(data, log)) addTurn('user', data.content, origin, log)
      break
    case 'assistant.message':
      addTurn('assistant', data.content, origin, log)
      break
    case 'tool.execution_start':
      readCall(record, origin, log)
      break
    case 'tool.execution_complete':
      readResult(data, origin, log)
      break
    case 'system.notification': {
      const { shellId, exitCode } = objectOf(data.kind)
      closeShell({ shell: nameOf(shellId), exitCode: integerOf(exitCode), output: '' }, log)
    }
  }
}

function readPlace({ cwd, branch }: JsonObject, log: LogCollector): void {
  if (cwd) log.remember({ cwd: labelOf(cwd), branch: labelOf(branch) })
}

/** Skills, other agents, the autopilot and hooks write such messages too. */
function isTyped({ source = 'user', isAutopilotContinuation, content }: JsonObject, log: LogCollector): boolean {
  return source === 'user' && !isAutopilotContinuation && contentHash(content) !== log.context.stopReason
}

function addTurn(role: 'user' | 'assistant', text: unknown, { session, agent, at }: Origin, log: LogCollector): void {
  if (agent === undefined) log.addTurn({ role, text: stringOf(text) ?? '', session, at })
}

function readCall(record: JsonObject, origin: Origin, log: LogCollector): void {
  const { toolCallId, toolName, arguments: sent } = objectOf(record.data)
  const [id, name] = [nameOf(toolCallId), stringOf(toolName)]
  if (!id || !name) return
  const { cwd, branch } = log.context
  const call = { tool: SAME_TOOLS.get(name) ?? name, input: parseArguments(sent), id, ...origin, cwd, branch }
  log.openCall(call, log.recentOccurrence(call, record.id))
}

function readResult(data: JsonObject, { session, at }: Origin, log: LogCollector): void {
  const open = log.pending.withId(nameOf(data.toolCallId), session)
  if (!open) return
  const { tool, input } = open.call
  const { message, code } = objectOf(data.error)
  const text = outputOf(message ?? objectOf(data.result).content)
  const result = resultOf(open, data, text)
  const status = shellStatus(text)
  if (isCopilotShell(tool) && result.inferred && status.shell) open.running = { process: status.shell, result }
  else log.closeCall(open, result)
  if (/^read_(?:bash|powershell)$/.test(tool)) closeShell(status, log)
  const words = REFUSED_CODES.has(code) ? copilotFeedback(result) : undefined
  if (words) log.addTurn({ role: 'user', text: words, session, at }, { refused: { tool, input } })
}

function resultOf(
  { call: { tool } }: PendingCall,
  { success, error, shellExecution }: JsonObject,
  text: string,
): Result {
  if (typeof success !== 'boolean') return noOutcome(text)
  if (REFUSED_CODES.has(objectOf(error).code)) return declined(text)
  const result = copilotResult(tool, text, !success)
  const exitCode = isCopilotShell(tool) ? integerOf(objectOf(shellExecution).exitCode) : undefined
  return exitCode === undefined ? result : exited(exitCode, result.output ?? '')
}

/** Ends a command that was still running when its call returned. */
function closeShell({ shell, exitCode, output }: ShellStatus, log: LogCollector): void {
  const open = log.pending.calls.findLast(({ running }) => running && running.process === shell)
  if (open && exitCode !== undefined) log.closeCall(open, backgroundResult(exitCode, output))
}
