import type { Result } from '../../../events/call.js'
import { isRecord } from '../../../events/json.js'
import { integerOf, type JsonObject, nameOf, objectOf, outputOf, stringOf } from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { derivedId, derivedSession } from '../ids.js'
import { claudeCodeResult } from '../output/claude-code.js'
import { inferResult } from '../output/infer.js'
import { EXIT_FIELDS, fieldOf, flagOf, hasOutcomeField, statedOutcome } from '../output/result.js'
import { timeOf } from '../times.js'
import type { LogFormat } from './format.js'

const TIME_FIELDS = ['at', 'ts', 'timestamp', 'time', 'datetime', 'date', 'createdat', 'startedat', 'starttime']
const ERROR_FIELDS = ['error', 'err', 'errormessage', 'exception', 'stderr']
/** Enough of the output to tell one call from the next. */
const ID_OUTPUT_CHARS = 32

/** Hardwon's own format: one call a line, flat or as `{ call, result }`. A line cannot choose its `source`. */
export const callLinesFormat: LogFormat = {
  name: 'calls',
  seekable: false,
  recognises: (row) =>
    typeof (row.tool ?? objectOf(row.call).tool) === 'string' && ('output' in row || hasOutcomeField(row)),
  keeps: (row) => 'tool' in row || 'call' in row,
  reader(log) {
    let unnamed: string | undefined
    const sessionFor = (row: JsonObject): string => {
      unnamed ??= derivedSession(row)
      return unnamed
    }
    return { read: (row) => read(row, sessionFor, log) }
  },
}

function read(row: JsonObject, sessionFor: (row: JsonObject) => string, log: LogCollector): void {
  const fields = isRecord(row.call) ? row.call : row
  const tool = stringOf(fields.tool)?.trim()
  const result = resultOf(outcomeHolder(row))
  if (!tool || typeof result === 'string') {
    log.addProblem(typeof result === 'string' ? result : 'a call with no "tool"')
    return
  }
  const at = timeOf(fields.at ?? fieldOf(fields, TIME_FIELDS) ?? fieldOf(row, TIME_FIELDS))
  const call = {
    tool,
    input: fields.input ?? {},
    id: nameOf(fields.id) ?? derivedId(tool, at, result.ok, result.output?.slice(0, ID_OUTPUT_CHARS)),
    session: nameOf(fields.session) ?? sessionFor(row),
    agent: nameOf(fields.agent),
    scope: nameOf(fields.scope),
    machine: nameOf(fields.machine),
    cwd: stringOf(fields.cwd),
    branch: nameOf(fields.branch),
    at,
  }
  log.addCall(call, result, log.countOccurrence(call))
}

/** `result` holds the outcome, unless the row states one itself and `result` is only what the tool returned. */
function outcomeHolder(row: JsonObject): JsonObject {
  if (!isRecord(row.result) || 'ok' in row) return row
  const outer = statedOutcome(row)?.outcome
  return outer === undefined || (outer === 'ok' && statedOutcome(row.result)) ? row.result : row
}

/** The result, or why the row has none. */
function resultOf(fields: JsonObject): Result | string {
  const exitCode = integerOf(fieldOf(fields, EXIT_FIELDS))
  const stated = statedOutcome(fields)
  if (stated?.outcome === 'unreadable')
    return `a call whose "${stated.field}" does not say how it ended: give "ok" as true or false`
  const ok = stated && stated.outcome === 'ok'
  const error = ok === false && !fields.output ? fieldOf(fields, ERROR_FIELDS) : undefined
  const printed = error ?? fields.output ?? fields.result
  if (ok === undefined && printed === undefined) return 'a call with no "ok", "exitCode" or "output"'
  // Rows are often exported from Claude Code, with its wrapping and its refusals still in them.
  const result = ok === undefined ? inferResult(outputOf(printed)) : claudeCodeResult(outputOf(printed), !ok)
  if (exitCode !== undefined) result.exitCode = exitCode
  if (fields.code) result.code = nameOf(fields.code)
  const durationMs = typeof fields.durationMs === 'number' ? fields.durationMs : integerOf(fields.durationMs)
  if (durationMs !== undefined) result.durationMs = durationMs
  if (stated?.outcome === 'declined' || flagOf(fields.declined)) result.declined = true
  if (flagOf(fields.inferred)) result.inferred = true
  return result
}
