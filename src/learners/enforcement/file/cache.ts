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

/** The cache's file has a line for the build, a line of JSON, and then the rules file's own bytes. */
export function readCachedRules({ file, bytes, build }: CacheKey): CompiledRules | undefined {
  return orUndefined(() => {
    const cached = readFileSync(cacheFile(file))
    const start = cached.indexOf('\n') + 1
    const end = cached.indexOf('\n', start) + 1
    const isCurrent = cached.toString('utf8', 0, start - 1) === build && bytes.equals(cached.subarray(end))
    return isCurrent ? JSON.parse(cached.toString('utf8', start, end)) : undefined
  })
}

/** Never throws: without the cache, the next hook is only slower. */
export function writeCachedRules({ file, bytes, build }: CacheKey, compiled: CompiledRules): void {
  orUndefined(() => {
    const head = Buffer.from(`${build}\n${JSON.stringify(compiled)}\n`)
    writePrivate(cacheFile(file), Buffer.concat([head, bytes]), { flush: false })
    removeOldest(cacheFolder(), KEPT_FILES)
  })
}

function cacheFile(file: string): string {
  return join(cacheFolder(), digest(file))
}

function cacheFolder(): string {
  return join(dataFolder(), 'rules-cache')
}
