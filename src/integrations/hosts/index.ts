import { InputError } from '../../events/errors.js'
import { claudeCodeHost } from './claude-code.js'
import { codexHost } from './codex/index.js'
import { cursorHost } from './cursor.js'
import { geminiHost } from './gemini.js'
import type { Host } from './host.js'
import { opencodeHost } from './opencode/index.js'

/** Every host. The comment on `Host` says how to add one. */
export const HOSTS: readonly Host[] = [claudeCodeHost, codexHost, geminiHost, cursorHost, opencodeHost]

/** The host with this name. It throws if there is none. */
export function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name)
  if (!host) throw new InputError(`"${name}" is no host. Use one of: ${HOSTS.map((each) => each.name).join(', ')}.`)
  return host
}
