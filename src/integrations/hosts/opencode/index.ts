import { join } from 'node:path'
import { type JsonObject, stringOf } from '../../fields.js'
import { INVALID_TOOL, opencodeOutcome } from '../../transcripts/output/opencode.js'
import type { HookEvent, Host } from '../host.js'
import { sharedSkillsFolder } from '../host-settings.js'
import {
  afterEvent,
  beforeEvent,
  callInPayload,
  compactionEvent,
  PLUGIN_ANSWERS,
  promptEvent,
  startEvent,
  stopEvent,
} from '../protocol.js'

export const opencodeHost: Host = {
  name: 'opencode',
  title: 'OpenCode',
  // OpenCode has no hook programs. These are the events that the plugin beside this file sends.
  events: {
    start: startEvent,
    prompt: (payload) => promptEvent(payload, { reply: stringOf(payload.reply) }),
    before: (payload) => (payload.tool_name === INVALID_TOOL ? undefined : beforeEvent(payload)),
    after: afterTool,
    stop: stopEvent,
    compacted: compactionEvent,
  },
  ...PLUGIN_ANSWERS,
  tidiesAt: ['start', 'prompt'],
  setup: {
    programs: ['opencode'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode') : join(project, '.opencode'),
    file: join('plugins', 'hardwon.js'),
    skillsFolder: sharedSkillsFolder,
    content: { plugin: 'opencode/plugin.js' },
  },
}

function afterTool(payload: JsonObject): HookEvent {
  const end = { output: payload.output, exit: payload.exit_code, isError: payload.is_error === true }
  const { call, result, words } = opencodeOutcome(callInPayload(payload), end)
  return { ...afterEvent(call, result), ...(words && { refusal: { call, words } }) }
}
