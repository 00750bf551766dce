import { join } from 'node:path'
import { cursor, hasOwnHooks } from '../cursor.js'
import type { Host } from '../host.js'
import { commandGroup, HOST_TIMEOUT_S, hookSpecificOutput } from '../protocol.js'
import { EVENTS } from './events.js'

export const claudeCode: Host = {
  name: 'claude-code',
  title: 'Claude Code',
  read: (payload) => EVENTS.get(payload.hook_event_name as string)?.(payload),
  answer: hookSpecificOutput,
  // Cursor imports these hooks. Where it has Hardwon's own as well, two answers would say everything twice.
  actualHost(payload) {
    if (!('cursor_version' in payload)) return claudeCode
    return hasOwnHooks(payload) ? undefined : cursor
  },
  tidiesAt: ['rest'],
  setup: {
    programs: ['claude'],
    folder: (level, { home, project, env }) =>
      level === 'user' ? env.CLAUDE_CONFIG_DIR || join(home, '.claude') : join(project, '.claude'),
    file: 'settings.json',
    content: { events: [...EVENTS.keys()], entry: (command) => commandGroup(command, { timeout: HOST_TIMEOUT_S }) },
    async obstacles(_installed, places) {
      const { obstacles } = await import('./obstacles.js')
      return obstacles(claudeCode.setup.folder('user', places), claudeCode.setup.folder('project', places))
    },
  },
}
