import { ROLES, type Role } from '../events/control-events.js'
import { AccessError } from '../events/errors.js'
import { mayUseScope } from '../events/scope-access.js'
import type { Transaction } from '../store/transaction.js'
import type { MemoryContext } from './context.js'
import { finishRebuilds } from './rebuild/worker.js'

/** The caller. */
type Authority = Pick<MemoryContext, 'source' | 'role' | 'allowedScopes'>

/** A role, or `administrator`: an owner of every scope, since what it changes holds for the whole store. */
export type RequiredRole = Role | 'administrator'

const HOLDERS: Record<RequiredRole, string> = {
  agent: 'an agent',
  reviewer: "a reviewer or the store's owner",
  owner: "the store's owner",
  administrator: "the store's owner",
}

export function requireRole({ source, role, allowedScopes }: Authority, required: RequiredRole, action: string): void {
  if (ROLES.indexOf(role) < ROLES.indexOf(required === 'administrator' ? 'owner' : required))
    throw new AccessError(`Only ${HOLDERS[required]} can ${action}, not the source ${source}.`)
  if (required === 'administrator' && allowedScopes)
    throw new AccessError(`Only an owner of every scope can ${action}.`)
}

export function requireScope(authority: Authority, scope: string): void {
  if (!mayUseScope(authority, scope))
    throw new AccessError(`The source ${authority.source} has no access to the scope ${scope}.`)
}

/** Checks the caller's role, runs a transaction, and then finishes any rebuild that it requested. */
export async function writeAs<T>(
  context: MemoryContext,
  required: RequiredRole,
  action: string,
  work: (tx: Transaction) => Promise<T>,
): Promise<T> {
  requireRole(context, required, action)
  const [result, scopes] = await context.store.write(async (tx) => [await work(tx), tx.rebuildsRequested] as const)
  if (scopes.size > 0) await finishRebuilds(context, scopes)
  return result
}

/** Whether the values in an event may be shown: its words, its input and its output. */
export type Visibility = (event: { source: string; session?: string }) => boolean

/** Below the reviewer's role, a caller sees only its own. With `session`, only that session's are shown. */
export function visibilityFor({ source, role }: Authority, session?: string): Visibility {
  return (event) =>
    (role !== 'agent' || event.source === source) && (session === undefined || event.session === session)
}
