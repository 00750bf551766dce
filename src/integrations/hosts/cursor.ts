import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { textField } from '../../calls/family.js'
import { PATH_FIELDS } from '../../calls/file.js'
import type { Result } from '../../events/call.js'
import { type JsonObject, outputOf, stringOf } from '../fields.js'
import { inferResult } from '../transcripts/output/infer.js'
import { declined, exited, flagged, noOutcome } from '../transcripts/output/result.js'
import type { EventReader, Host } from './host.js'
import {
  afterEvent,
  beforeEvent,
  callInPayload,
  compactionEvent,
  guessedResult,
  HOST_TIMEOUT_S,
  promptEvent,
  replyEvent,
  startEvent,
  stopEvent,
  warningForModel,
} from './protocol.js'

/** It stands for the output of a command that printed nothing. */
const EXIT_SENTENCE = /^Command failed with exit code ([1-9]\d{0,9})\.?(?:\s+|$)/

export const cursorHost: Host = {
  name: 'cursor',
  title: 'Cursor',
  // `beforeShellExecution` is left out: it fires as well as `preToolUse`, and would count as the agent's repeat.
  events: {
    sessionStart: startEvent,
    beforeSubmitPrompt: (payload) => promptEvent(payload, { takesContext: false }),
    preToolUse: unlessReadOfNothing(beforeEvent),
    postToolUse: (payload) => afterEvent(callInPayload(payload), success(payload), payload.duration),
    postToolUseFailure: unlessReadOfNothing((payload) =>
      afterEvent(callInPayload(payload), failure(payload), payload.duration),
    ),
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
  warning: (text) => ({ user_message: text, additional_context: warningForModel(text) }),
  noticeWithHold: ({ text }, notice) => ({ user_message: `${text}\n${notice}` }),
  warnsAt: ['sessionStart', 'postToolUse', 'postToolUseFailure'],
  hasSent: (payload) => 'cursor_version' in payload,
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

/** A user-level hook runs in `~/.cursor`, so the process's folder says nothing. Windows roots come as `/c:/...`. */
function workspaceOf({ workspace_roots }: JsonObject): string | undefined {
  return stringOf([workspace_roots].flat()[0])?.replace(/^\/(?=[A-Za-z]:)/, '')
}

/**
 * Cursor reads a file before it writes it, and reports that as a call. For a new file the read fails, and cannot be told
 * from the agent's own. Holding it would stop the write, so a read of what is not there is passed over.
 */
function unlessReadOfNothing(read: EventReader): EventReader {
  return (payload) => {
    const path = payload.tool_name === 'Read' ? textField(payload.tool_input, PATH_FIELDS) : undefined
    return path && !existsSync(resolve(stringOf(payload.cwd) ?? '', path)) ? undefined : read(payload)
  }
}

/** A shell's output is JSON text with the exit code in it, which may be non-zero, or is missing in the background. */
function success({ tool_name, tool_output }: JsonObject): Result {
  if (tool_output == null) return noOutcome()
  const text = outputOf(tool_output)
  if (!/^(?:Shell$|MCP:)/.test(String(tool_name))) return flagged(true, text)
  const result = inferResult(text)
  return tool_name === 'Shell' && result.inferred ? guessedResult(text) : result
}

function failure({ error_message, failure_type, is_interrupt }: JsonObject): Result {
  const text = outputOf(error_message)
  if (is_interrupt === true || failure_type === 'permission_denied') return declined(text)
  if (failure_type === 'timeout') return flagged(false, `Command timed out\n${text}`)
  const exit = EXIT_SENTENCE.exec(text)
  return exit ? exited(Number(exit[1]), text.slice(exit[0].length)) : flagged(false, text)
}
