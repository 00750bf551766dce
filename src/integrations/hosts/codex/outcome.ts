import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs'
import type { Call, Result } from '../../../events/call.js'
import { parseObject } from '../../transcripts/json/parse.js'
import { integerOf, type JsonObject, objectOf, outputOf, stringOf } from '../../transcripts/json/values.js'
import { workingFolder } from '../../transcripts/output/folder.js'
import { inferResult } from '../../transcripts/output/infer.js'
import { exited, flagged } from '../../transcripts/output/result.js'
import type { Moment } from '../host.js'
import { after, callOf } from '../protocol.js'

/** The record is among the last. The second size is for one that holds a long output. */
const TAIL_BYTES = [64 * 1024, 4 * 1024 * 1024]
const NEWLINE = 0x0a

/** Codex tells a hook what a command printed but not how it ended. Its transcript has the exit code. */
export function outcome(payload: JsonObject): Moment {
  const call = callOf(payload)
  if (call.tool !== 'Bash') return after(call, toolResult(payload.tool_response))
  const output = outputOf(payload.tool_response)
  const execution = findExecution(stringOf(payload.transcript_path), call)
  const exitCode = integerOf(execution?.exit_code)
  // Whatever the text seems to say, it is only the command's output. The transcript will settle it later.
  if (!execution || exitCode === undefined) return after(call, { ok: inferResult(output).ok, output, inferred: true })
  const { secs, nanos } = objectOf(execution.duration)
  const durationMs = Math.round(Number(secs) * 1e3 + Number(nanos) / 1e6) || undefined
  return after({ ...call, cwd: workingFolder(execution.cwd, call.cwd) }, exited(exitCode, output), durationMs)
}

function toolResult(response: unknown): Result {
  const { content, isError } = objectOf(response)
  return Array.isArray(content) ? flagged(isError !== true, outputOf(content)) : inferResult(outputOf(response))
}

function findExecution(transcript: string | undefined, { id }: Call): JsonObject | undefined {
  if (!transcript || !id) return undefined
  for (const bytes of TAIL_BYTES) {
    const tail = tailOf(transcript, bytes)
    const found = executionIn(tail, id)
    if (found || tail.length < bytes) return found
  }
  return undefined
}

function executionIn(tail: Buffer, id: string): JsonObject | undefined {
  const quoted = JSON.stringify(id)
  for (let at = tail.lastIndexOf(quoted); at >= 0; ) {
    const start = tail.lastIndexOf(NEWLINE, at) + 1
    const end = tail.indexOf(NEWLINE, at)
    const item = objectOf(objectOf(parseObject(tail.toString('utf8', start, end < 0 ? undefined : end))?.payload).item)
    if (item.type === 'CommandExecution' && item.id === id) return item
    at = start > 0 ? tail.lastIndexOf(quoted, start - 1) : -1
  }
  return undefined
}

/** Empty for a file that cannot be read. */
function tailOf(file: string, bytes: number): Buffer {
  let descriptor: number | undefined
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK)
    const { size } = fstatSync(descriptor)
    const tail = Buffer.allocUnsafe(Math.min(size, bytes))
    return tail.subarray(0, readSync(descriptor, tail, 0, tail.length, size - tail.length))
  } catch {
    return Buffer.alloc(0)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
