import { createContext } from 'preact'
import { useContext } from 'preact/hooks'
import type { RequiredRole } from '../../src/ledger/authority.js'
import type { Me, Status } from '../api/types.js'
import type { Query } from '../api/use-query.js'

/** What every view knows. */
interface Session {
  me: Me
  /** The chosen scope. Absent for all of them. */
  scope: string | undefined
  /** Every scope within the token's reach. */
  scopes: string[]
  status: Query<Status>
}

const ROLE_ORDER: RequiredRole[] = ['agent', 'reviewer', 'owner', 'administrator']

export const SessionContext = createContext<Session | undefined>(undefined)

export function useSession(): Session {
  return useContext(SessionContext) as Session
}

/** Decides only what is offered. The server decides what is allowed. */
export function hasRole({ role, scopes }: Me, required: RequiredRole): boolean {
  return ROLE_ORDER.indexOf(role === 'owner' && !scopes ? 'administrator' : role) >= ROLE_ORDER.indexOf(required)
}

export function useRole(required: RequiredRole): boolean {
  return hasRole(useSession().me, required)
}
