import { posix } from 'node:path'
import { memoized } from '../events/memo.js'

// A path means the same in every checkout of a project, so rules are keyed by what follows the checkout's top.

/** Enough for a busy month of throwaway worktrees. The oldest is dropped first. */
const MAX_CHECKOUTS = 64
/** A folder that holds this many known checkouts is taken to hold nothing else. */
const FARM_SIZE = 3
const NESTED_WORKTREE = /^(?!\.git\/)(?:[^/]+\/)?\.?worktrees\/[^/]+/
const NOT_A_PROJECT = /^(?:[a-z]:)?\/(?:(?:Users|home)(?:\/[^/]+)?|root|tmp|private\/tmp)?$/

const parentOf = memoized(posix.dirname)

function isWithin(path: string, folder: string): boolean {
  return path === folder || (path[folder.length] === '/' && path.startsWith(folder))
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

/** Without a look at the disk, a session's first folder is taken for a checkout unless it lies inside one. */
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

function innermost(path: string, checkouts: readonly string[]): string | undefined {
  let found: string | undefined
  for (const top of checkouts) if (isWithin(path, top) && top.length > (found?.length ?? 0)) found = top
  return found
}

function siblingCheckout(path: string, checkouts: readonly string[]): string | undefined {
  if (checkouts.length < FARM_SIZE) return undefined
  const parents = checkouts.map((top) => parentOf(top))
  const farm = parents.find(
    (parent) =>
      path !== parent &&
      isWithin(path, parent) &&
      !NOT_A_PROJECT.test(parent) &&
      parents.filter((other) => other === parent).length >= FARM_SIZE,
  )
  return farm && `${farm}/${path.slice(farm.length + 1).split('/')[0]}`
}
