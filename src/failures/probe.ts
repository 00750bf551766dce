import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import type { Premise } from '../calls/part.js'

/** Looks for what a rule says is missing. Says nothing when this machine cannot tell. */
export type Probe = (premise: Premise, cwd: string | undefined) => 'present' | 'absent' | undefined

export const probeThisMachine: Probe = (premise, cwd) => {
  if ('program' in premise) return isOnPath(premise.program) ? 'present' : 'absent'
  // A folder that is not here belongs to another machine, or to a container.
  if (!isAbsolute(premise.path) || (cwd !== undefined && !existsSync(cwd))) return undefined
  return existsSync(premise.path) ? 'present' : 'absent'
}

function isOnPath(program: string): boolean {
  const endings = process.platform === 'win32' ? ['', ...(process.env.PATHEXT ?? '.EXE;.CMD;.BAT').split(';')] : ['']
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.some((folder) => endings.some((ending) => existsSync(join(folder, program + ending))))
}
