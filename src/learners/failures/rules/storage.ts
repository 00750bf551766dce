// Reads and writes rules. The store keeps a rule's body as JSON that it does not look into, beside the columns that
// `saveRule` derives from it.

import type { Step } from '../../../calls/part.js'
import { searchForm } from '../../../events/search.js'
import type { Rules } from '../../../store/tables/rules.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { describeClaim } from '../advice.js'
import { couldHarm, type Fix, offeredFix, publicFix, withheldFix } from '../fix/fix.js'
import { describeFix } from '../review/describe-fix.js'
import { machinePartOf } from './machine.js'
import { confirmedAt, isLive, lookupKey, type Rule } from './rule.js'
import { encodeProfile, ruleProfile } from './status.js'

/** A scope's rules. Only `saveRule` writes their bodies, so each is a `Rule`. */
export function storedRules(data: ScopeStore): Rules<Rule> {
  return data.rules as Rules<Rule>
}

export function saveRule(data: ScopeStore, rule: Rule): Promise<void> {
  return storedRules(data).put(rule, {
    id: rule.id,
    part: lookupKey(rule.part),
    invalidatedBy: isLive(rule) ? (rule.part.restsOn ?? []) : [],
    failures: rule.failures,
    lastAt: rule.last.at,
    confirmedAt: confirmedAt(rule),
    cost: costInCalls(rule),
    sessions: rule.sessions,
    profile: encodeProfile(ruleProfile(rule)),
    fixPart: offeredFix(rule.fixes)?.key,
    machinePart: machinePartOf(rule),
    words: searchedTexts(rule, offeredFix(rule.fixes) ?? withheldFix(rule.fixes))
      .map(searchForm)
      .join('\n'),
  })
}

/** A scope's rule about the same thing as `original`. Its id differs, since an id covers the scope. */
export async function copyOfRule(data: ScopeStore, original: Rule): Promise<Rule | undefined> {
  const subjectOf = ({ part, also, unless, machine }: Rule): string => JSON.stringify([part.key, also, unless, machine])
  const rules = await storedRules(data).about([lookupKey(original.part)])
  return rules.find(({ id }) => id === original.id) ?? rules.find((rule) => subjectOf(rule) === subjectOf(original))
}

/** The rule's fix, unless following it could do harm in this step, or what it brings in has since failed too. */
export async function findUsableFix(data: ScopeStore, rule: Rule, step?: Step): Promise<Fix | undefined> {
  const fix = offeredFix(rule.fixes)
  if (!fix || (step && couldHarm(fix, rule.part.kind, step))) return undefined
  const against = fix.key ? await storedRules(data).about([fix.key]) : []
  return against.some((other) => isLive(other) && other.machine === rule.machine) ? undefined : publicFix(fix)
}

/** Each failure, and each call spent on the way to its fix. */
export function costInCalls({ failures, lostCalls }: Pick<Rule, 'failures' | 'lostCalls'>): number {
  return failures + lostCalls
}

/** What a search looks in: all that is shown of a rule with this fix. */
export function searchedTexts(rule: Rule, fix: Fix | undefined): string[] {
  const ofFix = fix ? [describeFix(fix, (code) => code), fix.example] : []
  return [rule.id, describeClaim(rule), rule.last.call, rule.last.error, ...ofFix]
}
