// Which scopes a caller may use.

import type { Role } from './control-events.js'
import { isUserScope, userScope } from './scope.js'

interface Caller {
  source: string
  role: Role
  allowedScopes: readonly string[] | undefined
}

/** A name that ends in `/*` stands for a family. One backslash more before the star makes it a plain name again. */
const STAR = /(?<=\/)\\*\*$/

/** Whether a caller may read and write a scope. A user's scope is open to that user, and closed to other agents. */
export function mayUseScope({ source, role, allowedScopes }: Caller, scope: string): boolean {
  if (scope === userScope(source)) return true
  if (role === 'agent' && isUserScope(scope)) return false
  return listsScope(allowedScopes, scope)
}

/** Whether a token's or a viewpoint's list has a scope. `support/*` has every scope below `support`, but not that one. */
export function listsScope(list: readonly string[] | undefined, scope: string): boolean {
  return (
    list?.some((entry) => (entry.endsWith('/*') ? scope.startsWith(entry.slice(0, -1)) : scope === nameIn(entry))) ??
    true
  )
}

/** The entry of a list that stands for just this scope, whatever its name ends in. */
export function entryFor(scope: string): string {
  return scope.replace(STAR, '\\$&')
}

/** The scope that an entry of a list names. A family's own name is that of one of its members. */
export function nameIn(entry: string): string {
  return entry.replace(STAR, (star) => star.replace('\\', ''))
}
