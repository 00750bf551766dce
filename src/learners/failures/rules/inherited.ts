// The rules that a scope inherits. It cannot change them, and its fold cannot read them, so it keeps notes by their ids.

import type { PartKind } from '../../../calls/part.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import type { Fix } from '../fix/fix.js'
import type { UntestedHolds } from './retest.js'
import { type Rule, withUse } from './rule.js'

/** By rule: when it was last found not to apply here, or was due for a retest. A later failure brings it back. */
const OVERRULED: Collection<{ at: string }> = { name: 'overruled', empty: () => ({ at: '' }) }
/** By rule and source: the holds that it has given here since they were last tested. */
const INHERITED_HOLDS: Collection<Omit<UntestedHolds, 'after'>> = {
  name: 'inherited-holds',
  empty: () => ({ holds: 0, firstAt: '' }),
}
/** By rule: as `Rule.usedAt`, for its holds here. */
const INHERITED_USE: Collection<{ at: string }> = { name: 'inherited-use', empty: () => ({ at: '' }) }

/** The parts that are a program's vocabulary, and not a caller's data. */
const NAMES: PartKind[] = ['program', 'command', 'subcommand', 'script', 'flag', 'module', 'construct']

export async function loadOverruledAt(data: ScopeStore, rule: Rule): Promise<string> {
  return (await data.documents.get(OVERRULED, rule.id)).at
}

export async function overrule(data: ScopeStore, id: string, at: string): Promise<void> {
  const overruled = await data.documents.edit(OVERRULED, id)
  if (at > overruled.at) overruled.at = at
}

/** A rule that is of use here goes on holding here, though it may lapse in its own scope. */
export async function withLocalUse(data: ScopeStore, rule: Rule): Promise<Rule> {
  return withUse(rule, (await data.documents.get(INHERITED_USE, rule.id)).at)
}

export async function noteInheritedUse(data: ScopeStore, id: string, at: string): Promise<void> {
  const use = await data.documents.edit(INHERITED_USE, id)
  if (at > use.at) use.at = at
}

/** A failure above tests nothing here, so the count is always the current one. */
export async function loadInheritedHolds(data: ScopeStore, rule: Rule, source: string): Promise<UntestedHolds> {
  return {
    ...(await data.documents.get(INHERITED_HOLDS, `${rule.id} ${source}`)),
    after: rule.history.at(-1)?.event ?? 0,
  }
}

export async function countInheritedHold(data: ScopeStore, id: string, source: string, at: string): Promise<void> {
  const untested = await data.documents.edit(INHERITED_HOLDS, `${id} ${source}`)
  if (untested.holds === 0) untested.firstAt = at
  untested.holds++
}

export async function resetInheritedHolds(data: ScopeStore, id: string, source: string): Promise<void> {
  const untested = await data.documents.edit(INHERITED_HOLDS, `${id} ${source}`)
  untested.holds = 0
}

/**
 * A fix as it may be shown below its scope, if at all. Those of shell and file calls quote the call that worked, so only
 * a change to one name is shown, and without its example.
 */
export function inheritedFix<Shown extends Fix>(fix: Shown, { family, part }: Rule): Shown | undefined {
  if (family === 'sql' || family === 'json') return fix
  const changesName = ['replace', 'drop', 'quote'].includes(fix.kind) && NAMES.includes(part.kind)
  return changesName ? { ...fix, example: fix.use ?? '' } : undefined
}
