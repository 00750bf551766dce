import type { Call, Result } from '../../events/call.js'
import { type JsonObject, nameOf, stringOf } from '../fields.js'
import { inferResult } from '../transcripts/output/infer.js'
import { noOutcome } from '../transcripts/output/result.js'
import type { HookEvent, HookResponse, Host, Prompt, Stop } from './host.js'

// The events and answers that hosts have in common. Most took their hook protocol from Claude Code.

/** The timeout that hosts are given. It is past the hook's own deadline, so only a stalled machine reaches it. */
export const HOST_TIMEOUT_S = 10
/** An event that no host sends. With it `doctor` sees that a hook starts, and can load SQLite if it needs to. */
export const SELF_TEST = { event: 'HardwonSelfTest', answer: { hardwon: 'ready' } } as const

/** For a host that runs a module of Hardwon's, which reads these with `askHook`. */
export const PLUGIN_ANSWERS: Pick<Host, 'answer' | 'answerAtStop' | 'warning'> = {
  answer: ({ kind, text }) => ({ [kind]: text }),
  answerAtStop: ({ text }) => ({ hold: text }),
  warning: (text) => ({ warning: text }),
}

/** The event in a hook's input, or undefined if Hardwon has no use for it. */
export function parseHookEvent({ events, normalise }: Host, input: JsonObject): HookEvent | undefined {
  const payload = normalise?.(input) ?? input
  const name = payload.hook_event_name
  return typeof name === 'string' && Object.hasOwn(events, name) ? events[name]?.(payload) : undefined
}

/** A resumed session is passed over, since it still has the brief that it began with. */
export function startEvent(payload: JsonObject): HookEvent | undefined {
  const { source, cwd } = payload
  if (source === 'resume' || source === 'fork') return undefined
  return { kind: 'start', session: sessionOf(payload), isAfterCompaction: source === 'compact', cwd: stringOf(cwd) }
}

export function compactionEvent(payload: JsonObject): HookEvent {
  return { kind: 'compaction', session: sessionOf(payload), cwd: stringOf(payload.cwd) }
}

export function replyEvent(payload: JsonObject): HookEvent {
  return { kind: 'reply', session: sessionOf(payload), text: stringOf(payload.text), cwd: stringOf(payload.cwd) }
}

export function promptEvent(payload: JsonObject, differences?: Partial<Prompt>): HookEvent {
  return {
    kind: 'prompt',
    prompt: stringOf(payload.prompt) ?? '',
    session: sessionOf(payload),
    log: stringOf(payload.transcript_path),
    cwd: stringOf(payload.cwd),
    isFromUser: !payload.agent_id,
    takesContext: true,
    ...differences,
  }
}

export function beforeEvent(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  return { kind: 'before', call, cwd: call.cwd }
}

export function afterEvent(call: Call, result: Result, duration?: unknown): HookEvent {
  const durationMs = typeof duration === 'number' ? duration : result.durationMs
  return { kind: 'after', calls: [{ call, result: { ...result, durationMs } }], cwd: call.cwd }
}

/** For a command whose exit code a host has not given. Its words can show a failure, but never a success. */
export function guessedResult(output: string): Result {
  return inferResult(output).ok ? noOutcome(output) : { ok: false, output, inferred: true }
}

/** The main agent ends its turn. */
export function stopEvent(payload: JsonObject, differences?: Partial<Stop>): HookEvent {
  if (payload.agent_id) return turnEndEvent(payload)
  const stop = {
    session: sessionOf(payload),
    reply: stringOf(payload.last_assistant_message),
    wasContinued: Boolean(payload.stop_hook_active),
    ...differences,
  }
  return { kind: 'turnEnd', log: stringOf(payload.transcript_path), stop, cwd: stringOf(payload.cwd) }
}

/** An end that is never held: a subagent's, a session's, or a pause. */
export function turnEndEvent(payload: JsonObject): HookEvent {
  return { kind: 'turnEnd', log: stringOf(payload.transcript_path), cwd: stringOf(payload.cwd) }
}

/** For a host that gives each subagent a transcript of its own. */
export function subagentEndEvent(payload: JsonObject): HookEvent {
  return turnEndEvent({ ...payload, transcript_path: payload.agent_transcript_path })
}

export function callInPayload(payload: JsonObject): Call {
  return {
    tool: stringOf(payload.tool_name) ?? '',
    input: payload.tool_input ?? {},
    session: sessionOf(payload),
    id: nameOf(payload.tool_use_id),
    agent: nameOf(payload.agent_id),
    cwd: stringOf(payload.cwd),
  }
}

/** A denial or a piece of context, as Claude Code takes them. */
export function hookSpecificOutput({ kind, text }: HookResponse, payload: JsonObject, extra?: JsonObject): object {
  const fields =
    kind === 'hold' ? { permissionDecision: 'deny', permissionDecisionReason: text } : { additionalContext: text }
  return { hookSpecificOutput: { hookEventName: payload.hook_event_name, ...fields, ...extra } }
}

/** Makes a turn go on, with the text as its reason. */
export function blockStop({ text }: HookResponse): object {
  return { decision: 'block', reason: text }
}

/** For a host that cannot show a warning, so that the model passes it on. */
export function warningForModel(text: string): string {
  return `The user has not been told this yet: ${text}`
}

/** An entry for an event's list in the settings. With no matcher it covers every tool. */
export function commandGroup(command: string, fields: JsonObject): JsonObject {
  return { hooks: [{ type: 'command', command, ...fields }] }
}

function sessionOf(payload: JsonObject): string {
  return nameOf(payload.session_id) ?? 'unnamed'
}
