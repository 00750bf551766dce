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
import { madeUpSession } from '../ids.js'
import { blockResult, refusalWords } from '../output/claude-code.js'
import { timeOf } from '../times.js'
import type { Format } from './format.js'

/** What every block of a record shares. */
interface Envelope {
  session: string
  agent?: string
  cwd?: string
  at?: string
}

/** Claude Code's transcripts, its subagents' files, and the output of `--output-format stream-json`. */
export const claudeCode: Format = {
  name: 'claude-code',
  seekable: true,
  recognises(record): boolean {
    const type = keywordOf(record.type)
    if (typeof type !== 'string' || 'role' in record || 'tool' in record) return false
    if (type === 'user' || type === 'assistant') return isObject(record.message)
    if (type === 'system' && record.subtype === 'init') return true
    return typeof record.sessionId === 'string' || type === 'file-history-snapshot' || 'leafUuid' in record
  },
  keeps: (record) => 'type' in record && 'sessionId' in record,
  reader: (log) => ({ read: (record) => read(record, log) }),
}

function read(record: JsonObject, log: Log): void {
  const type = keywordOf(record.type)
  if (type === 'assistant') readAssistant(record, envelopeOf(record, log), log)
  else if (type === 'user') readUser(record, envelopeOf(record, log), log)
  else if (type === 'attachment') readQueuedPrompt(objectOf(record.attachment), envelopeOf(record, log), log)
  else if (record.subtype === 'init') envelopeOf(record, log)
}

function envelopeOf(record: JsonObject, log: Log): Envelope {
  const known = log.context
  const session = nameOf(record.sessionId ?? record.session_id) ?? known.session ?? madeUpSession(record)
  const cwd = labelOf(record.cwd) ?? (session === known.session ? known.cwd : undefined)
  if (session !== known.session || cwd !== known.cwd) log.remember({ session, cwd })
  const agent = record.isSidechain ? (nameOf(record.agentId) ?? 'sidechain') : labelOf(record.parent_tool_use_id)
  return { session, agent, cwd, at: timeOf(record.timestamp) }
}

function readAssistant(record: JsonObject, envelope: Envelope, log: Log): void {
  const { content, model } = objectOf(record.message)
  if (model !== '<synthetic>' && !record.isApiErrorMessage) say('assistant', textOf(content), envelope, log)
  for (const block of objectsOf(content)) {
    const id = nameOf(block.id)
    const tool = stringOf(block.name)
    if (keywordOf(block.type) !== 'tool_use' || !id || !tool) continue
    const call = { tool, input: block.input ?? {}, id, ...envelope }
    log.open(call, log.sight(call, record.uuid))
  }
}

function readUser(record: JsonObject, envelope: Envelope, log: Log): void {
  const { content } = objectOf(record.message)
  for (const block of objectsOf(content)) {
    if (keywordOf(block.type) === 'tool_result') readResult(block, record, envelope, log)
  }
  const isHostText = record.isMeta || record.isCompactSummary || record.isSynthetic || record.promptSource === 'system'
  if (isHostText || !isHuman(record.origin)) return
  for (const part of Array.isArray(content) ? content : [content]) say('user', textOf(part), envelope, log)
}

function readResult(block: JsonObject, record: JsonObject, envelope: Envelope, log: Log): void {
  const open = log.waiting.withId(nameOf(block.tool_use_id), envelope.session)
  if (!open) return
  const result = blockResult(block)
  const denied = !result.ok && (record.toolDenialKind || objectOf(record.permissionDecision).decision === 'reject')
  if (denied || objectOf(record.toolUseResult).interrupted === true) result.declined = true
  log.close(open, result)
  // A subagent's prompts come from its parent, but a refusal of its call is typed by the person.
  const text = refusalWords(result)
  const { tool, input } = open.call
  if (text) log.turn({ role: 'user', text, session: envelope.session, at: envelope.at }, { refused: { tool, input } })
}

function readQueuedPrompt(attachment: JsonObject, envelope: Envelope, log: Log): void {
  const isPrompt = keywordOf(attachment.type) === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt'
  if (isPrompt && isHuman(attachment.origin) && !attachment.isMeta)
    say('user', textOf(attachment.prompt), envelope, log)
}

/** Older records name no origin. */
function isHuman(origin: unknown): boolean {
  return (objectOf(origin).kind ?? 'human') === 'human'
}

function say(role: 'user' | 'assistant', text: string, { session, agent, at }: Envelope, log: Log): void {
  if (text !== '' && agent === undefined) log.turn({ role, text, session, at })
}
