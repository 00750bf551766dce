import type { Call, Result } from '../../events/call.js'
import { type JsonObject, nameOf, stringOf } from '../fields.js'
import type { Moment, Speech } from './host.js'

// What hosts have in common: most took their hook protocol from Claude Code.

/** The host's own limit. It is far past the hook's deadline, so that only a stalled machine reaches it. */
export const HOST_TIMEOUT_S = 10

function sessionOf(payload: JsonObject): string {
  return nameOf(payload.session_id) ?? 'unnamed'
}

export function callOf(payload: JsonObject): Call {
  return {
    tool: stringOf(payload.tool_name) ?? '',
    input: payload.tool_input ?? {},
    session: sessionOf(payload),
    id: nameOf(payload.tool_use_id),
    agent: nameOf(payload.agent_id),
    cwd: stringOf(payload.cwd),
  }
}

/** A resumed session still has the brief that it began with. */
export function start({ source, cwd }: JsonObject): Moment | undefined {
  return source === 'resume' || source === 'fork' ? undefined : { kind: 'start', cwd: stringOf(cwd) }
}

export function prompt(payload: JsonObject, takesContext = true): Moment {
  return {
    kind: 'prompt',
    prompt: stringOf(payload.prompt) ?? '',
    session: sessionOf(payload),
    log: stringOf(payload.transcript_path),
    cwd: stringOf(payload.cwd),
    takesContext,
  }
}

export function before(payload: JsonObject): Moment {
  const call = callOf(payload)
  return { kind: 'before', call, cwd: call.cwd }
}

export function after(call: Call, result: Result, duration?: unknown): Moment {
  const durationMs = typeof duration === 'number' ? duration : result.durationMs
  return { kind: 'after', outcomes: [{ call, result: { ...result, durationMs } }], cwd: call.cwd }
}

export function rest(payload: JsonObject, transcript = payload.transcript_path): Moment {
  return { kind: 'rest', log: stringOf(transcript), cwd: stringOf(payload.cwd) }
}

/** A denial or a piece of context, as Claude Code takes them. */
export function hookSpecificOutput({ kind, text }: Speech, payload: JsonObject, extra?: JsonObject): object {
  const said =
    kind === 'hold' ? { permissionDecision: 'deny', permissionDecisionReason: text } : { additionalContext: text }
  return { hookSpecificOutput: { hookEventName: payload.hook_event_name, ...said, ...extra } }
}

/** An entry for an event's list. With no matcher it covers every tool. */
export function commandGroup(command: string, fields: JsonObject): JsonObject {
  return { hooks: [{ type: 'command', command, ...fields }] }
}

/** An event that no host sends. With it `doctor` sees that a hook starts, and can load SQLite if it needs to. */
export const SELF_TEST = { event: 'HardwonSelfTest', answer: { hardwon: 'ready' } } as const
