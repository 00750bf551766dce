import { createContext } from 'preact'
import { useContext } from 'preact/hooks'
import type { RequiredRole } from '../../src/ledger/authority.js'
import type { Me, Status } from '../api/types.js'
import type { Query } from '../api/use-query.js'

/** What every view knows. */
export interface Session {
  me: Me
  /** The chosen scope. Absent for all of them. */
  scope: string | undefined
  /** Every scope within the token's reach. */
  scopes: string[]
  status: Query<Status>
}

const RANKS: RequiredRole[] = ['agent', 'reviewer', 'owner', 'administrator']

export const SessionContext = createContext<Session | undefined>(undefined)

export function useSession(): Session {
  return useContext(SessionContext) as Session
}

/** Decides only what is offered. The server decides what is allowed. */
export function hasRank({ role, scopes }: Me, rank: RequiredRole): boolean {
  return RANKS.indexOf(role === 'owner' && !scopes ? 'administrator' : role) >= RANKS.indexOf(rank)
}

export function useRank(rank: RequiredRole): boolean {
  return hasRank(useSession().me, rank)
}
