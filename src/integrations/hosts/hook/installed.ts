import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { orUndefined } from '../../../events/errors.js'
import { findRepository } from '../../../events/repository.js'
import type { Host } from '../host.js'
import { isOwnCommand, LAUNCHER_FOLDER, LEVELS } from '../host-settings.js'

/** Whether a host's own settings call Hardwon in a folder. A project's do nothing until this user has run `init`. */
export function isInstalledIn({ setup }: Host, cwd = process.cwd()): boolean {
  const home = homedir()
  if (!existsSync(join(home, LAUNCHER_FOLDER, 'launch'))) return false
  const startedIn = setup.projectVariable && process.env[setup.projectVariable]
  const places = { home, project: startedIn || (findRepository(cwd)?.root ?? cwd), env: process.env }
  return LEVELS.some((level) =>
    isOwnCommand(orUndefined(() => readFileSync(join(setup.folder(level, places), setup.file), 'utf8'))),
  )
}
