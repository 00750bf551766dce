import { join } from 'node:path'
import type { Call, Result } from '../../events/call.js'
import { isRecord } from '../../events/json.js'
import { type JsonObject, objectOf, objectsOf, outputOf, stringOf } from '../fields.js'
import { claudeCodeResult, refusalWords } from '../transcripts/output/claude-code.js'
import { declined, noOutcome } from '../transcripts/output/result.js'
import type { FinishedCall, HookEvent, HookMode, Host, InstalledHooks, Refusal, SetupProblem } from './host.js'
import { isOwnPlugin } from './host-settings.js'
import { findInTail } from './log-tail.js'
import {
  afterEvent,
  beforeEvent,
  blockStop,
  callInPayload,
  commandGroup,
  guessedResult,
  HOST_TIMEOUT_S,
  hookSpecificOutput,
  promptEvent,
  startEvent,
  stopEvent,
  subagentEndEvent,
  turnEndEvent,
} from './protocol.js'

/** A command's opening `cd` into a folder below. */
const LEADING_CD = /^\s*cd +(["']?)(?:\.\/)?([^\n"'$;&|/~][^\n"'$;&|]{0,300}?)\/?\1 {0,8}(?:&&|;|\n|$)/

/** An absolute folder may be followed twice. */
const RELATIVE_CD = /(?:^|[\s;&])(?:cd|pushd) +["']?[^\s"'/~$]/
/** A server or a watcher, which runs until it is stopped. */
const ENDLESS =
  /(?<!\b(?:cd|-C|-F|--filter|--prefix) )(?<=^|[\s:])(?:dev|serve|server|runserver|start|preview|(?:--)?watch|storybook|uvicorn|nodemon|vite(?! build)|http\.server|tail -[fF]|compose up)(?![\w/.-])/

/** Other programs run these hooks too, and may report a command as a success whatever its exit code was. */
const FOREIGN_SHELL = /^(?!mcp|Bash$|PowerShell$).*(?:[Bb]ash|[Ss]hell|[Tt]erminal)/

/** The sources of prompts that a person typed, or sent through a program. Older versions name none. */
const USER_SOURCES = new Set<unknown>([undefined, 'user', 'sdk'])

/** A call that works waits only for its check. One that fails also waits for its note. */
const MODES: Record<string, HookMode> = { PreToolUse: 'check', PostToolUse: 'background', PostToolBatch: 'rejected' }
/** All but those that only keep the host's own books. Their successes are read from the transcript. */
const WATCHED_TOOLS = '^(?!(?:TaskUpdate|TaskGet|TaskList|TaskOutput|BashOutput|ToolSearch)$).*'
/** These change nothing, and fail at once. */
export const READING_TOOLS = ['Read', 'Grep', 'Glob']
/** A batch that has none of these words has no call that was rejected or refused, and so nothing new. */
export const REJECTION_WORDS = ['tool_use_error', 'the user said', 'reason for the rejection']

export const claudeCodeHost: Host = {
  name: 'claude-code',
  title: 'Claude Code',
  events: {
    SessionStart: startEvent,
    UserPromptSubmit: prompt,
    PreToolUse: beforeEvent,
    PostToolUse: (payload) =>
      afterEvent(
        withStartingFolder(callInPayload(payload), stringOf(payload.transcript_path)),
        success(payload),
        payload.duration_ms,
      ),
    PostToolUseFailure: (payload) => afterEvent(callInPayload(payload), failure(payload), payload.duration_ms),
    PostToolBatch: batch,
    Stop: (payload) =>
      objectsOf(payload.background_tasks).some(isAwaited) ? turnEndEvent(payload) : stopEvent(payload),
    SubagentStop: subagentEndEvent,
    SessionEnd: turnEndEvent,
  },
  answer: hookSpecificOutput,
  // Context also makes the turn go on, and is not shown as a hook's error.
  answerAtStop: (response, payload) =>
    response.kind === 'hold' ? blockStop(response) : hookSpecificOutput(response, payload),
  tidiesAt: ['turnEnd'],
  setup: {
    programs: ['claude'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? env.CLAUDE_CONFIG_DIR || join(home, '.claude') : join(project, '.claude'),
    projectVariable: 'CLAUDE_PROJECT_DIR',
    file: 'settings.json',
    skillsFolder: (level, places): string => join(claudeCodeHost.setup.folder(level, places), 'skills'),
    content: {
      entry: (command, event) => ({
        ...((event === 'PreToolUse' || event === 'PostToolUse') && { matcher: WATCHED_TOOLS }),
        ...commandGroup(command, { timeout: HOST_TIMEOUT_S, ...(MODES[event] === 'background' && { async: true }) }),
      }),
      modes: MODES,
    },
    hasPlugin: (folder, readSettings) =>
      Object.entries(objectOf(readSettings(join(folder, 'settings.json')).enabledPlugins)).some(
        ([name, isEnabled]) => isOwnPlugin(name) && isEnabled,
      ),
    findProblems,
  },
}

function prompt(payload: JsonObject): HookEvent {
  const { source, agent_id } = payload
  return promptEvent(payload, { isFromUser: USER_SOURCES.has(source) && !agent_id, takesContext: source !== 'system' })
}

/** While a task that will report is in the background, the turn only pauses. */
function isAwaited({ command }: JsonObject): boolean {
  return !ENDLESS.test(stringOf(command) ?? '')
}

/** After a success, `cwd` is where the command left the shell. Its own `cd` must not be followed twice. */
function withStartingFolder(call: Call, log: string | undefined): Call {
  const entered = LEADING_CD.exec(commandOf(call))?.[2]
  if (entered && call.cwd?.replaceAll('\\', '/').endsWith(`/${entered}`))
    return { ...call, cwd: call.cwd.slice(0, -entered.length - 1) || '/' }
  if (!RELATIVE_CD.test(commandOf(call))) return call
  // Where `cd ..` began cannot be told from where it ended, but the record of the call says.
  const start = findInTail(log, call.id, ({ type, cwd }) => (type === 'assistant' ? stringOf(cwd) : undefined))
  return { ...call, cwd: start ?? call.cwd }
}

function commandOf({ input }: Call): string {
  return stringOf(objectOf(input).command) ?? ''
}

function success({ tool_name, tool_input, tool_response: response }: JsonObject): Result {
  if (response == null) return noOutcome()
  const { stdout, stderr, file, interrupted, backgroundTaskId } = objectOf(response)
  const isShell = isRecord(response) && 'stdout' in response
  const text = isShell ? [stdout, stderr].filter(stringOf).join('\n') : outputOf(objectOf(file).content ?? response)
  if (interrupted === true) return declined(text)
  if (FOREIGN_SHELL.test(String(tool_name)) && 'command' in objectOf(tool_input)) return guessedResult(text)
  // A command that went to the background has not worked yet, and must not retire a rule.
  return backgroundTaskId ? noOutcome(text) : claudeCodeResult(text, false)
}

function failure({ error, is_interrupt }: JsonObject): Result {
  return is_interrupt === true ? declined(outputOf(error)) : claudeCodeResult(outputOf(error), true)
}

/** A batch lists every call, with no error flag. Those that failed validation or were refused had no event of their own. */
function batch(payload: JsonObject): HookEvent | undefined {
  const log = stringOf(payload.transcript_path)
  const calls: FinishedCall[] = []
  let refusal: Refusal | undefined
  for (const use of objectsOf(payload.tool_calls)) {
    const [call, text] = [callInPayload({ ...payload, ...use }), outputOf(use.tool_response)]
    const result = claudeCodeResult(text, true)
    const words = refusalWords(result)
    if (words && log) refusal = { call, words, log }
    else if (text.startsWith('<tool_use_error>') && !result.declined) calls.push({ call, result })
  }
  return calls.length > 0 || refusal ? { kind: 'after', calls, refusal, cwd: stringOf(payload.cwd) } : undefined
}

/** Claude Code asks about a folder's trust itself, so only its switch for all hooks can stop them unnoticed. */
function findProblems({ folders, readSettings }: InstalledHooks): SetupProblem[] {
  const strongestFirst = [
    join(folders.project, 'settings.local.json'),
    join(folders.project, 'settings.json'),
    join(folders.user, 'settings.json'),
  ]
  const deciding = strongestFirst.find((file) => 'disableAllHooks' in readSettings(file))
  if (!deciding || readSettings(deciding).disableAllHooks !== true) return []
  return [{ detail: 'All hooks are switched off.', remedy: `Remove "disableAllHooks" from ${deciding}.` }]
}
