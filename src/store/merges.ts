// A scope that has been merged into another has no rows left, and its name leads to the other.

import { isProxyScope, proxyScope, splitProxyScope } from '../events/scope.js'
import type { Collection } from './tables/documents.js'

export interface Merge {
  from: string
  /** Never itself a `from`. */
  into: string
}

/** In the control scope. */
export const MERGES: Collection<{ merges: Merge[] }> = { name: 'merges', empty: () => ({ merges: [] }) }

/** The scope that a name leads to. An MCP proxy's scope follows its project's. */
export function resolveScope(merges: readonly Merge[], name: string): string {
  const follow = (scope: string): string => merges.find(({ from }) => from === scope)?.into ?? scope
  const scope = follow(name)
  if (!isProxyScope(scope)) return scope
  const [project, server] = splitProxyScope(scope)
  return follow(proxyScope(follow(project), server))
}

/** The scope that a name leads to, and then its former names. */
export function scopeNames(merges: readonly Merge[], name: string): string[] {
  const scope = resolveScope(merges, name)
  const former = merges.filter(({ from }) => resolveScope(merges, from) === scope).map(({ from }) => from)
  return [...new Set([scope, ...former, name])]
}

export function withMerge(merges: readonly Merge[], { from, into }: Merge): Merge[] {
  return [...merges.map((each) => (each.into === from ? { ...each, into } : each)), { from, into }]
}
