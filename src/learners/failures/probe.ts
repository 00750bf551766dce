import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import type { ProbeTarget } from '../../calls/part.js'
import type { ResourceVersions } from '../../events/call.js'

/** A table this many times smaller may well be read in time. Estimates of size are rough, so less proves nothing. */
const MUCH_SMALLER = 3

/** Looks for what a rule says is missing. Says nothing when this machine cannot tell. */
export type Probe = (premise: ProbeTarget, cwd: string | undefined) => 'present' | 'absent' | undefined

/** Something to look for on the machine that makes a call. */
export type ProbeRequest = ProbeTarget & { cwd?: string }

/** What a look has shown. */
export type ProbeResult = ProbeTarget & { present: boolean }

/** Looks on this machine, on behalf of a store that is elsewhere. */
export function lookHere(sought: readonly ProbeRequest[]): ProbeResult[] {
  return sought.flatMap(({ cwd, ...premise }) => {
    const seen = probeThisMachine(premise, cwd)
    return seen ? [{ ...premise, present: seen === 'present' }] : []
  })
}

/** A probe that knows only what it has been told. */
export function probeOf(findings: readonly ProbeResult[]): Probe {
  const nameOf = (premise: ProbeTarget): string => ('program' in premise ? premise.program : `/${premise.path}`)
  return (premise) => {
    const finding = findings.find((each) => nameOf(each) === nameOf(premise))
    return finding && (finding.present ? 'present' : 'absent')
  }
}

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

/** How the things that a failure rested on have changed since, if they have. */
export function shift(then: ResourceVersions | undefined, now: ResourceVersions | undefined): string | undefined {
  for (const [name, before] of Object.entries(then ?? {})) {
    const after = now && Object.hasOwn(now, name) ? now[name] : undefined
    if (after && after.version !== before.version) return `the definition of ${name} has changed`
    if (after?.rows !== undefined && (before.rows ?? 0) > MUCH_SMALLER * after.rows)
      return `${name} has shrunk to about ${after.rows} rows`
  }
  return undefined
}
