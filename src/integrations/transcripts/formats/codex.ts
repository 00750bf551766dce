import type { Result } from '../../../events/call.js'
import { isRecord } from '../../../events/json.js'
import {
  integerOf,
  type JsonObject,
  keywordOf,
  labelOf,
  nameOf,
  objectOf,
  objectsOf,
  outputOf,
  parseArguments,
  stringOf,
  textOf,
  workingFolder,
} from '../../fields.js'
import type { LogCollector, LoggedCall, PendingCall } from '../collector.js'
import { contentHash, derivedSession } from '../ids.js'
import { type CodexFrame, codexFrame, codexResult } from '../output/codex.js'
import { withoutHostWords } from '../output/host-words.js'
import { inferResult } from '../output/infer.js'
import { declined, exited, flagged, flagOf, noOutcome } from '../output/result.js'
import { timeOf } from '../times.js'
import { codexToolUse, commandUse, runsCommands, soleUse, type ToolUse } from './codex-tools.js'
import type { LogFormat } from './format.js'

type ItemReader = (item: JsonObject, origin: Origin, log: LogCollector) => void

const RECORD_TYPES = new Set<unknown>(['session_meta', 'response_item', 'event_msg', 'turn_context', 'compacted'])
const ENVIRONMENT = /^<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)/
const CHANGES_BRANCH = /\b(?:checkout|switch)\b|\bbranch -[mM]\b/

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
  ['user_message', (item, origin, log) => addTurn('user', [item.message], origin, log)],
  ['agent_message', (item, origin, log) => addTurn('assistant', [item.message], origin, log)],
  ['usermessage', (item, origin, log) => addTurn('user', objectsOf(item.content), origin, log)],
  ['agentmessage', (item, origin, log) => addTurn('assistant', objectsOf(item.content), origin, log)],
])

/** Codex's rollouts. The first generation has a bare header and bare items; later ones wrap each in a `payload`. */
export const codexFormat: LogFormat = {
  name: 'codex',
  seekable: true,
  recognises: (record) =>
    (RECORD_TYPES.has(keywordOf(record.type)) && isRecord(record.payload)) || isBareHeader(record),
  keeps: (record) => ITEM_READERS.has(keywordOf(record.type)) && !isRecord(record.message),
  reader: (log) => ({ read: (record) => read(record, log) }),
}

function isBareHeader(record: JsonObject): boolean {
  return 'instructions' in record && 'timestamp' in record && typeof record.id === 'string' && !('type' in record)
}

function read(record: JsonObject, log: LogCollector): void {
  const payload = isRecord(record.payload) ? record.payload : record
  if (keywordOf(record.type) === 'session_meta' || isBareHeader(record)) readHeader(payload, log)
  else if (keywordOf(record.type) === 'turn_context') log.remember({ cwd: labelOf(payload.cwd) ?? log.context.cwd })
  const session = log.context.session ?? nameOf(payload.thread_id) ?? derivedSession(record)
  if (log.context.session === undefined) log.remember({ session })
  const item = keywordOf(payload.type) === 'item_completed' ? objectOf(payload.item) : payload
  const reader = ITEM_READERS.get(keywordOf(item.type))
  if (!reader) return
  if (log.context.forkedFrom) log.remember({ forkedFrom: undefined })
  reader(item, { session, at: timeOf(record.timestamp) }, log)
}

function readHeader(header: JsonObject, log: LogCollector): void {
  const id = nameOf(header.id)
  if (id !== undefined && id === log.context.forkedFrom) return
  const isSubagent = header.parent_thread_id || objectOf(header.source).subagent
  const cwd = labelOf(header.cwd)
  log.remember({
    session: nameOf(header.session_id) ?? id,
    agent: isSubagent ? id : undefined,
    cwd,
    starts: cwd ? [cwd] : undefined,
    // The cursor is stored as it is, so a password in the address must not reach it.
    remote: labelOf(stringOf(objectOf(header.git).repository_url)?.replace(/^(\w+:\/\/)[^/]*@/, '$1')),
    branch: labelOf(objectOf(header.git).branch),
    forkedFrom: nameOf(header.forked_from_id ?? header.parent_thread_id),
    lastTurn: undefined,
  })
}

