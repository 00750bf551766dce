// Where a nearer rule asks for a command that a wider rule bans, the nearer one wins: a folder's over its repository's,
// and a repository's over those of the scopes above. A correction is nearer than any, unless the other rule is one
// that never yields. Then the correction does, so that no agent is sent back and forth between two holds. Pure.

import { posix } from 'node:path'
import type { RunAction } from '../../calls/actions/action.js'
import { commandCovers } from '../../calls/bindings/command.js'
import { type ExpandedBinding, expandBinding, listOf, plainCommands, wantedBy } from '../../calls/bindings/expand.js'
import { matchesGlobs } from '../../calls/bindings/glob.js'
import { matchesAction } from '../../calls/bindings/match.js'
import type { ActionPattern, WrittenRule } from '../../events/bindings.js'
import { type Breach, hasSteps, runsWithin } from './decide.js'
import { isGone } from './findings.js'
import type { Ask } from './questions.js'

type BoundRule = Pick<Breach, 'rule' | 'binding'>

/** Leaves out the breaches that one of `rules` overrules. */
export function withoutOverruled(breaches: readonly Breach[], rules: readonly WrittenRule[], ask: Ask): Breach[] {
  const left = withoutFarther(breaches, rules, ask)
  return rules.some(({ correction }) => correction) ? settleCorrections(left, rules, ask) : left
}

/** Returns a function that gives those of some rules that may overrule one of them. None is a correction. */
export function overrulersAmong(rules: readonly WrittenRule[]): (rule: WrittenRule) => readonly WrittenRule[] {
  const has = ({ bindings }: WrittenRule, test: (binding: ExpandedBinding) => boolean): boolean =>
    bindings.map(expandBinding).some(test)
  const asking = rules.filter((rule) => has(rule, (binding) => wantedBy(binding).length > 0))
  const inFolders = asking.filter((rule) => has(rule, ({ within }) => within.length > 0))
  const none: WrittenRule[] = []
  return (rule) => (!has(rule, isBan) ? none : rule.everywhere ? asking : inFolders)
}

/** Whether one binding bans a command that another tells the agent to run. */
export function bansWanted(ban: ExpandedBinding, other: ExpandedBinding): boolean {
  const { instead } = ban
  // Where both choose a program, a ban on `pnpm add` is at odds with advice to use `pnpm`.
  const isRival = (wanted: string): boolean =>
    instead !== undefined &&
    programOf(instead) !== wanted &&
    plainCommands(ban.when).some((run) => programOf(run) === wanted)
  return wantedBy(other).some((wanted) => bansCommand(ban, wanted) || isRival(wanted))
}

function withoutFarther(breaches: readonly Breach[], rules: readonly WrittenRule[], ask: Ask): Breach[] {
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

/** Settles the conflicts between a session's corrections and the accepted rules. */
function settleCorrections(breaches: readonly Breach[], rules: readonly WrittenRule[], ask: Ask): Breach[] {
  const all = rules.flatMap((rule) => rule.bindings.map((each) => ({ rule, binding: expandBinding(each) })))
  const corrections = all.filter(({ rule }) => rule.correction).map(({ binding }) => binding)
  const isOpposed = ({ binding, at }: Breach): boolean =>
    all.some((other) => {
      const isDemanded = at && wantedBy(other.binding).some((run) => matchesAction({ run }, at.action))
      const opposes = (other.rule.strict && isDemanded) || (!mayYield(other) && bansWanted(other.binding, binding))
      return opposes && !other.rule.correction && !isGone(other.rule, ask)
    })
  const left = breaches.flatMap((breach) => {
    if (breach.rule.correction) return isOpposed(breach) ? [] : breach
    if (breach.rule.strict) return breach
    const owed = breach.owed.filter(({ step }) => !corrections.some((each) => bansStep(each, step)))
    if (breach.owed.length > 0) return owed.length > 0 ? { ...breach, owed } : []
    return mayYield(breach) && corrections.some((each) => isCorrectedBy(each, breach)) ? [] : breach
  })
  // What an accepted rule holds anyway is not held twice.
  const isRepeated = ({ at }: Breach): boolean =>
    left.some(
      (other) =>
        !other.rule.correction && isBan(other.binding) && other.at?.action === at?.action && !isGone(other.rule, ask),
    )
  return left.filter((breach) => !breach.rule.correction || !isBan(breach.binding) || !isRepeated(breach))
}

/** Whether a correction bans what the broken rule advises, or advises another program for the same call. */
function isCorrectedBy(correction: ExpandedBinding, { binding, at }: Breach): boolean {
  const [wanted, advised] = [correction.instead, binding.instead]
  if (advised === undefined || !at) return false
  if (bansCommand(correction, advised)) return true
  if (wanted === undefined || programOf(wanted) === programOf(advised)) return false
  const isChosen = matchesAction({ run: wanted }, at.action) && bansWanted(binding, correction)
  return isChosen || correction.when.some((pattern) => matchesAction(pattern, at.action))
}

function bansStep(ban: ExpandedBinding, { run, change }: ActionPattern): boolean {
  const untouchable = ban.when.flatMap((pattern) => listOf(pattern.change))
  const ways = [
    ...listOf(run).map((command) => bansCommand(ban, command)),
    ...listOf(change).map((path) => isBan(ban) && untouchable.length > 0 && matchesGlobs(untouchable, path)),
  ]
  return ways.length > 0 && ways.every(Boolean)
}

/** A command that only lacks a flag is not banned, and neither is a ban's own replacement. */
function bansCommand(binding: ExpandedBinding, command: string): boolean {
  const { when, instead, adds, remind } = binding
  if (adds || remind || hasSteps(binding) || command === instead) return false
  return plainCommands(when).some((run) => commandCovers(run, command))
}

function programOf(command: string): string | undefined {
  return command.split(' ', 1)[0]
}

export function isBan(binding: ExpandedBinding): boolean {
  return !binding.asked && !binding.remind && !hasSteps(binding)
}

/** A repository may be a stranger's, so it can change the user's choice of tools but cannot lift their outright ban. */
function mayYield({ rule, binding }: BoundRule): boolean {
  return isBan(binding) && !rule.strict && (!rule.everywhere || binding.instead !== undefined)
}

function isNearer(one: BoundRule, other: BoundRule): boolean {
  if (one.rule.correction || other.rule.correction) return !other.rule.correction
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
