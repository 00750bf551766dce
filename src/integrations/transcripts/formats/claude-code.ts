import { resolve, sep } from 'node:path'
import { isRecord } from '../../../events/json.js'
import { foldersDownTo } from '../../../events/missing-folders.js'
import { type JsonObject, keywordOf, labelOf, nameOf, objectOf, objectsOf, stringOf, textOf } from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { derivedSession } from '../ids.js'
import { blockResult, refusalWords, taskResults } from '../output/claude-code.js'
import { noOutcome } from '../output/result.js'
import { timeOf } from '../times.js'
import type { LogFormat } from './format.js'

/** What every block of a record shares. */
interface Envelope {
  session: string
  agent?: string
  cwd?: string
  branch?: string
  at?: string
}

/** The `gitBranch` of a checkout that is on no branch. */
const DETACHED = 'HEAD'
/** A slash command that starts a turn. One that the host handles itself, such as `/model`, opens with its name. */
const SLASH_COMMAND =
  /^<command-message>[^<]*<\/command-message>\s*<command-name>(\/[^<]+)<\/command-name>\s*(?:<command-args>(.*)<\/command-args>)?$/s

/** Claude Code's transcripts, its subagents' files, and the output of `--output-format stream-json`. */
export const claudeCodeFormat: LogFormat = {
  name: 'claude-code',
  seekable: true,
  recognises(record): boolean {
    const type = keywordOf(record.type)
    if (typeof type !== 'string' || 'role' in record || 'tool' in record) return false
    if (type === 'user' || type === 'assistant') return isRecord(record.message)
    if (type === 'system' && record.subtype === 'init') return true
    return typeof record.sessionId === 'string' || type === 'file-history-snapshot' || 'leafUuid' in record
  },
  keeps: (record) => 'type' in record && 'sessionId' in record,
  reader: (log) => ({ read: (record) => read(record, log) }),
}

function read(record: JsonObject, log: LogCollector): void {
  const type = keywordOf(record.type)
  if (type === 'assistant') readAssistant(record, readEnvelope(record, log), log)
  else if (type === 'user') readUser(record, readEnvelope(record, log), log)
  else if (type === 'attachment') readQueuedPrompt(objectOf(record.attachment), readEnvelope(record, log), log)
  else if (type === 'progress') readProgress(record, log)
  else if (record.subtype === 'init') readEnvelope(record, log)
}

/** Some versions copy a subagent's records into its parent's log, and a forked skill's likewise. */
function readProgress(record: JsonObject, log: LogCollector): void {
  const data = objectOf(record.data)
  if (!/^(?:agent|skill)_progress$/.test(keywordOf(data.type) ?? '')) return
  const { sessionId, cwd, gitBranch, timestamp, uuid } = record
  const agentId = data.agentId ?? record.parentToolUseID
  read({ sessionId, cwd, gitBranch, timestamp, uuid, ...objectOf(data.message), isSidechain: true, agentId }, log)
}

function readEnvelope(record: JsonObject, log: LogCollector): Envelope {
  const known = log.context
  const session = nameOf(record.sessionId ?? record.session_id) ?? known.session ?? derivedSession(record)
  const cwd = labelOf(record.cwd) ?? (session === known.session ? known.cwd : undefined)
  if (session !== known.session || cwd !== known.cwd) log.remember({ session, cwd })
  if (cwd && !log.context.starts) log.remember({ starts: [projectFolder(log.file, cwd) ?? cwd] })
  const agent = record.isSidechain ? (nameOf(record.agentId) ?? 'sidechain') : labelOf(record.parent_tool_use_id)
  const branch = record.gitBranch === DETACHED ? undefined : labelOf(record.gitBranch)
  return { session, agent, cwd, branch, at: timeOf(record.timestamp) }
}

/**
 * Claude Code files a log under the name of its project's folder, with a dash for each other character than a letter
 * or a digit. The log of a subagent, or of a session that was resumed, may begin in a subfolder.
 */
function projectFolder(file: string, cwd: string): string | undefined {
  const names = resolve(file).split(sep)
  return foldersDownTo(cwd).findLast((folder) => names.includes(folder.replace(/[^a-z\d]/gi, '-')))
}

function readAssistant(record: JsonObject, envelope: Envelope, log: LogCollector): void {
  const { content, model } = objectOf(record.message)
  if (model !== '<synthetic>' && !record.isApiErrorMessage) addTurn('assistant', textOf(content), envelope, log)
  for (const block of objectsOf(content)) {
    const id = nameOf(block.id)
    const tool = stringOf(block.name)
    if (keywordOf(block.type) !== 'tool_use' || !id || !tool) continue
    const call = { tool, input: block.input ?? {}, id, ...envelope }
    log.openCall(call, log.recentOccurrence(call, record.uuid))
  }
}

function readUser(record: JsonObject, envelope: Envelope, log: LogCollector): void {
  const { content } = objectOf(record.message)
  for (const block of objectsOf(content)) {
    if (keywordOf(block.type) === 'tool_result') readResult(block, record, envelope, log)
  }
  closeTasks(textOf(content), log)
  const isHostText = record.isMeta || record.isCompactSummary || record.isSynthetic || record.promptSource === 'system'
  if (isHostText || !isHuman(record.origin)) return
  for (const part of Array.isArray(content) ? content : [content]) addTurn('user', asTyped(textOf(part)), envelope, log)
}

/** A slash command as the prompt's hook gets it, so that the two count as one turn. Other text stays as it is. */
function asTyped(text: string): string {
  return SLASH_COMMAND.exec(text)?.slice(1).join(' ') ?? text
}

function readResult(block: JsonObject, record: JsonObject, envelope: Envelope, log: LogCollector): void {
  const open = log.pending.withId(nameOf(block.tool_use_id), envelope.session)
  if (!open) return
  const result = blockResult(block)
  const denied = !result.ok && (record.toolDenialKind || objectOf(record.permissionDecision).decision === 'reject')
  if (denied || objectOf(record.toolUseResult).interrupted === true) result.declined = true
  const process = stringOf(objectOf(record.toolUseResult ?? record.tool_use_result).backgroundTaskId)
  if (process) open.running = { process, result: noOutcome(result.output) }
  else log.closeCall(open, result)
  closeTasks(result.output ?? '', log)
  // A subagent's prompts come from its parent, but a refusal of its call is typed by the person.
  const text = refusalWords(result)
  const { tool, input } = open.call
  if (text)
    log.addTurn({ role: 'user', text, session: envelope.session, at: envelope.at }, { refused: { tool, input } })
}

/** Ends the background commands that a notice reports on. No hook is told how they ended. */
function closeTasks(text: string, log: LogCollector): void {
  for (const [process, result] of taskResults(text)) {
    const open = log.pending.calls.find(({ running }) => running && running.process === process)
    if (open) log.closeCall(open, result)
  }
}

function readQueuedPrompt(attachment: JsonObject, envelope: Envelope, log: LogCollector): void {
  closeTasks(textOf(attachment.prompt), log)
  const isPrompt = keywordOf(attachment.type) === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt'
  if (isPrompt && isHuman(attachment.origin) && !attachment.isMeta)
    addTurn('user', textOf(attachment.prompt), envelope, log)
}

/** Older records name no origin. */
function isHuman(origin: unknown): boolean {
  return (objectOf(origin).kind ?? 'human') === 'human'
}

function addTurn(role: 'user' | 'assistant', text: string, { session, agent, at }: Envelope, log: LogCollector): void {
  if (text !== '' && agent === undefined) log.addTurn({ role, text, session, at })
}
