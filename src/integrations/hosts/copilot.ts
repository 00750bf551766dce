import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { type JsonObject, objectOf, outputOf, parseArguments, stringOf } from '../fields.js'
import { copilotFeedback, copilotResult, stopReasonIn } from '../transcripts/output/copilot.js'
import { noOutcome } from '../transcripts/output/result.js'
import type { HookEvent, Host, InstalledHooks, SetupProblem } from './host.js'
import { sharedSkillsFolder } from './host-settings.js'
import { awaitInTail, findInTail } from './log-tail.js'
import {
  afterEvent,
  beforeEvent,
  callInPayload,
  compactionEvent,
  HOST_TIMEOUT_S,
  promptEvent,
  startEvent,
  stopEvent,
  turnEndEvent,
  warningForModel,
} from './protocol.js'

/** Hooks get Claude Code's names. Its logs have its own, and what is learned of Claude Code's tools is not true of these. */
const OWN_NAMES = new Map<unknown, string>([
  ['Bash', process.platform === 'win32' ? 'powershell' : 'bash'],
  ['Read', 'view'],
  ['Write', 'create'],
  ['Edit', 'edit'],
  ['Grep', 'grep'],
  ['Glob', 'glob'],
  ['Agent', 'task'],
  ['WebFetch', 'web_fetch'],
  ['WebSearch', 'web_search'],
  ['AskUserQuestion', 'ask_user'],
  ['TodoWrite', 'update_todo'],
])

export const copilotHost: Host = {
  name: 'copilot',
  title: 'Copilot CLI',
  // With its own spelling of these names, such as `preToolUse`, an input would not say which event it is.
  events: {
    SessionStart: startEvent,
    UserPromptSubmit: prompt,
    PreToolUse: beforeEvent,
    PostToolUse: success,
    PostToolUseFailure: failure,
    Stop: stopEvent,
    PreCompact: compactionEvent,
    SessionEnd: turnEndEvent,
  },
  normalise(payload) {
    // A subagent has a session of its own, but its work counts for the user's.
    const session = stringOf(payload.parent_agent_id ?? payload.session_id)
    const input = parseArguments(payload.tool_input)
    const isPatch = payload.tool_name === 'Edit' && !('path' in objectOf(input))
    return {
      ...payload,
      session_id: session,
      transcript_path: payload.transcript_path ?? (session && logOf(session)),
      tool_name: isPatch ? 'apply_patch' : (OWN_NAMES.get(payload.tool_name) ?? payload.tool_name),
      tool_input: input,
    }
  },
  async awaitLog({ hook_event_name, session_id, timestamp }) {
    const log = hook_event_name === 'UserPromptSubmit' ? logOf(String(session_id)) : undefined
    // The log tells of each hook as it starts, this one included.
    if (log && existsSync(log))
      await awaitInTail(log, 'userPromptSubmitted', (record) => String(record.timestamp) >= String(timestamp))
  },
  answer: ({ kind, text }) =>
    kind === 'hold' ? { permissionDecision: 'deny', permissionDecisionReason: text } : { additionalContext: text },
  // It shows the user nothing that it does not also show the model.
  warning: (text) => ({ additionalContext: warningForModel(text) }),
  warnsAt: ['SessionStart', 'PostToolUse', 'PostToolUseFailure'],
  noticeWithHold: () => ({}),
  // Claude Code sends no time, and names its transcript at every event.
  hasSent: (payload) =>
    'tool_result' in payload ||
    ('timestamp' in payload &&
      !('cursor_version' in payload) &&
      ('stop_reason' in payload || !payload.transcript_path)),
  tidiesAt: ['turnEnd'],
  setup: {
    programs: ['copilot'],
    folder: (level, { home, project, env }) =>
      join(level === 'user' ? settingsFolder(home, env) : join(project, '.github'), 'hooks'),
    file: 'hardwon.json',
    skillsFolder: sharedSkillsFolder,
    content: {
      entry: (command) => ({ type: 'command', command, timeoutSec: HOST_TIMEOUT_S }),
      required: { version: 1 },
    },
    nextStep: (level) =>
      level === 'project' ? "Copilot CLI runs a project's hooks only in a trusted folder." : undefined,
    findProblems,
  },
}

function settingsFolder(home: string, env: NodeJS.ProcessEnv): string {
  return env.COPILOT_HOME || join(home, '.copilot')
}

function logOf(session: string): string {
  return join(settingsFolder(homedir(), process.env), 'session-state', basename(session), 'events.jsonl')
}

/** The reason of any hook that made the turn go on arrives as a prompt. */
function prompt(payload: JsonObject): HookEvent | undefined {
  const reason = findInTail(stringOf(payload.transcript_path), 'agentStop', (record) =>
    record.type === 'hook.end' ? (stopReasonIn(record) ?? null) : undefined,
  )
  return reason === payload.prompt ? undefined : promptEvent(payload)
}

/** A command that failed comes here too. */
function success(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  const { result_type: type, text_result_for_llm: text } = objectOf(payload.tool_result)
  return afterEvent(
    call,
    type === 'success' ? copilotResult(call.tool, outputOf(text), false) : noOutcome(outputOf(text)),
  )
}

function failure(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  const result = copilotResult(call.tool, outputOf(payload.error), true)
  // An MCP server's error could pass for the user's words. Its tools have the server's name and a dash in front.
  const words = call.tool.includes('-') ? undefined : copilotFeedback(result)
  return { ...afterEvent(call, result), ...(words && { refusal: { call, words } }) }
}

function findProblems({ folders, readSettings }: InstalledHooks): SetupProblem[] {
  return [join(folders.user, '..', 'settings.json'), join(folders.project, '..', 'copilot', 'settings.json')]
    .filter((file) => readSettings(file).disableAllHooks === true)
    .map((file) => ({ detail: 'All hooks are switched off.', remedy: `Remove "disableAllHooks" from ${file}.` }))
}
