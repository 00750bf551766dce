// The small files by which a session's hooks and their launchers tell each other things. See `HookMode` for why.

import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { orUndefined } from '../../../events/errors.js'

/** How their names begin. The session's id follows, from Claude Code's variable. */
export const SESSION_FILES = { recording: 'recording.', noReadRules: 'no-read-rules.' } as const
/** A launcher sets these to the folder of those files, and to the options of its command. */
export const LAUNCHER_VARIABLES = { folder: 'HARDWON_HOOK_STATE', options: 'HARDWON_HOOK_OPTIONS' } as const

type Kind = keyof typeof SESSION_FILES

/** The path of this session's file of a kind, or how the paths begin if it has several. Only a launcher's hook has any. */
export function sessionFile(kind: Kind): string | undefined {
  const { [LAUNCHER_VARIABLES.folder]: folder, CLAUDE_CODE_SESSION_ID: session = '' } = process.env
  return folder && join(folder, `${SESSION_FILES[kind]}${session}.`)
}

/** Every session's files of a kind, after removing those that are older than they may be. */
export function recentFiles(kind: Kind, maxAgeMs: number): string[] {
  const folder = process.env[LAUNCHER_VARIABLES.folder] ?? ''
  const names = orUndefined(() => readdirSync(folder).filter((name) => name.startsWith(SESSION_FILES[kind]))) ?? []
  const files = names.map((name) => join(folder, name))
  for (const file of files) if (!isRecent(file, maxAgeMs)) orUndefined(() => rmSync(file, { force: true }))
  return files.filter((file) => isRecent(file, maxAgeMs))
}

export function isRecent(file: string, maxAgeMs: number): boolean {
  return Math.abs(Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < maxAgeMs
}
