import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Script } from 'node:vm'
import { dataFolder } from '../../../store/default-location.js'
import type * as Hook from '../hook/index.js'
import { readCodeCache, writeCodeCache } from './code-cache.js'

export interface Bundle {
  hook: typeof Hook
  /** Caches the code that has been compiled so far, unless the cache already covers this path through it. */
  remember(path: string): void
}

/** The build opens the bundle with a comment that holds a hash of the rest. */
const VERSION_SPAN = [3, 19] as const

/**
 * Runs the hook's bundle from V8's code cache. A cache holds the functions that have run, and loading it takes time
 * in proportion, so each `profile` has its own: a tool call does not pay for the code that reads transcripts.
 */
export function loadBundle(file: string, profile: string): Bundle {
  const source = readFileSync(file, 'latin1')
  const folder = join(dataFolder(), 'code-cache')
  const name = [profile, source.slice(...VERSION_SPAN), process.version, process.arch].join('-')
  const cache = readCodeCache(folder, name)
  const script = new Script(source, { filename: file, cachedData: cache?.code })
  const paths = cache && !script.cachedDataRejected ? cache.paths : []
  return {
    hook: script.runInThisContext()(requireFrom(file), dirname(file)),
    remember(path) {
      if (paths.includes(path)) return
      writeCodeCache(folder, name, { code: script.createCachedData(), paths: [...paths, path] })
    },
  }
}

/** A tool call needs only built-in modules, so the module loader is not set up until a package is asked for. */
function requireFrom(file: string): (id: string) => unknown {
  return (id) => process.getBuiltinModule(id) ?? process.getBuiltinModule('node:module').createRequire(file)(id)
}
