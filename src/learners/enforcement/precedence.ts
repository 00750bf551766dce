// Where a nearer rule asks for a command that a wider rule bans, the nearer one wins: a folder's over its repository's,
// and a repository's over those of the scopes above. Pure.

import { posix } from 'node:path'
import type { RunAction } from '../../calls/actions/action.js'
import { commandCovers } from '../../calls/bindings/command.js'
import { type ExpandedBinding, expandBinding, listOf, plainCommands, wantedBy } from '../../calls/bindings/expand.js'
import { matchesGlobs } from '../../calls/bindings/glob.js'
import { matchesAction } from '../../calls/bindings/match.js'
import type { WrittenRule } from '../../events/bindings.js'
import { type Breach, runsWithin } from './decide.js'
import { isGone } from './findings.js'
import type { Ask } from './questions.js'

type BoundRule = Pick<Breach, 'rule' | 'binding'>

/** Leaves out the breaches that one of `rules` overrules. */
export function withoutOverruled(breaches: readonly Breach[], rules: readonly WrittenRule[], ask: Ask): Breach[] {
  return breaches.filter((breach) => {
    const action = breach.at?.action
    if (action?.kind !== 'run' || !mayYield(breach)) return true
    const overrules = (rule: WrittenRule, binding: ExpandedBinding): boolean =>
      isNearer({ rule, binding }, breach) &&
      (binding.within.length === 0 || runsWithin(binding.within, action)) &&
      asksForBanned(binding, breach, action)
    return !rules.some(
      (rule) => rule.bindings.some((each) => overrules(rule, expandBinding(each))) && !isGone(rule, ask),
    )
  })
}

/** A repository may be a stranger's, so it can change the user's choice of tools but cannot lift their outright ban. */
function mayYield({ rule, binding, owed }: Breach): boolean {
  const isBan = owed.length === 0 && !binding.asked && !binding.remind
  return isBan && !rule.strict && (!rule.everywhere || binding.instead !== undefined)
}

function isNearer(one: BoundRule, other: BoundRule): boolean {
  if (Boolean(one.rule.everywhere) !== Boolean(other.rule.everywhere)) return !one.rule.everywhere
  return isInside(one.binding.within, other.binding.within) && !isInside(other.binding.within, one.binding.within)
}

/** No globs stand for the whole checkout. A glob is taken for a path, which is enough to compare folders. */
function isInside(inner: readonly string[], outer: readonly string[]): boolean {
  const included = inner.filter((glob) => !glob.startsWith('!'))
  return (
    outer.length === 0 || (included.length > 0 && included.every((glob) => matchesGlobs(outer, posix.normalize(glob))))
  )
}

/** Asking for `git push` leaves a ban on `git push --force` in place, unless it also bans what that ban advises. */
function asksForBanned(nearer: ExpandedBinding, { binding: { instead }, at }: Breach, action: RunAction): boolean {
  const isBanned = (wanted: string): boolean => listOf(at?.pattern.run).some((run) => commandCovers(run, wanted))
  const reverses = instead !== undefined && plainCommands(nearer.when).some((run) => commandCovers(run, instead))
  return wantedBy(nearer).some(
    (wanted) => matchesAction({ run: wanted }, action) && (isBanned(wanted) || (reverses && wanted === nearer.instead)),
  )
}
