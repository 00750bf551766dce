import { join } from 'node:path'
import type { JsonObject } from '../../transcripts/json/values.js'
import type { Host, Moment } from '../host.js'
import { before, commandGroup, HOST_TIMEOUT_S, hookSpecificOutput, prompt, rest, start } from '../protocol.js'
import { outcome } from './outcome.js'

/** The most that Codex grants. */
const SESSION_END_TIMEOUT_S = 3

const EVENTS = new Map<string, (payload: JsonObject) => Moment | undefined>([
  ['SessionStart', start],
  ['UserPromptSubmit', prompt],
  ['PreToolUse', before],
  ['PostToolUse', outcome],
  ['Stop', rest],
  ['SessionEnd', rest],
])

export const codex: Host = {
  name: 'codex',
  title: 'Codex',
  read: (payload) => EVENTS.get(payload.hook_event_name as string)?.(payload),
  // A denial is thrown inside the model's script, which may catch it. Context arrives even then.
  answer: (speech, payload) => hookSpecificOutput(speech, payload, { additionalContext: speech.text }),
  tidiesAt: ['rest'],
  setup: {
    programs: ['codex'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? env.CODEX_HOME || join(home, '.codex') : join(project, '.codex'),
    file: 'hooks.json',
    content: {
      events: [...EVENTS.keys()],
      entry: (command, event) =>
        commandGroup(command, { timeout: event === 'SessionEnd' ? SESSION_END_TIMEOUT_S : HOST_TIMEOUT_S }),
    },
    nextStep: (level) =>
      `Codex silently skips hooks until you trust them: start it${level === 'project' ? ', trust this project' : ''} and review them under /hooks.`,
    async obstacles(installed, places) {
      const { obstacles } = await import('./obstacles.js')
      return obstacles(installed, places, join(codex.setup.folder('user', places), 'config.toml'))
    },
  },
}
