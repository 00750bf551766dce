import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Result } from '../../events/call.js'
import { orUndefined } from '../../events/errors.js'
import { type JsonObject, outputOf, stringOf } from '../fields.js'
import { inferResult } from '../transcripts/output/infer.js'
import { declined, flagged } from '../transcripts/output/result.js'
import type { Host } from './host.js'
import { isOwnCommand } from './host-settings.js'
import {
  afterEvent,
  beforeEvent,
  callInPayload,
  compactionEvent,
  HOST_TIMEOUT_S,
  promptEvent,
  replyEvent,
  startEvent,
  stopEvent,
} from './protocol.js'

export const cursorHost: Host = {
  name: 'cursor',
  title: 'Cursor',
  // `beforeShellExecution` is left out: it fires as well as `preToolUse`, and would count as the agent's repeat.
  events: {
    sessionStart: startEvent,
    beforeSubmitPrompt: (payload) => promptEvent(payload, { takesContext: false }),
    preToolUse: beforeEvent,
    postToolUse: (payload) => afterEvent(callInPayload(payload), success(payload), payload.duration),
    postToolUseFailure: (payload) => afterEvent(callInPayload(payload), failure(payload), payload.duration),
    afterAgentResponse: replyEvent,
    // It also fires when the user interrupts the turn, and after an error.
    stop: (payload) =>
      payload.status === 'completed' ? stopEvent(payload, { wasContinued: payload.loop_count !== 0 }) : undefined,
    preCompact: compactionEvent,
  },
  normalise: (payload) => ({
    ...payload,
    // An imported Claude Code hook may be called by Claude Code's name for the event.
    hook_event_name: String(payload.hook_event_name).replace(/^[A-Z]/, (initial) => initial.toLowerCase()),
    session_id: payload.conversation_id ?? payload.session_id,
    cwd: stringOf(payload.cwd) ?? workspaceOf(payload),
    // The format of Cursor's transcript is not documented.
    transcript_path: undefined,
  }),
  answer: ({ kind, text }) =>
    kind === 'hold' ? { permission: 'deny', agent_message: text, user_message: text } : { additional_context: text },
  answerAtStop: ({ text }) => ({ followup_message: text }),
  // Cursor shows `user_message` only with a denial, so the model has to pass a warning on.
  warning: (text) => ({ user_message: text, additional_context: `The user has not been told this yet: ${text}` }),
  noticeWithHold: ({ text }, notice) => ({ user_message: `${text}\n${notice}` }),
  warnsAt: ['sessionStart', 'postToolUse', 'postToolUseFailure'],
  tidiesAt: ['start', 'prompt'],
  setup: {
    programs: ['cursor', 'cursor-agent'],
    folder: (level, { home, project }) => join(level === 'user' ? home : project, '.cursor'),
    file: 'hooks.json',
    content: {
      entry: (command) => ({ command, timeout: HOST_TIMEOUT_S }),
      required: { version: 1 },
    },
  },
}

/** Cursor also runs the hooks in Claude Code's settings, so the host that a command names may not be the real one. */
export function isRunByCursor(payload: JsonObject): boolean {
  return 'cursor_version' in payload
}

/** Whether Cursor's own settings call Hardwon in this workspace. */
export function hasOwnHooks(payload: JsonObject): boolean {
  return [homedir(), workspaceOf(payload)].some(
    (base) =>
      base !== undefined && isOwnCommand(orUndefined(() => readFileSync(join(base, '.cursor', 'hooks.json'), 'utf8'))),
  )
}

/** A user-level hook runs in `~/.cursor`, so the process's folder says nothing. Windows roots come as `/c:/...`. */
function workspaceOf({ workspace_roots }: JsonObject): string | undefined {
  return stringOf([workspace_roots].flat()[0])?.replace(/^\/(?=[A-Za-z]:)/, '')
}

/** A shell's output is JSON text with the exit code in it, and a non-zero one may arrive here. */
function success({ tool_name, tool_output }: JsonObject): Result {
  const text = outputOf(tool_output)
  return /^(?:Shell$|MCP:)/.test(String(tool_name)) ? inferResult(text) : flagged(true, text)
}

function failure({ error_message, failure_type, is_interrupt }: JsonObject): Result {
  const text = outputOf(error_message)
  if (is_interrupt === true || failure_type === 'permission_denied') return declined(text)
  return flagged(false, failure_type === 'timeout' ? `Command timed out\n${text}` : text)
}
