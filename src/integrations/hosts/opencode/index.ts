import { join } from 'node:path'
import type { Result } from '../../../events/call.js'
import { integerOf, type JsonObject, outputOf, stringOf } from '../../fields.js'
import { declined, exited, flagged, noOutcome } from '../../transcripts/output/result.js'
import type { HookEvent, Host } from '../host.js'
import { afterEvent, beforeEvent, callInPayload, compactionEvent, promptEvent, startEvent } from '../protocol.js'

const REFUSAL = /^(?:Error: )?(?:The user (?:rejected|dismissed|has specified a rule)|Tool execution aborted)/
const FEEDBACK = /^(?:Error: )?The user rejected permission [a-z ]{1,60} with the following feedback: (.+)/s

export const opencodeHost: Host = {
  name: 'opencode',
  title: 'OpenCode',
  // OpenCode has no hook programs. These are the events that the plugin beside this file sends.
  // The end of a turn is not among them: `session.idle` cannot be held, and does not tell an end from an interruption.
  events: {
    start: startEvent,
    prompt: (payload) => promptEvent(payload, { reply: stringOf(payload.reply) }),
    before: beforeEvent,
    after: afterTool,
    compacted: compactionEvent,
  },
  answer: ({ kind, text }) => ({ [kind]: text }),
  warning: (text) => ({ warning: text }),
  tidiesAt: ['start', 'prompt'],
  setup: {
    programs: ['opencode'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode') : join(project, '.opencode'),
    file: join('plugins', 'hardwon.js'),
    content: { plugin: 'opencode/plugin.js' },
  },
}

function afterTool(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  // An MCP server's error is a list of parts, so it cannot pass for the user's words.
  const words = payload.is_error ? FEEDBACK.exec(stringOf(payload.output) ?? '')?.[1] : undefined
  return { ...afterEvent(call, resultOf(payload)), ...(words && { refusal: { call, words } }) }
}

function resultOf({ output, exit_code, is_error }: JsonObject): Result {
  const text = outputOf(output)
  if (is_error) return REFUSAL.test(text) ? declined(text) : flagged(false, text)
  // A command that was stopped has a null exit code.
  if (exit_code === null) return noOutcome(text)
  const exitCode = integerOf(exit_code)
  return exitCode === undefined ? flagged(true, text) : exited(exitCode, text)
}
