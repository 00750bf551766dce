// A path means the same in every checkout of a project, so a path's key is what follows its checkout's top folder.

import { posix } from 'node:path'
import { CHANGES, type Part, part, partKey } from './part.js'

/** Where a call ran, as far as its paths depend on it. */
export interface PathContext {
  cwd?: string
  checkouts: readonly string[]
}

/** A path, resolved against the call's folder and the known checkouts. */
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
const GENERATED = /(?:^|\/)(?:node_modules|dist|build|out|target|coverage|\.?venv|\.next|tmp)(?:\/|$)/
const SCRIPT_FILES =
  /^(?:package\.json|deno\.jsonc?|composer\.json|pyproject\.toml|cargo\.toml|pnpm-workspace\.yaml|turbo\.json|(?:gnu)?makefile|.*\.mk|\.?justfile|taskfile\.ya?ml|\.?mise\.toml|rakefile|build\.gradle(?:\.kts)?)$/i
/** Enough for a busy month of throwaway worktrees. The oldest is dropped first. */
const MAX_CHECKOUTS = 64
/** A folder that holds this many known checkouts is taken to hold nothing else. */
const MIN_SIBLINGS = 3
const NESTED_WORKTREE = /^(?!\.git\/)(?:[^/]+\/)?\.?worktrees\/[^/]+/
const NOT_A_PROJECT = /^(?:[a-z]:)?\/(?:(?:Users|home)(?:\/[^/]+)?|root|tmp|private\/tmp)?$/

export const HOME_FOLDER = /^(?:\/(?:home|Users)\/[^/]+|\/root|[a-z]:\/Users\/[^/]+)(?=\/|$)/

export function isAbsolute(path: string): boolean {
  return path.startsWith('/') || path.startsWith('~') || WINDOWS_PATH.test(path)
}

/** One spelling for a path: forward slashes, no dots, no trailing slash. */
export function tidyPath(path: string): string {
  const slashed = WINDOWS_PATH.test(path) ? path.charAt(0).toLowerCase() + path.slice(1).replaceAll('\\', '/') : path
  const normal = posix.normalize(slashed)
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal
}

export function resolvePath(path: string, cwd: string | undefined): string {
  if (path === '.' && cwd) return tidyPath(cwd)
  return tidyPath(cwd === undefined || isAbsolute(path) ? path : `${cwd}/${path}`)
}

/** Spells out the `~` of a path, if the call's folder shows where home is. */
export function fromHome(path: string, cwd: string | undefined): string {
  const home = /^~(?:\/|$)/.test(path) && HOME_FOLDER.exec(tidyPath(cwd ?? '.'))
  return home ? home[0] + path.slice(1) : path
}

export function locate(name: string, paths: PathContext): Location {
  const path = resolvePath(name, paths.cwd)
  if (!isAbsolute(path)) return { id: path, name, outside: false }
  const top = checkoutOf(path, paths.checkouts)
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
      invalidatedBy: generated ? [CHANGES.workspace] : undefined,
      probe: absolute ? { path: absolute.slice(0, absolute.length - (id.length - path.length)) } : undefined,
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
  return [location.id, ...foldersAbove(location.id)].map((id) => partKey('path', id)).concat(contentChanges(location))
}

export function contentKey(id: string): string {
  return `content ${id}`
}

/** The top of the checkout that holds an absolute path. */
export function checkoutOf(path: string, checkouts: readonly string[]): string | undefined {
  const known = innermost(path, checkouts)
  if (!known) return siblingCheckout(path, checkouts)
  const nested = NESTED_WORKTREE.exec(path.slice(known.length + 1))
  return nested ? `${known}/${nested[0]}` : known
}

/** Adds a checkout whose top is known for certain. Returns the same list when there is nothing to add. */
export function withCheckout(checkouts: readonly string[], top: string): readonly string[] {
  return checkouts.includes(top) ? checkouts : [...checkouts.slice(1 - MAX_CHECKOUTS), top]
}

/** Where the disk cannot be looked at, a session's first folder is taken for a checkout unless it lies inside one. */
export function withStartFolder(checkouts: readonly string[], folder: string): readonly string[] {
  if (NOT_A_PROJECT.test(folder) || checkouts.some((known) => isSubfolder(folder, known) || known === folder)) {
    return checkouts
  }
  return withCheckout(
    checkouts.filter((known) => !isSubfolder(known, folder)),
    folder,
  )
}

/** Whether `inner` is an ordinary folder of the checkout `outer`, rather than a worktree kept inside it. */
export function isSubfolder(inner: string, outer: string): boolean {
  return inner !== outer && isWithin(inner, outer) && !NESTED_WORKTREE.test(inner.slice(outer.length + 1))
}

function foldersAbove(id: string): string[] {
  const folders: string[] = []
  for (let end = id.lastIndexOf('/'); end > 1 && folders.length < MAX_FOLDERS; end = id.lastIndexOf('/', end - 1)) {
    folders.push(id.slice(0, end))
  }
  return folders.filter((folder) => !folder.endsWith('..'))
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || (path[folder.length] === '/' && path.startsWith(folder))
}

function innermost(path: string, checkouts: readonly string[]): string | undefined {
  let found: string | undefined
  for (const top of checkouts) if (isWithin(path, top) && top.length > (found?.length ?? 0)) found = top
  return found
}

function siblingCheckout(path: string, checkouts: readonly string[]): string | undefined {
  if (checkouts.length < MIN_SIBLINGS) return undefined
  const parents = checkouts.map((top) => posix.dirname(top))
  const holder = parents.find(
    (parent) =>
      path !== parent &&
      isWithin(path, parent) &&
      !NOT_A_PROJECT.test(parent) &&
      parents.filter((other) => other === parent).length >= MIN_SIBLINGS,
  )
  return holder && `${holder}/${path.slice(holder.length + 1).split('/')[0]}`
}
