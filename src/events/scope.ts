import { acceptName } from './intake.js'
import { findRepository, type Repository, scopeOfRemote } from './repository.js'

/** What is known of where something happened. */
export interface LocationHints {
  scope?: string
  cwd?: string
  /** The repository's remote, when a log names it. */
  remote?: string
}

export interface Located {
  scope: string
  checkout?: string
}

/** A long-lived process must notice a new repository or remote, but need not ask the disk on every call. */
const FRESH_MS = 5000
const MAX_CACHED = 500

/** Settles scopes: the one named, else the repository around the folder, else the folder. */
export function createLocator(probes: boolean): (where?: LocationHints) => Located {
  const cache = new Map<string, { repository: Repository | undefined; until: number }>()

  const repositoryAt = (folder: string): Repository | undefined => {
    const known = cache.get(folder)
    if (known && known.until > Date.now()) return known.repository
    if (cache.size >= MAX_CACHED) cache.clear()
    const repository = findRepository(folder)
    cache.set(folder, { repository, until: Date.now() + FRESH_MS })
    return repository
  }

  return ({ scope, cwd, remote } = {}) => {
    const named = scope == null ? undefined : acceptName(scope, 'scope')
    if (named !== undefined && !cwd) return { scope: named }
    const folder = cwd || process.cwd()
    const repository = probes ? repositoryAt(folder) : undefined
    const found = named ?? acceptName(remote ? scopeOfRemote(remote) : (repository?.scope ?? folder), 'scope')
    return { scope: found, checkout: cwd ? repository?.root : undefined }
  }
}
