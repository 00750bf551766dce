// Scopes nest: what is known in a scope also applies in those below it. Writes still go to one scope.

import { orUndefined } from '../events/errors.js'
import { LOCAL_SOURCE } from '../events/events.js'
import type { AcceptedCall } from '../events/intake.js'
import { isDatabaseScope, isProxyScope, isUserScope, parentScopes, userScope } from '../events/scope.js'
import { mayUseScope } from '../events/scope-access.js'
import { type Merge, resolveScope } from '../store/merges.js'
import type { Transaction } from '../store/transaction.js'
import type { MemoryContext } from './context.js'
import { isModel, MCP_SOURCE } from './trust/vector.js'

/** Where something happens, and for whom. */
export interface Place {
  scope: string
  source: string
  /** Whether it has a working folder, as a coding session has, whatever its scope is called. */
  hasFolder: boolean
}

export function placeOf({
  scope,
  source,
  call: { cwd, checkout },
}: Pick<AcceptedCall, 'scope' | 'source' | 'call'>): Place {
  return { scope, source, hasFolder: (checkout ?? cwd) !== undefined }
}

/**
 * The scopes whose knowledge also applies at a place, nearest first: the scope's parents by name, and then the user's
 * own scope, unless the place is an application's. Whoever may use a scope may read what is in force above it.
 * Open them with `Transaction.existing`, since most are empty.
 */
export async function scopesAbove(context: MemoryContext, tx: Transaction, place: Place): Promise<string[]> {
  return namesAbove(context, await tx.merges(), place)
}

/**
 * A merged scope has the parents of the one that it went into. A parent that has been merged is not followed, or
 * merging a stray `github.com/owner` into one project would give that project's rules to all the owner's others.
 */
function namesAbove(context: MemoryContext, merges: readonly Merge[], place: Place): string[] {
  const { source, hasFolder } = place
  const scope = resolveScope(merges, place.scope)
  if (isUserScope(scope)) return []
  // A database is shared by projects, and its statements keep the rules of the one that they are made in.
  const project = isDatabaseScope(scope) && context.isPersonal ? ownScope(context, merges) : undefined
  if (project !== undefined && !isDatabaseScope(project))
    return [project, ...namesAbove(context, merges, { scope: project, source, hasFolder: true })]
  const parents = parentScopes(scope)
  const isOwnWork = (): boolean => context.isPersonal && ownScope(context, merges) === scope
  const user = userScopeAt({ scope, source, hasFolder: hasFolder || isOwnWork() })
  return user ? [...parents, user] : parents
}

/** The scope of the person whose global rules apply at a place. An application's has none. */
export function userScopeAt({ scope, source, hasFolder }: Place): string | undefined {
  return hasFolder || isProxyScope(scope) ? userScope(personBehind(source)) : undefined
}

/** The memory's own scope, and then those above it. */
export async function scopesInForce(context: MemoryContext, tx: Transaction): Promise<string[]> {
  const scope = await tx.resolve(context.locate().scope)
  return [scope, ...(await scopesAbove(context, tx, { scope, source: context.source, hasFolder: false }))]
}

/** The scopes whose items a person lists and reviews from here: the memory's own, and their own if it is above that. */
export async function reviewedScopes(context: MemoryContext, tx: Transaction): Promise<string[]> {
  return (await scopesInForce(context, tx)).filter((scope, depth) => depth === 0 || isUserScope(scope))
}

/** Every other scope from which a call in one of these could have been held. */
export function scopesAboveAny(context: MemoryContext, scopes: readonly string[]): string[] {
  const above = new Set(
    scopes.flatMap((scope) =>
      namesAbove(context, context.store.knownMerges, { scope, source: context.source, hasFolder: true }),
    ),
  )
  for (const scope of scopes) above.delete(scope)
  return [...above]
}

/** The other scopes, of those that the caller may use, in which what these know may have been shown. */
export async function scopesBelow(
  context: MemoryContext,
  tx: Transaction,
  scopes: readonly string[],
): Promise<string[]> {
  const isBelow = (scope: string): boolean =>
    parentScopes(scope).some((parent) => scopes.includes(parent)) || (scopes.some(isUserScope) && !isUserScope(scope))
  return (await tx.scopes()).filter((scope) => !scopes.includes(scope) && isBelow(scope) && mayUseScope(context, scope))
}

/** The memory's own scope may be out of its caller's reach, while a call names one that is not. */
function ownScope(context: MemoryContext, merges: readonly Merge[]): string | undefined {
  return orUndefined(() => resolveScope(merges, context.locate().scope))
}

/** A model that uses the MCP server works for the store's owner, or for the source whose token it has. */
function personBehind(source: string): string {
  return isModel(source) ? source.slice(`${MCP_SOURCE}:`.length) || LOCAL_SOURCE : source
}
