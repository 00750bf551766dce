import type { Result } from '../../ledger/call.js'
import { integerOf, isObject, type JsonObject, nameOf, objectOf, outputOf, stringOf, timeOf } from '../json/values.js'
import { claudeCodeResult } from '../output/claude-code.js'
import { inferResult } from '../output/infer.js'
import { madeUpId, madeUpSession } from '../reading/identity.js'
import type { Log } from '../reading/log.js'
import type { Format } from './format.js'

const OUTCOME_FIELDS = ['ok', 'output', 'exitCode', 'exit_code', 'error', 'result']
const FLAGS = new Map<string, boolean>([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
])
/** Enough of the output to tell one call from the next. */
const ID_OUTPUT_CHARS = 32

/** Hardwon's own format: one call a line, flat or as `{ call, result }`. A line cannot choose its `source`. */
export const callLines: Format = {
  name: 'calls',
  seekable: false,
  recognises: (row) =>
    typeof (row.tool ?? objectOf(row.call).tool) === 'string' && OUTCOME_FIELDS.some((field) => field in row),
  keeps: (row) => 'tool' in row || 'call' in row,
  reader(log) {
    let unnamed: string | undefined
    const sessionFor = (row: JsonObject): string => {
      unnamed ??= madeUpSession(row)
      return unnamed
    }
    return { read: (row) => read(row, sessionFor, log) }
  },
}

function read(row: JsonObject, sessionFor: (row: JsonObject) => string, log: Log): void {
  const fields = isObject(row.call) ? row.call : row
  const tool = stringOf(fields.tool)?.trim()
  const result = resultOf(isObject(row.result) && !('ok' in row) ? row.result : row)
  if (!tool || typeof result === 'string') {
    log.problem(typeof result === 'string' ? result : 'a call with no "tool"')
    return
  }
  const at = timeOf(fields.at ?? fields.ts ?? fields.timestamp)
  const call = {
    tool,
    input: fields.input ?? {},
    id: nameOf(fields.id) ?? madeUpId(tool, at, result.ok, result.output?.slice(0, ID_OUTPUT_CHARS)),
    session: nameOf(fields.session) ?? sessionFor(row),
    agent: nameOf(fields.agent),
    scope: nameOf(fields.scope),
    machine: nameOf(fields.machine),
    cwd: stringOf(fields.cwd),
    at,
  }
  log.call(call, result, log.count(call))
}

/** Exports write a flag as text or as a number. */
function flagOf(value: unknown): boolean | undefined {
  return typeof value === 'boolean' ? value : FLAGS.get(outputOf(value).trim().toLowerCase())
}

/** The result, or why the row has none. */
function resultOf(fields: JsonObject): Result | string {
  const exitCode = integerOf(fields.exitCode ?? fields.exit_code)
  const stated = fields.ok ?? undefined
  const flag = flagOf(stated)
  if (stated !== undefined && flag === undefined) return 'a call whose "ok" is neither true nor false'
  const ok = flag ?? (exitCode === undefined ? (fields.error ? false : undefined) : exitCode === 0)
  const printed = (ok === false && fields.error && !fields.output ? fields.error : fields.output) ?? fields.result
  if (ok === undefined && printed === undefined) return 'a call with no "ok", "exitCode" or "output"'
  // Rows are often exported from Claude Code, with its wrapping and its refusals still in them.
  const result = ok === undefined ? inferResult(outputOf(printed)) : claudeCodeResult(outputOf(printed), !ok)
  if (exitCode !== undefined) result.exitCode = exitCode
  if (fields.code) result.code = nameOf(fields.code)
  const durationMs = typeof fields.durationMs === 'number' ? fields.durationMs : integerOf(fields.durationMs)
  if (durationMs !== undefined) result.durationMs = durationMs
  if (flagOf(fields.declined)) result.declined = true
  if (flagOf(fields.inferred)) result.inferred = true
  return result
}
