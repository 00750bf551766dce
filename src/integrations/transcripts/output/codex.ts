import type { Result } from '../../../events/call.js'
import { integerOf, nameOf, objectOf, parseObject } from '../../fields.js'
import { declined, exited, flagged, noOutcome } from './result.js'

/** The inside of the frame that Codex puts around a command's output. */
export interface CodexFrame {
  output: string
  exitCode?: number
  /** The command is still running, and later polls name it by this. */
  process?: string
}

const HEADER_OPENING =
  /^(?:Chunk ID: |Wall time|Exit code: |Process (?:exited|running) |Script (?:completed|failed|running))/
const HEADER_END = /\nOutput:(?:\n|$)/
/** The header is a handful of short lines. */
const HEADER_CHARS = 400
const SANDBOX_FAILURE =
  /^failed in sandbox(?: \w{1,40} with execution error: sandbox denied exec error, exit code: (\d{1,3}))?/
const REFUSAL =
  /^(?:(?:Command|Tool call) blocked by PreToolUse hook|(?:exec command|patch) rejected|aborted(?: by user|$)|user (?:rejected|cancelled) )|^(?:\w{1,40} failed[^\n]{0,2000})?Rejected\(/
const HOST_FAILURE =
  /^(?:apply_patch verification failed|(?:exec_command|write_stdin) failed|failed to parse function arguments|unsupported (?:custom tool )?call|execution error|command timed out|unable to locate image|tool call (?:error|failed))/

/** Opens any generation of Codex's frame: header lines, or JSON with the exit code in it. */
export function codexFrame(text: string): CodexFrame | undefined {
  if (text.startsWith('{')) return jsonFrame(text)
  const end = HEADER_OPENING.test(text) ? HEADER_END.exec(text.slice(0, HEADER_CHARS)) : null
  if (!end) return undefined
  const header = text.slice(0, end.index)
  return {
    output: text.slice(end.index + end[0].length),
    exitCode: integerOf(/^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1]),
    process: /^Process running with session ID (\S+)/m.exec(header)?.[1],
  }
}

function jsonFrame(text: string): CodexFrame | undefined {
  if (!/"(?:exit_code|chunk_id)"/.test(text)) return undefined
  const { output, metadata, exit_code, chunk_id, session_id } = parseObject(text) ?? {}
  const exitCode = integerOf(exit_code ?? objectOf(metadata).exit_code)
  if (typeof output !== 'string' || (exitCode === undefined && !chunk_id)) return undefined
  return { output, exitCode, process: exitCode === undefined ? nameOf(session_id) : undefined }
}

/** A result from the text that Codex shows the model; undefined when the text does not say how the call ended. */
export function codexResult(text: string): Result | undefined {
  const frame = codexFrame(text)
  if (frame?.exitCode !== undefined) return exited(frame.exitCode, frame.output)
  if (frame?.process) return noOutcome(frame.output)
  const output = frame ? frame.output.replace(/^\s*Script error:\n/, '') : text
  if (REFUSAL.test(output) || /^Wall time[^\n]{0,40}\naborted by user/.test(output)) return declined(output)
  const sandbox = SANDBOX_FAILURE.exec(output)
  if (sandbox) return { ...flagged(false, output), exitCode: integerOf(sandbox[1]) }
  return HOST_FAILURE.test(output) || text.startsWith('Script failed') ? flagged(false, output) : undefined
}
