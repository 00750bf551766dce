import { join } from 'node:path'
import type { Call, Result } from '../../events/call.js'
import { isRecord } from '../../events/json.js'
import { type JsonObject, objectOf, objectsOf, outputOf, stringOf } from '../fields.js'
import { claudeCodeResult } from '../transcripts/output/claude-code.js'
import { declined, noOutcome } from '../transcripts/output/result.js'
import { cursor, hasOwnHooks } from './cursor.js'
import type { Host, Moment, Obstacle } from './host.js'
import { peekSettings } from './host-settings.js'
import {
  after,
  before,
  callOf,
  commandGroup,
  HOST_TIMEOUT_S,
  hookSpecificOutput,
  prompt,
  rest,
  start,
} from './protocol.js'

/** A command's opening `cd` into a folder below. */
const LEADING_CD = /^\s*cd +(["']?)(?:\.\/)?([^\n"'$;&|/~][^\n"'$;&|]{0,300}?)\/?\1 {0,8}(?:&&|;|\n|$)/

const EVENTS = new Map<string, (payload: JsonObject) => Moment | undefined>([
  ['SessionStart', start],
  ['UserPromptSubmit', (payload) => prompt(payload, payload.source !== 'system')],
  ['PreToolUse', before],
  ['PostToolUse', (payload) => after(asStarted(callOf(payload)), success(payload.tool_response), payload.duration_ms)],
  ['PostToolUseFailure', (payload) => after(callOf(payload), failure(payload), payload.duration_ms)],
  ['PostToolBatch', unreported],
  ['Stop', rest],
  ['SubagentStop', (payload) => rest(payload, payload.agent_transcript_path ?? null)],
  ['SessionEnd', rest],
])

export const claudeCode: Host = {
  name: 'claude-code',
  title: 'Claude Code',
  read: (payload) => EVENTS.get(payload.hook_event_name as string)?.(payload),
  answer: hookSpecificOutput,
  // Cursor imports these hooks. Where it has Hardwon's own as well, two answers would say everything twice.
  actualHost(payload) {
    if (!('cursor_version' in payload)) return claudeCode
    return hasOwnHooks(payload) ? undefined : cursor
  },
  tidiesAt: ['rest'],
  setup: {
    programs: ['claude'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? env.CLAUDE_CONFIG_DIR || join(home, '.claude') : join(project, '.claude'),
    file: 'settings.json',
    content: { events: [...EVENTS.keys()], entry: (command) => commandGroup(command, { timeout: HOST_TIMEOUT_S }) },
    async obstacles(_installed, places) {
      return obstacles(claudeCode.setup.folder('user', places), claudeCode.setup.folder('project', places))
    },
  },
}

/** After a success, `cwd` is where the command left the shell. Its own `cd` must not be followed twice. */
function asStarted(call: Call): Call {
  const entered = LEADING_CD.exec(stringOf(objectOf(call.input).command) ?? '')?.[2]
  if (!entered || !call.cwd?.replaceAll('\\', '/').endsWith(`/${entered}`)) return call
  return { ...call, cwd: call.cwd.slice(0, -entered.length - 1) || '/' }
}

function success(response: unknown): Result {
  const { stdout, stderr, file, interrupted, backgroundTaskId } = objectOf(response)
  const isShell = isRecord(response) && 'stdout' in response
  const text = isShell ? [stdout, stderr].filter(stringOf).join('\n') : outputOf(objectOf(file).content ?? response)
  if (interrupted === true) return declined(text)
  // A command that went to the background has not worked yet, and must not retire a rule.
  return backgroundTaskId ? noOutcome(text) : claudeCodeResult(text, false)
}

function failure({ error, is_interrupt }: JsonObject): Result {
  return is_interrupt === true ? declined(outputOf(error)) : claudeCodeResult(outputOf(error), true)
}

/** A batch lists every call, with no error flag. Those that failed validation had no event of their own. */
function unreported(payload: JsonObject): Moment | undefined {
  const outcomes = objectsOf(payload.tool_calls).flatMap((use) => {
    const text = outputOf(use.tool_response)
    if (!text.startsWith('<tool_use_error>')) return []
    const result = claudeCodeResult(text, true)
    return result.declined ? [] : [{ call: callOf({ ...payload, ...use }), result }]
  })
  return outcomes.length > 0 ? { kind: 'after', outcomes, cwd: stringOf(payload.cwd) } : undefined
}

/** Claude Code asks about a folder's trust itself, so only its switch for all hooks can stop them unnoticed. */
export function obstacles(userFolder: string, projectFolder: string): Obstacle[] {
  const strongestFirst = [
    join(projectFolder, 'settings.local.json'),
    join(projectFolder, 'settings.json'),
    join(userFolder, 'settings.json'),
  ]
  const deciding = strongestFirst.find((file) => 'disableAllHooks' in peekSettings(file))
  if (!deciding || peekSettings(deciding).disableAllHooks !== true) return []
  return [{ problem: 'All hooks are switched off.', cure: `Remove "disableAllHooks" from ${deciding}.` }]
}
