import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Result } from '../../events/call.js'
import { type JsonObject, outputOf, stringOf } from '../fields.js'
import { inferResult } from '../transcripts/output/infer.js'
import { declined, flagged } from '../transcripts/output/result.js'
import type { Host, Moment } from './host.js'
import { isOwnCommand } from './host-settings.js'
import { after, before, callOf, HOST_TIMEOUT_S, prompt, start } from './protocol.js'

/** `beforeShellExecution` is left out: it fires as well as `preToolUse`, and would count as the agent's repeat. */
const EVENTS = new Map<string, (payload: JsonObject) => Moment | undefined>([
  ['sessionStart', start],
  ['beforeSubmitPrompt', (payload) => prompt(payload, false)],
  ['preToolUse', before],
  ['postToolUse', (payload) => after(callOf(payload), success(payload), payload.duration)],
  ['postToolUseFailure', (payload) => after(callOf(payload), failure(payload), payload.duration)],
])

export const cursor: Host = {
  name: 'cursor',
  title: 'Cursor',
  read(payload) {
    // An imported Claude Code hook may be called by Claude Code's name for the event.
    const event = String(payload.hook_event_name).replace(/^[A-Z]/, (initial) => initial.toLowerCase())
    return EVENTS.get(event)?.({
      ...payload,
      session_id: payload.conversation_id ?? payload.session_id,
      cwd: stringOf(payload.cwd) ?? workspaceOf(payload),
      // Its format is not documented.
      transcript_path: undefined,
    })
  },
  answer: ({ kind, text }) =>
    kind === 'hold' ? { permission: 'deny', agent_message: text, user_message: text } : { additional_context: text },
  tidiesAt: ['start', 'prompt'],
  setup: {
    programs: ['cursor', 'cursor-agent'],
    folder: (level, { home, project }) => join(level === 'user' ? home : project, '.cursor'),
    file: 'hooks.json',
    content: {
      events: [...EVENTS.keys()],
      entry: (command) => ({ command, timeout: HOST_TIMEOUT_S }),
      required: { version: 1 },
    },
  },
}

/** Whether Cursor's own settings call Hardwon in this workspace. */
export function hasOwnHooks(payload: JsonObject): boolean {
  return [homedir(), workspaceOf(payload)].some((base) => {
    try {
      return base !== undefined && isOwnCommand(readFileSync(join(base, '.cursor', 'hooks.json'), 'utf8'))
    } catch {
      return false
    }
  })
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
