import { join } from 'node:path'
import { type JsonObject, outputOf } from '../../fields.js'
import { piResult } from '../../transcripts/output/pi.js'
import type { HookEvent, Host } from '../host.js'
import { sharedSkillsFolder } from '../host-settings.js'
import {
  afterEvent,
  beforeEvent,
  callInPayload,
  PLUGIN_ANSWERS,
  promptEvent,
  startEvent,
  stopEvent,
} from '../protocol.js'

export const piHost: Host = {
  name: 'pi',
  title: 'pi',
  // pi has no hook programs. These are the events that the extension beside this file sends.
  events: {
    start: startEvent,
    prompt: (payload) => promptEvent(payload, { isFromUser: payload.source !== 'extension' }),
    before: beforeEvent,
    after: afterTool,
    stop: stopEvent,
  },
  ...PLUGIN_ANSWERS,
  tidiesAt: ['turnEnd'],
  setup: {
    programs: ['pi'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? env.PI_CODING_AGENT_DIR || join(home, '.pi', 'agent') : join(project, '.pi'),
    file: join('extensions', 'hardwon.js'),
    skillsFolder: sharedSkillsFolder,
    content: { plugin: 'pi/extension.js' },
    nextStep: (level) =>
      level === 'project' ? "pi loads a project's extensions only once you trust the project." : undefined,
  },
}

function afterTool(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  return afterEvent(call, piResult(call.tool, outputOf(payload.output), payload.is_error))
}
