import { ROLES, type Role } from '../events/control-events.js'
import { AccessError } from '../events/errors.js'
import type { Access } from '../store/transaction.js'
import type { Core } from './context.js'
import { finishWork } from './pending-work.js'

/** Who is asking. */
export type Authority = Pick<Core, 'source' | 'role' | 'reach'>

/** A role, or `administrator`: an owner of every scope, since what it changes holds for the whole store. */
export type Rank = Role | 'administrator'

const HOLDERS: Record<Rank, string> = {
  agent: 'an agent',
  reviewer: "a reviewer or the store's owner",
  owner: "the store's owner",
  administrator: "the store's owner",
}

export function requireRank({ source, role, reach }: Authority, rank: Rank, action: string): void {
  if (ROLES.indexOf(role) < ROLES.indexOf(rank === 'administrator' ? 'owner' : rank))
    throw new AccessError(`Only ${HOLDERS[rank]} can ${action}, not the source ${source}.`)
  if (rank === 'administrator' && reach) throw new AccessError(`Only an owner of every scope can ${action}.`)
}

export function requireReach({ source, reach }: Pick<Authority, 'source' | 'reach'>, scope: string): void {
  if (reach && !reach.includes(scope))
    throw new AccessError(`The source ${source} has no access to the scope ${scope}.`)
}

/** Runs a transaction that takes a rank, and then any rebuild that it has asked for. */
export async function writeAs<T>(
  core: Core,
  rank: Rank,
  action: string,
  work: (access: Access) => Promise<T>,
): Promise<T> {
  requireRank(core, rank, action)
  const [result, scopes] = await core.store.write(
    async (access) => [await work(access), access.rebuildsRequested] as const,
  )
  if (scopes.size > 0) await finishWork(core, scopes)
  return result
}
