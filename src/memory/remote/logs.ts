import { digest } from '../../events/digest.js'
import { InputError } from '../../events/errors.js'
import { optionalName } from '../../events/intake.js'
import { hintsOf, type LogEntry, type LogProblem } from '../../events/log-entry.js'
import { givenName } from '../../events/machine.js'
import { redact } from '../../events/redaction/redact.js'
import { acceptOutcome } from '../../learners/failures/classify/kept-output.js'
import type { AddedEntries, LogBatch, Logs } from '../../ledger/logs.js'
import type { OperationTypes } from '../operations/index.js'
import { sendableCall } from './calls.js'
import { sendableTurn } from './custom-methods.js'
import { OutageError } from './errors.js'
import { REMOTE_LIMITS } from './limits.js'
import { BATCH_BYTES, batchesOf, jsonBytes } from './paging.js'
import type { ScopedClient } from './scoped-client.js'

export function remoteLogMethods(client: ScopedClient): Logs {
  return {
    isFrozen: async () => (await client.server.identify()).state === 'frozen',
    cursor: <Cursor>(log: string) => client.send('logs.cursor', { log: logKey(log) }) as Promise<Cursor | undefined>,
    found: (log) => client.send('logs.found', { log: logKey(log) }),
    add: (log, batch) => add(client, logKey(log), batch),
  }
}

/** Two machines of one source may each have a log at the same path. */
function logKey(log: string): string {
  return digest(givenName(), log)
}

/** A batch that is too large goes in parts. The new cursor goes with the last, so after a failure all are read again. */
async function add(client: ScopedClient, log: string, { entries, cursor, restarted }: LogBatch): Promise<AddedEntries> {
  // A log's call is matched with a hook's report that had no id, but only if that report reached the server first.
  if (!(await client.outbox.catchUp(REMOTE_LIMITS.usualMs)))
    throw new OutageError(`No log is read while outcomes wait in the spool for ${client.server.url}.`)
  const all: AddedEntries = { calls: [], newCalls: 0, candidates: 0, scopes: [], problems: [] }
  const parts = batchesOf(entries.flatMap((entry) => sendableEntries(client, entry, all.problems)))
  // The server notes what a part held only if a cursor comes with it. An empty cursor means the start of the file.
  const needsOld = cursor && parts.length > 1 && !restarted
  const old = cursor && ((needsOld && (await client.send('logs.cursor', { log }))) || {})
  for (const [at, part] of parts.entries()) {
    const body = {
      log,
      entries: part,
      restarted: restarted && at === 0,
      cursor: at === parts.length - 1 ? cursor : old,
    }
    const added = (await client.send('logs.add', body as OperationTypes['logs.add']['sent'])) as AddedEntries
    all.calls.push(...added.calls)
    all.newCalls += added.newCalls
    all.candidates += added.candidates
    all.scopes = [...new Set([...all.scopes, ...added.scopes])]
    all.problems.push(...added.problems)
    if (added.keptOut) all.keptOut = added.keptOut
  }
  return all
}

/** The entry as it may leave this machine, or none if it is invalid, which is noted in `problems`. */
function sendableEntries(client: ScopedClient, entry: LogEntry, problems: LogProblem[]): object[] {
  try {
    const sent = {
      type: entry.type,
      place: { ...entry.place, file: redact(entry.place.file) },
      ...entryContent(client, entry),
    }
    if (jsonBytes(sent) > BATCH_BYTES) throw new InputError('The entry is too large to send to a server.')
    return [sent]
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    problems.push({ ...entry.place, reason: error.message })
    return []
  }
}

function entryContent(client: ScopedClient, entry: LogEntry): object {
  const hints = hintsOf(entry)
  const { scope, isAssumed } = client.locate(hints)
  if (entry.type === 'turn') {
    const { refused, ...turn } = sendableTurn(entry)
    return { turn, refused, scope, isAssumed, cwd: isAssumed ? optionalName(entry.cwd, 'cwd') : undefined }
  }
  const { call, result, occurrence, remote } = entry
  const { scope: _scope, source, at, ...rest } = sendableCall(client, call, hints)
  // The server must be able to tell an undated call from one that came after an erasure.
  const sent = call.at == null ? rest : { ...rest, at }
  // For a call that says nothing of where it ran, the server looks for a copy that did.
  const isPlaced = (call.scope ?? call.cwd ?? remote) !== undefined
  return {
    call: isPlaced ? { ...sent, scope } : sent,
    result: acceptOutcome(call, sent, result),
    occurrence,
    isAssumed,
  }
}
