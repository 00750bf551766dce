import { InputError } from '../../events/errors.js'
import type { JsonObject } from '../fields.js'
import { claudeCodeHost } from './claude-code.js'
import { codexHost } from './codex/index.js'
import { copilotHost } from './copilot.js'
import { cursorHost } from './cursor.js'
import { geminiHost } from './gemini.js'
import type { Host } from './host.js'
import { opencodeHost } from './opencode/index.js'
import { piHost } from './pi/index.js'

/** Every host. The comment on `Host` says how to add one. */
export const HOSTS: readonly Host[] = [
  claudeCodeHost,
  codexHost,
  geminiHost,
  copilotHost,
  cursorHost,
  opencodeHost,
  piHost,
]

/** The host with this name. It throws if there is none. */
export function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name)
  if (!host) throw new InputError(`"${name}" is no host. Use one of: ${HOSTS.map((each) => each.name).join(', ')}.`)
  return host
}

/** The host that is really running a hook, which for Claude Code's may not be the one that its command names. */
export function senderOf(payload: JsonObject, named: Host): Host {
  return (named === claudeCodeHost && HOSTS.find(({ hasSent }) => hasSent?.(payload))) || named
}
