import { isRecord } from '../../../events/json.js'
import { type JsonObject, labelOf, nameOf, objectOf, objectsOf, outputOf, stringOf, textOf } from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { derivedSession } from '../ids.js'
import { piResult } from '../output/pi.js'
import { timeOf } from '../times.js'
import type { LogFormat } from './format.js'

/** pi's sessions. Their entries form a tree. Every branch is read, because its calls did run. */
export const piFormat: LogFormat = {
  name: 'pi',
  seekable: true,
  recognises: (record) =>
    isHeader(record) || (record.type === 'message' && 'parentId' in record && isRecord(record.message)),
  // The first version's entries have no ids.
  keeps: (record) =>
    typeof record.type === 'string' && 'timestamp' in record && ('parentId' in record || record.type === 'message'),
  reader: (log) => ({ read: (record) => read(record, log) }),
}

function isHeader({ type, id, cwd }: JsonObject): boolean {
  return type === 'session' && typeof id === 'string' && typeof cwd === 'string'
}

function read(record: JsonObject, log: LogCollector): void {
  if (isHeader(record)) log.remember({ session: nameOf(record.id), cwd: labelOf(record.cwd) })
  if (record.type !== 'message') return
  const session = log.context.session ?? derivedSession(record)
  if (log.context.session === undefined) log.remember({ session })
  const { role, content, toolCallId, isError } = objectOf(record.message)
  const at = timeOf(record.timestamp)
  if (role === 'user' || role === 'assistant') log.addTurn({ role, text: textOf(content), session, at })
  for (const block of role === 'assistant' ? objectsOf(content) : []) {
    const [id, tool] = [nameOf(block.id), stringOf(block.name)]
    if (block.type !== 'toolCall' || !id || !tool) continue
    const call = { tool, input: block.arguments ?? {}, id, session, cwd: log.context.cwd, at }
    log.openCall(call, log.recentOccurrence(call, record.id))
  }
  const open = role === 'toolResult' ? log.pending.withId(nameOf(toolCallId), session) : undefined
  if (open) log.closeCall(open, piResult(open.call.tool, outputOf(content), isError))
}
