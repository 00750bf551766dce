import { join } from 'node:path'
import type { Call, Result } from '../../../events/call.js'
import { integerOf, type JsonObject, objectOf, outputOf, stringOf, workingFolder } from '../../fields.js'
import { inferResult } from '../../transcripts/output/infer.js'
import { exited, flagged, noOutcome } from '../../transcripts/output/result.js'
import type { HookEvent, Host } from '../host.js'
import { sharedSkillsFolder } from '../host-settings.js'
import { findInTail } from '../log-tail.js'
import {
  afterEvent,
  beforeEvent,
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
    SubagentStop: subagentEndEvent,
    SessionEnd: turnEndEvent,
  },
  normalise: (payload) => ({ ...payload, tool_name: loggedName(payload) ?? payload.tool_name }),
  // A denial is thrown inside the model's script, which may catch it. Context arrives even then.
  answer: (response, payload) => hookSpecificOutput(response, payload, { additionalContext: response.text }),
  tidiesAt: ['turnEnd'],
  setup: {
    programs: ['codex'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? env.CODEX_HOME || join(home, '.codex') : join(project, '.codex'),
    file: 'hooks.json',
    skillsFolder: sharedSkillsFolder,
    content: {
      entry: (command, event) =>
        commandGroup(command, { timeout: event === 'SessionEnd' ? SESSION_END_TIMEOUT_S : HOST_TIMEOUT_S }),
    },
    nextStep: (level) =>
      `Codex silently skips hooks until you trust them: start it${level === 'project' ? ', trust this project' : ''} and review them under /hooks.`,
    hasPlugin: async (folder, readSettings) => (await import('./trust.js')).hasPlugin(folder, readSettings),
    findProblems: async (installed) => (await import('./trust.js')).findTrustProblems(installed),
  },
}

/** Hooks get some tools' names run together with their namespace, as in `collaborationspawn_agent`. */
function loggedName({ tool_name, tool_use_id, transcript_path }: JsonObject): string | undefined {
  if (typeof tool_name !== 'string' || /^(?:Bash$|apply_patch$|mcp__)/.test(tool_name)) return undefined
  return findInTail(stringOf(transcript_path), stringOf(tool_use_id), ({ payload }) => {
    const { namespace, name } = objectOf(payload)
    return `${namespace}${name}` === tool_name ? stringOf(name) : undefined
  })
}

/** Codex tells a hook what a command printed but not how it ended. Its transcript has the exit code. */
function afterTool(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  if (call.tool !== 'Bash') return afterEvent(call, toolResult(payload.tool_response))
  const output = outputOf(payload.tool_response)
  const execution = findExecution(stringOf(payload.transcript_path), call)
  const exitCode = integerOf(execution?.exit_code)
  // The real result replaces a guess when the transcript is read.
  if (!execution || exitCode === undefined) return afterEvent(call, guessedResult(output))
  const { secs, nanos } = objectOf(execution.duration)
  const durationMs = Math.round(Number(secs) * 1e3 + Number(nanos) / 1e6) || undefined
  return afterEvent({ ...call, cwd: workingFolder(execution.cwd, call.cwd) }, exited(exitCode, output), durationMs)
}

function toolResult(response: unknown): Result {
  if (response == null) return noOutcome()
  const { content, isError } = objectOf(response)
  return Array.isArray(content) ? flagged(isError !== true, outputOf(content)) : inferResult(outputOf(response))
}

function findExecution(transcript: string | undefined, { id }: Call): JsonObject | undefined {
  return findInTail(transcript, id, ({ payload }) => {
    const item = objectOf(objectOf(payload).item)
    return item.type === 'CommandExecution' && item.id === id ? item : undefined
  })
}
