// Looks at the end of a transcript for what a host does not tell its hooks.

import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs'
import { type JsonObject, parseObject } from '../fields.js'

/** How much of the end is searched. The second size is for a record that holds a long output. */
const TAIL_BYTES = [64 * 1024, 4 * 1024 * 1024]
const LAG = { tries: 15, everyMs: 20 }
const NEWLINE = 0x0a

/** What `pick` finds in the latest record that has a call's id and for which it finds anything. */
export function findInTail<Found>(
  file: string | undefined,
  id: string | undefined,
  pick: (record: JsonObject) => Found | undefined,
): Found | undefined {
  if (!file || !id) return undefined
  const quoted = JSON.stringify(id)
  for (const bytes of TAIL_BYTES) {
    const tail = readTail(file, bytes)
    for (let at = tail.lastIndexOf(quoted); at >= 0; ) {
      const start = tail.lastIndexOf(NEWLINE, at) + 1
      const end = tail.indexOf(NEWLINE, at)
      const found = pick(parseObject(tail.toString('utf8', start, end < 0 ? undefined : end)) ?? {})
      if (found !== undefined) return found
      at = start > 0 ? tail.lastIndexOf(quoted, start - 1) : -1
    }
    if (tail.length < bytes) break
  }
  return undefined
}

/** Waits a little for a record, since a transcript may lag behind its hooks. */
export async function awaitInTail(
  file: string | undefined,
  id: string | undefined,
  isAwaited: (record: JsonObject) => boolean,
): Promise<void> {
  const isThere = (): boolean => findInTail(file, id, (record) => isAwaited(record) || undefined) === true
  for (let tries = 0; tries < LAG.tries && !isThere(); tries++)
    await new Promise((resolve) => setTimeout(resolve, LAG.everyMs))
}

/** Empty for a file that cannot be read. */
function readTail(file: string, bytes: number): Buffer {
  let descriptor: number | undefined
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK)
    const { size } = fstatSync(descriptor)
    const tail = Buffer.allocUnsafe(Math.min(size, bytes))
    return tail.subarray(0, readSync(descriptor, tail, 0, tail.length, size - tail.length))
  } catch {
    return Buffer.alloc(0)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
