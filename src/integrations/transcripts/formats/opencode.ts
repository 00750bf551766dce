import { isRecord } from '../../../events/json.js'
import { type JsonObject, labelOf, nameOf, objectOf, objectsOf, stringOf, textOf } from '../../fields.js'
import type { LogCollector, LoggedCall } from '../collector.js'
import { opencodeOutcome } from '../output/opencode.js'
import { timeOf } from '../times.js'
import type { LogFormat } from './format.js'

type Origin = Pick<LoggedCall, 'session' | 'agent' | 'cwd'>

/** The JSON of `opencode export`. `opencode-database.ts` gives the messages of its database in the same form. */
export const opencodeFormat: LogFormat = {
  name: 'opencode',
  seekable: false,
  recognises: ({ info, messages }) => isRecord(info) && 'id' in info && 'directory' in info && Array.isArray(messages),
  reader: (log) => ({ read: (record) => read(record, log) }),
}

function read({ info, messages }: JsonObject, log: LogCollector): void {
  const { id, parentID, directory } = objectOf(info)
  // A subagent has a session of its own, but its work counts for the user's.
  const [own, parent] = [nameOf(id) ?? '', nameOf(parentID)]
  const origin = { session: parent ?? own, agent: parent && own, cwd: labelOf(directory) }
  for (const message of objectsOf(messages)) {
    const parts = objectsOf(message.parts)
    if (!parent) readTurn(objectOf(message.info), parts, origin, log)
    for (const part of parts) if (part.type === 'tool') readCall(part, origin, log)
  }
}

function readTurn(
  { role, summary, time }: JsonObject,
  parts: JsonObject[],
  { session, cwd }: Origin,
  log: LogCollector,
): void {
  if ((role !== 'user' && role !== 'assistant') || summary === true) return
  const written = parts.filter(({ type, synthetic, ignored }) => type === 'text' && !synthetic && !ignored)
  log.addTurn({ role, text: textOf(written), session, at: timeOf(objectOf(time).created) }, { cwd })
}

function readCall(part: JsonObject, origin: Origin, log: LogCollector): void {
  const { status, input = {}, output, error, metadata, time } = objectOf(part.state)
  const [id, tool] = [nameOf(part.callID), stringOf(part.tool)]
  if (!id || !tool || (status !== 'completed' && status !== 'error')) return
  const isError = status === 'error'
  const at = timeOf(objectOf(time).start)
  const end = { output: isError ? error : output, exit: objectOf(metadata).exit, isError }
  const { call, result, words } = opencodeOutcome({ tool, input, id, ...origin, at }, end)
  log.addCall(call, result, log.countOccurrence(call))
  const { session, cwd } = origin
  if (words) log.addTurn({ role: 'user', text: words, session, at }, { cwd, refused: { tool, input } })
}
