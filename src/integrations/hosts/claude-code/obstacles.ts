import { join } from 'node:path'
import type { Obstacle } from '../host.js'
import { peekSettings } from '../setup/peek.js'

/** Claude Code asks about a folder's trust itself, so only its switch for all hooks can stop them unnoticed. */
export function obstacles(userFolder: string, projectFolder: string): Obstacle[] {
  const strongestFirst = [
    join(projectFolder, 'settings.local.json'),
    join(projectFolder, 'settings.json'),
    join(userFolder, 'settings.json'),
  ]
  const deciding = strongestFirst.find((file) => 'disableAllHooks' in peekSettings(file))
  if (!deciding || peekSettings(deciding).disableAllHooks !== true) return []
  return [{ problem: 'All hooks are switched off.', cure: `Remove "disableAllHooks" from ${deciding}.` }]
}
