import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { findRepository } from '../../../events/repository.js'
import type { Host, Places, SettingsLevel } from '../host.js'
import { isSameFile, LEVELS } from '../host-settings.js'
import { HOSTS, hostNamed } from '../index.js'

/** One host's file at one level. */
export interface SettingsFile {
  host: Host
  level: SettingsLevel
  file: string
}

const PROGRAM_ENDINGS = process.platform === 'win32' ? ['.exe', '.cmd'] : ['']

export function currentPlaces(): Places {
  const cwd = process.cwd()
  return { home: homedir(), project: findRepository(cwd)?.root ?? cwd, env: process.env }
}

/** The named hosts, each once, in the order of `HOSTS`. */
export function hostsNamed(names: readonly string[]): Host[] {
  const named = names.map(hostNamed)
  return HOSTS.filter((host) => named.includes(host))
}

/** The hosts that have a settings folder, here or in the user's home, or a program on PATH. */
export function findHostsInUse(places: Places): Host[] {
  const path = (places.env.PATH ?? '').split(delimiter).filter(Boolean)
  const isOnPath = (program: string): boolean =>
    path.some((folder) => PROGRAM_ENDINGS.some((ending) => existsSync(join(folder, program + ending))))
  return HOSTS.filter(
    ({ setup }) => LEVELS.some((level) => existsSync(setup.folder(level, places))) || setup.programs.some(isOnPath),
  )
}

/** Lists each file once. When the project is the home folder, both levels are the same file. */
export function findSettingsFiles(
  hosts: readonly Host[],
  levels: readonly SettingsLevel[],
  places: Places,
): SettingsFile[] {
  const all = hosts.flatMap((host) =>
    levels.map((level) => ({ host, level, file: resolve(host.setup.folder(level, places), host.setup.file) })),
  )
  return all.filter((target) => all.find(({ file }) => isSameFile(file, target.file)) === target)
}
