import { join } from 'node:path'
import { type JsonObject, objectOf, outputOf, stringOf, textOf } from '../../transcripts/json/values.js'
import { geminiResult } from '../../transcripts/output/gemini-cli.js'
import type { Host, Moment } from '../host.js'
import {
  after,
  before,
  callOf,
  commandGroup,
  HOST_TIMEOUT_S,
  hookSpecificOutput,
  prompt,
  rest,
  start,
} from '../protocol.js'

const HOOK_NAME = 'hardwon'

const EVENTS = new Map<string, (payload: JsonObject) => Moment | undefined>([
  ['SessionStart', start],
  ['BeforeAgent', prompt],
  ['BeforeTool', before],
  ['AfterTool', outcome],
  ['AfterAgent', rest],
  ['SessionEnd', rest],
])

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  read: (payload) => EVENTS.get(payload.hook_event_name as string)?.(payload),
  answer: (speech, payload) =>
    speech.kind === 'hold' ? { decision: 'deny', reason: speech.text } : hookSpecificOutput(speech, payload),
  tidiesAt: ['rest'],
  setup: {
    programs: ['gemini'],
    folder: (level, { home, project, env }) =>
      join(level === 'user' ? env.GEMINI_CLI_HOME || home : project, '.gemini'),
    file: 'settings.json',
    content: {
      events: [...EVENTS.keys()],
      // Gemini CLI alone counts in milliseconds.
      entry: (command) => commandGroup(command, { name: HOOK_NAME, timeout: HOST_TIMEOUT_S * 1000 }),
    },
    nextStep: (level) =>
      level === 'project'
        ? "Gemini CLI runs a project's hooks only in a trusted folder, and not with --skip-trust."
        : undefined,
    async obstacles({ level }, places) {
      const { obstacles } = await import('./obstacles.js')
      const { folder } = gemini.setup
      return obstacles(level, places, { user: folder('user', places), project: folder('project', places) }, HOOK_NAME)
    },
  },
}

function outcome(payload: JsonObject): Moment {
  const call = callOf(payload)
  const { llmContent, error } = objectOf(payload.tool_response)
  // The model and the transcript get the error's message in place of the content.
  const text = stringOf(objectOf(error).message ?? error) ?? (textOf(llmContent) || outputOf(llmContent))
  return after(call, geminiResult(call.tool, text, Boolean(error)))
}
