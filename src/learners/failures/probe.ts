// Checks a rule against the world: is the program or path still missing, and is the table still as it was?

import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import type { ProbeTarget } from '../../calls/part.js'
import type { ResourceVersions } from '../../events/call.js'

/** Something to look for on the machine that makes a call. */
export type ProbeRequest = ProbeTarget & { cwd?: string }

/** What a probe found. */
export type ProbeResult = ProbeTarget & { present: boolean }

/** A table this many times smaller may well be read in time. Estimates of size are rough, so less proves nothing. */
const MUCH_SMALLER = 3

/** Looks on this machine. A request that it cannot answer gets no result. */
export function probeHere(requests: readonly ProbeRequest[]): ProbeResult[] {
  return requests.flatMap(({ cwd, ...target }): ProbeResult[] => {
    if ('program' in target) {
      const folders = foldersWith(target.program)
      // Windows keeps stand-ins there for programs that are not installed, beside real ones.
      const isUnclear = /[\\/]WindowsApps[\\/]?$/i.test(folders[0] ?? '')
      return isUnclear ? [] : [{ ...target, present: folders.length > 0 }]
    }
    // A working folder that is not here belongs to another machine, or to a container.
    if (!isAbsolute(target.path) || (cwd !== undefined && !existsSync(cwd))) return []
    return [{ ...target, present: existsSync(target.path) }]
  })
}

/** Undefined if no result is about the target. */
export function isPresent(target: ProbeTarget, results: readonly ProbeResult[]): boolean | undefined {
  const nameOf = (each: ProbeTarget): string => ('program' in each ? each.program : `/${each.path}`)
  return results.find((result) => nameOf(result) === nameOf(target))?.present
}

/** How the resources behind a failure have changed since, if they have. */
export function describeVersionChange(then: ResourceVersions = {}, now: ResourceVersions = {}): string | undefined {
  for (const [name, before] of Object.entries(then)) {
    const after = Object.hasOwn(now, name) ? now[name] : undefined
    if (after && after.version !== before.version) return `the definition of ${name} has changed`
    if (after?.rows !== undefined && (before.rows ?? 0) > MUCH_SMALLER * after.rows)
      return `${name} has shrunk to about ${after.rows} rows`
  }
  return undefined
}

function foldersWith(program: string): string[] {
  const endings = process.platform === 'win32' ? ['', ...(process.env.PATHEXT ?? '.EXE;.CMD;.BAT').split(';')] : ['']
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.filter((folder) => endings.some((ending) => existsSync(join(folder, program + ending))))
}
