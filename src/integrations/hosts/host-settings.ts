import { realpathSync } from 'node:fs'
import { isAbsolute, join, relative, resolve, sep } from 'node:path'
import type { Places, SettingsLevel } from './host.js'

// Recognising Hardwon's commands, and comparing the paths, that are found in a host's settings.

/** The folder, under the user's home, of the launchers that installed hooks start. */
export const LAUNCHER_FOLDER = '.hardwon'

export const LEVELS: readonly SettingsLevel[] = ['user', 'project']

/** Whether a hook's command is one that `hardwon init` wrote. */
export function isOwnCommand(command: unknown): command is string {
  return typeof command === 'string' && command.includes(`/${LAUNCHER_FOLDER}/launch`)
}

/** Whether a plugin's id, which is its name and then its marketplace's, is Hardwon's. */
export function isOwnPlugin(id: unknown): boolean {
  return typeof id === 'string' && id.startsWith('hardwon@')
}

/** Where most hosts look for skills, so that they share one copy. */
export function sharedSkillsFolder(level: SettingsLevel, { home, project }: Places): string {
  return join(level === 'user' ? home : project, '.agents', 'skills')
}

export function isSameFile(one: string, other: string): boolean {
  return realPath(one) === realPath(other)
}

/** Whether `path` is `folder` or lies under it, once links are followed. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(realPath(folder), realPath(path))
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

/** The path with its links followed, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync(path)
  } catch {
    const parent = resolve(path, '..')
    return parent === resolve(path) ? parent : resolve(realPath(parent), relative(parent, path))
  }
}
