// A hook is a new process at every call, so it keeps what it compiled from a rules file in the user's own folder.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { digest } from '../../../events/digest.js'
import { orUndefined } from '../../../events/errors.js'
import { dataFolder } from '../../../store/default-location.js'
import { removeOldest, writePrivate } from '../../../store/private-file.js'
import type { CompiledRules } from './compile.js'

/** What a cached copy must have been made from, if it is to be used. */
export interface CacheKey {
  file: string
  /** The file's bytes are compared, since two quick edits can leave the same size and time. */
  bytes: Buffer
  /** Identifies the code that compiled them. */
  build: string
}

/** One for each checkout that is in use. */
const KEPT_FILES = 64
/** A cache has a line for the build, one for the index and one for each entry. The rules file's own bytes follow. */
const END_OF_LINES = '\n\n'

export function readCachedRules({ file, bytes, build }: CacheKey): CompiledRules | undefined {
  return orUndefined(() => {
    const cached = readFileSync(cacheFile(file))
    const end = cached.indexOf(END_OF_LINES)
    if (!bytes.equals(cached.subarray(end + END_OF_LINES.length))) return undefined
    const lines = cached.toString('utf8', 0, end).split('\n')
    return lines[0] === build ? { ...JSON.parse(lines[1] ?? ''), entries: lines.slice(2) } : undefined
  })
}

/** Never throws: without the cache, the next hook is only slower. */
export function writeCachedRules({ file, bytes, build }: CacheKey, { entries, ...index }: CompiledRules): void {
  const lines = [build, JSON.stringify(index), ...entries].join('\n')
  orUndefined(() => {
    writePrivate(cacheFile(file), Buffer.concat([Buffer.from(lines + END_OF_LINES), bytes]))
    removeOldest(cacheFolder(), KEPT_FILES)
  })
}

function cacheFile(file: string): string {
  return join(cacheFolder(), digest(file))
}

function cacheFolder(): string {
  return join(dataFolder(), 'rules-cache')
}