function readMessage(item: JsonObject, origin: Origin, log: LogCollector): void {
  const parts = Array.isArray(item.content) ? item.content : [item.content]
  if (keywordOf(item.role) === 'assistant') addTurn('assistant', parts, origin, log)
  if (keywordOf(item.role) !== 'user') return
  if (log.context.cwd === undefined) log.remember({ cwd: labelOf(ENVIRONMENT.exec(textOf(parts))?.[1]) })
  const kinds = objectOf(item.internal_chat_message_metadata_passthrough).content_item_kinds
  const isTyped = (_: unknown, index: number): boolean =>
    !Array.isArray(kinds) || /^(?:user\.|unknown$)/.test(stringOf(kinds[index]) ?? 'unknown')
  addTurn('user', parts.filter(isTyped), origin, log)
}

/** Both layers record each turn, one right after the other. */
function addTurn(role: 'user' | 'assistant', parts: unknown[], origin: Origin, log: LogCollector): void {
  if (log.context.agent !== undefined) return
  const texts = parts.map(textOf).filter((text) => !/^<\/?image\b/.test(text))
  const text = textOf(role === 'user' ? texts.map(withoutHostWords) : texts).trim()
  const lastTurn = contentHash(role, text)
  if (text === '' || lastTurn === log.context.lastTurn) return
  log.remember({ lastTurn })
  log.addTurn({ role, text, ...origin })
}

/** When and in which session a record was written. */
interface Origin {
  session: string
  at?: string
}

/** A server that is polled for hours prints without end; the end of its output says how it ended. */
const RUNNING_OUTPUT_CHARS = 100_000

/** Reads a call as the model made it. */
function readCall(item: JsonObject, origin: Origin, log: LogCollector): void {
  const id = nameOf(item.call_id ?? item.id)
  const name = keywordOf(item.type) === 'local_shell_call' ? 'local_shell' : stringOf(item.name)
  if (!id || !name) return
  const sent = keywordOf(item.type) === 'custom_tool_call' ? item.input : parseArguments(item.arguments ?? item.action)
  const { workdir, working_directory } = objectOf(sent)
  const server = stringOf(item.namespace)
  const tool = server?.startsWith('mcp__') ? `${server.replace(/__$/, '')}__${name}` : name
  const use = codexToolUse(tool, sent)
  // An input that is kept as it was sent still names its folder, which must not be applied twice.
  const folder = use.input === sent ? undefined : (workdir ?? working_directory)
  const call = callOf(use, id, folder, origin, log)
  log.openCall(call, log.recentOccurrence(call, origin.at))
}

/** Reads what the model was told about a call. */
function readOutput(item: JsonObject, { session }: Origin, log: LogCollector): void {
  const open = log.pending.withId(nameOf(item.call_id ?? item.id), session)
  if (!open) return
  const text = outputOf(objectOf(item.output).content ?? item.output)
  const frame = codexFrame(text)
  if (open.call.tool === 'exec') closeScript(open, text, log)
  else if (open.call.tool === 'write_stdin' && frame) closePoll(open, frame, log)
  else if (frame?.process) open.running = { process: frame.process, result: noOutcome(frame.output) }
  else {
    log.isNew(session, open.call.id, open.call.input)
    log.closeCall(open, codexResult(text) ?? inferResult(frame?.output ?? text))
  }
}

/** Reads the host's own record of a command, a patch or an MCP call. A script's inner calls show only here. */
function readExecution(item: JsonObject, origin: Origin, log: LogCollector): void {
  const id = nameOf(item.id ?? item.call_id)
  if (!id || item.source === 'user_shell') return
  const open = log.pending.withId(id, origin.session)
  const script = open ? undefined : log.pending.calls.find(({ call }) => call.tool === 'exec')
  const use = open?.call ?? executedUse(item, script)
  const result = executionResult(item)
  if (!use || !result) return
  const isNew = log.isNew(origin.session, id, use.input)
  if (script) script.wraps = true
  if (open) log.closeCall(open, result)
  else if (isNew) log.addCall(callOf(use, id, item.cwd, origin, log), result, 0)
}

