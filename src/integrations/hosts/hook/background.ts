import { readdirSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { orUndefined } from '../../../events/errors.js'

// A host may go on to the next call while a hook is still recording the last. The launcher of such a hook keeps an empty
// file while it runs, which it makes long before a later hook's Node has started.

/** Set by the launcher: how the paths of this session's files begin. */
export const RECORDING_VARIABLE = 'HARDWON_RECORDING'
/** How the names of every session's files begin. */
export const RECORDING_PREFIX = 'recording.'
/** A file as old as this was left by a hook that was killed. */
const MAX_RECORDING_MS = 5000
const POLL_MS = 2

/** Waits until the session's earlier calls are recorded. */
export async function awaitRecordings(): Promise<void> {
  const opening = process.env[RECORDING_VARIABLE]
  if (!opening) return
  const names = orUndefined(() => readdirSync(dirname(opening))) ?? []
  for (const name of names.filter((each) => each.startsWith(RECORDING_PREFIX))) {
    const file = join(dirname(opening), name)
    const isOwn = name.startsWith(basename(opening))
    while (isOwn && isRecent(file)) await new Promise((resolve) => setTimeout(resolve, POLL_MS))
    if (!isRecent(file)) orUndefined(() => rmSync(file, { force: true }))
  }
}

function isRecent(file: string): boolean {
  return Math.abs(Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < MAX_RECORDING_MS
}
