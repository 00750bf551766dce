import { join } from 'node:path'
import type { Call, Result } from '../../../events/call.js'
import { integerOf, type JsonObject, objectOf, outputOf, stringOf, workingFolder } from '../../fields.js'
import { inferResult } from '../../transcripts/output/infer.js'
import { exited, flagged } from '../../transcripts/output/result.js'
import type { HookEvent, Host } from '../host.js'
import { findInTail } from '../log-tail.js'
import {
  afterEvent,
  beforeEvent,
  callInPayload,
  commandGroup,
  HOST_TIMEOUT_S,
  hookSpecificOutput,
  promptEvent,
  startEvent,
  stopEvent,
  turnEndEvent,
} from '../protocol.js'

/** The longest timeout that Codex allows at the end of a session. */
const SESSION_END_TIMEOUT_S = 3

export const codexHost: Host = {
  name: 'codex',
  title: 'Codex',
  events: {
    SessionStart: startEvent,
    UserPromptSubmit: promptEvent,
    PreToolUse: beforeEvent,
    PostToolUse: afterTool,
    Stop: stopEvent,
    SessionEnd: turnEndEvent,
  },
  // A denial is thrown inside the model's script, which may catch it. Context arrives even then.
  answer: (response, payload) => hookSpecificOutput(response, payload, { additionalContext: response.text }),
  tidiesAt: ['turnEnd'],
  setup: {
    programs: ['codex'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? env.CODEX_HOME || join(home, '.codex') : join(project, '.codex'),
    file: 'hooks.json',
    skillsFolder: (level, { home, project }) => join(level === 'user' ? home : project, '.agents', 'skills'),
    content: {
      entry: (command, event) =>
        commandGroup(command, { timeout: event === 'SessionEnd' ? SESSION_END_TIMEOUT_S : HOST_TIMEOUT_S }),
    },
    nextStep: (level) =>
      `Codex silently skips hooks until you trust them: start it${level === 'project' ? ', trust this project' : ''} and review them under /hooks.`,
    findProblems: async (installed) => (await import('./trust.js')).findTrustProblems(installed),
  },
}

/** Codex tells a hook what a command printed but not how it ended. Its transcript has the exit code. */
function afterTool(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  if (call.tool !== 'Bash') return afterEvent(call, toolResult(payload.tool_response))
  const output = outputOf(payload.tool_response)
  const execution = findExecution(stringOf(payload.transcript_path), call)
  const exitCode = integerOf(execution?.exit_code)
  // The result is only a guess from the output. The real one replaces it when the transcript is read.
  if (!execution || exitCode === undefined)
    return afterEvent(call, { ok: inferResult(output).ok, output, inferred: true })
  const { secs, nanos } = objectOf(execution.duration)
  const durationMs = Math.round(Number(secs) * 1e3 + Number(nanos) / 1e6) || undefined
  return afterEvent({ ...call, cwd: workingFolder(execution.cwd, call.cwd) }, exited(exitCode, output), durationMs)
}

function toolResult(response: unknown): Result {
  const { content, isError } = objectOf(response)
  return Array.isArray(content) ? flagged(isError !== true, outputOf(content)) : inferResult(outputOf(response))
}

function findExecution(transcript: string | undefined, { id }: Call): JsonObject | undefined {
  return findInTail(transcript, id, ({ payload }) => {
    const item = objectOf(objectOf(payload).item)
    return item.type === 'CommandExecution' && item.id === id ? item : undefined
  })
}
