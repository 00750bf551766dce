import { posix } from 'node:path'
import { checkoutOf } from './checkouts.js'
import { CHANGES, keyOf, type Part, part } from './part.js'

/** Where a call ran, as far as its paths depend on it. */
export interface PathContext {
  cwd?: string
  checkouts: readonly string[]
}

/** A path with its meaning settled. */
export interface Location {
  /** Relative to the checkout for a path in the project, else absolute. */
  id: string
  /** As written in the call. */
  name: string
  absolute?: string
  outside: boolean
}

/** Deeper paths are real but rare, and each folder costs a look-up. */
const MAX_FOLDERS = 12
const WINDOWS_PATH = /^[a-z]:[\\/]/i
const UNTIDY = /(?:^|\/)\.{0,2}$|(?:^|\/)\.{1,2}\/|\/\//
const GENERATED = /(?:^|\/)(?:node_modules|dist|build|out|target|coverage|\.?venv|\.next|tmp)(?:\/|$)/
const SCRIPT_FILES =
  /^(?:package\.json|deno\.jsonc?|composer\.json|pyproject\.toml|turbo\.json|(?:gnu)?makefile|.*\.mk|\.?justfile|taskfile\.ya?ml|\.?mise\.toml|rakefile|build\.gradle(?:\.kts)?)$/i

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || path.startsWith('~') || WINDOWS_PATH.test(path)
}

/** One spelling for a path: forward slashes, no dots, no trailing slash. */
export function tidyPath(path: string): string {
  const slashed = WINDOWS_PATH.test(path) ? path.charAt(0).toLowerCase() + path.slice(1).replaceAll('\\', '/') : path
  if (!UNTIDY.test(slashed)) return slashed
  const normal = posix.normalize(slashed)
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal
}

export function resolvePath(path: string, cwd: string | undefined): string {
  if (path === '.' && cwd) return tidyPath(cwd)
  return tidyPath(cwd === undefined || isAbsolute(path) ? path : `${cwd}/${path}`)
}

export function locate(name: string, layout: PathContext): Location {
  const path = resolvePath(name, layout.cwd)
  if (!isAbsolute(path)) return { id: path, name, outside: false }
  const top = checkoutOf(path, layout.checkouts)
  return { id: top ? path.slice(top.length + 1) || '.' : path, name, absolute: path, outside: !top }
}

/** The parts of a path that must exist: itself, and the folders above it. */
export function existingPathParts({ id, name, absolute, outside }: Location, unsure?: boolean): Part[] {
  if (id === '.') return []
  return [id, ...foldersAbove(id)].map((path, index) => {
    const generated = GENERATED.test(path)
    return part('path', path, index === 0 ? name : path, {
      implied: index > 0,
      unsure,
      local: outside,
      generated,
      restsOn: generated ? [CHANGES.workspace] : undefined,
      premise: absolute ? { path: absolute.slice(0, absolute.length - (id.length - path.length)) } : undefined,
    })
  })
}

/** What changes when a file's content does. */
export function contentChanges({ id }: Location): string[] {
  const changes = [contentKey(id), CHANGES.workspace]
  return SCRIPT_FILES.test(posix.basename(id)) ? [...changes, CHANGES.scripts] : changes
}

/** What changes when a path may have been created. */
export function creationChanges(location: Location): string[] {
  return [location.id, ...foldersAbove(location.id)].map((id) => keyOf('path', id)).concat(contentChanges(location))
}

export function contentKey(id: string): string {
  return `content ${id}`
}

function foldersAbove(id: string): string[] {
  const folders: string[] = []
  for (let end = id.lastIndexOf('/'); end > 1 && folders.length < MAX_FOLDERS; end = id.lastIndexOf('/', end - 1)) {
    folders.push(id.slice(0, end))
  }
  return folders.filter((folder) => !folder.endsWith('..'))
}
