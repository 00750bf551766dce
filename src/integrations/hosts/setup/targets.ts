import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { InputError } from '../../../events/errors.js'
import { findRepository } from '../../../events/repository.js'
import type { Host, Level, Places } from '../host.js'
import { isSameFile } from '../host-settings.js'
import { HOSTS } from '../index.js'

/** One host's file at one level. */
export interface Target {
  host: Host
  level: Level
  file: string
}

export const LEVELS: readonly Level[] = ['user', 'project']
const PROGRAM_ENDINGS = process.platform === 'win32' ? ['.exe', '.cmd'] : ['']

export function currentPlaces(): Places {
  const cwd = process.cwd()
  return { home: homedir(), project: findRepository(cwd)?.root ?? cwd, env: process.env }
}

export function hostsNamed(names: readonly string[]): Host[] {
  const unknown = names.find((name) => !HOSTS.some((host) => host.name === name))
  if (unknown !== undefined)
    throw new InputError(`"${unknown}" is no host. Use one of: ${HOSTS.map(({ name }) => name).join(', ')}.`)
  return HOSTS.filter(({ name }) => names.includes(name))
}

/** The hosts that have a settings folder, here or in the user's home, or a program on PATH. */
export function hostsInUse(places: Places): Host[] {
  const path = (places.env.PATH ?? '').split(delimiter).filter(Boolean)
  const isOnPath = (program: string): boolean =>
    path.some((folder) => PROGRAM_ENDINGS.some((ending) => existsSync(join(folder, program + ending))))
  return HOSTS.filter(
    ({ setup }) => LEVELS.some((level) => existsSync(setup.folder(level, places))) || setup.programs.some(isOnPath),
  )
}

/** Each file once: in the home folder, the project's file is the user's. */
export function targetsOf(hosts: readonly Host[], levels: readonly Level[], places: Places): Target[] {
  const all = hosts.flatMap((host) =>
    levels.map((level) => ({ host, level, file: resolve(host.setup.folder(level, places), host.setup.file) })),
  )
  return all.filter((target) => all.find(({ file }) => isSameFile(file, target.file)) === target)
}