function callOf({ tool, input }: ToolUse, id: string, folder: unknown, origin: Origin, log: LogCollector): LoggedCall {
  const { agent, cwd: start, branch } = log.context
  const cwd = workingFolder(folder, start)
  // Only the header names the branch, so it is not known after a switch, or in another folder.
  if (branch && CHANGES_BRANCH.test(stringOf(objectOf(input).command) ?? '')) log.remember({ branch: undefined })
  return { tool, input, id, ...origin, agent, cwd, branch: cwd === start ? branch : undefined }
}

function executedUse(item: JsonObject, script: PendingCall | undefined): ToolUse | undefined {
  if (keywordOf(item.type) === 'mcptoolcall')
    return { tool: `mcp__${nameOf(item.server)}__${nameOf(item.tool)}`, input: item.arguments ?? {} }
  if (keywordOf(item.type) !== 'filechange') return commandUse(item.command)
  if (!script || script.patched) return undefined
  script.patched = true
  const sole = soleUse(script.call.input)
  return sole?.tool === 'apply_patch' ? sole : undefined
}

function executionResult(item: JsonObject): Result | undefined {
  const { content, isError } = objectOf(item.result)
  const printed = [item.stdout, item.stderr, objectOf(item.error).message, outputOf(content)].filter(stringOf)
  const output = stringOf(item.aggregated_output) ?? printed.join('\n')
  const status = keywordOf(item.status)
  if (status === 'declined') return declined(output)
  const exitCode = integerOf(item.exit_code)
  if (exitCode !== undefined) return { ...exited(exitCode, output), durationMs: durationOf(item.duration) }
  if (status !== 'completed' && status !== 'failed') return undefined
  return flagged(status === 'completed' && !flagOf(isError), output)
}

function durationOf(duration: unknown): number | undefined {
  const { secs, nanos } = objectOf(duration)
  return typeof secs === 'number' && typeof nanos === 'number' ? Math.round(secs * 1e3 + nanos / 1e6) : undefined
}

/** The poll itself succeeded. What it saw, the exit included, belongs to the command that it polled. */
function closePoll(poll: PendingCall, frame: CodexFrame, log: LogCollector): void {
  const process = nameOf(objectOf(poll.call.input).session_id)
  const command = log.pending.calls.find(({ running }) => running !== undefined && running.process === process)
  if (command?.running) {
    const output = `${command.running.result.output}${frame.output}`.slice(-RUNNING_OUTPUT_CHARS)
    const interrupted = objectOf(poll.call.input).chars === '\u0003'
    if (frame.exitCode === undefined) command.running.result = noOutcome(output)
    else {
      log.isNew(command.call.session, command.call.id, command.call.input)
      log.closeCall(command, interrupted ? declined(output) : exited(frame.exitCode, output))
    }
  }
  log.closeCall(poll, flagged(true, ''))
}

/** A script is recorded only where the records of its inner calls do not already cover it. */
function closeScript(script: PendingCall, text: string, log: LogCollector): void {
  const printed = codexFrame(text)?.output.trim() ?? text
  const failure = codexResult(text)
  if (script.wraps && !failure) {
    log.pending.remove(script)
    return
  }
  const sole = script.wraps ? undefined : soleUse(script.call.input)
  const inner = failure ?? codexResult(printed)
  if (sole && inner && !inner.inferred) {
    script.call = { ...script.call, ...sole }
    log.closeCall(script, inner)
  } else if (failure) log.closeCall(script, failure)
  // Its commands left no record: they may have been denied, or have failed, and the script caught that.
  else log.closeCall(script, runsCommands(script.call.input) ? noOutcome(printed) : flagged(true, printed))
}
