// The few rules that an agent is told before it makes a call.

import { wordsOfName } from '../../../calls/family.js'
import { identityOf, type PartKind } from '../../../calls/part.js'
import { whyHint } from '../../../events/own-words.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { fixSentence, timesOf } from '../advice.js'
import { isOverruled } from '../candidates.js'
import { offeredFix } from '../fix/fix.js'
import { MISSPELT, nameLikeness } from '../fix/similarity.js'
import { lapsedBefore } from '../rules/confidence.js'
import { inheritedFix } from '../rules/inherited.js'
import type { Rule } from '../rules/rule.js'
import { storedRules } from '../rules/storage.js'
import { loadRuleView, type RuleView, type Viewer } from './views.js'

/** What an agent works with. */
export interface AgentSetting {
  /** The names of its tools. */
  tools?: readonly string[]
  tables?: readonly string[]
}

/** Every session pays for these lines, and a longer list is skimmed. */
export const MAX_BRIEFED = 5
/** Only the recent rules with the most failures are looked at, so that the time does not grow with the store. */
const RULES_CONSIDERED = 200
/** The claims of such rules quote values from another session's call. Any word of a route may be a customer's name. */
const ABOUT_VALUES = new Set<PartKind>(['call', 'shape', 'argument', 'value', 'route'])

/**
 * Whether a rule is of use to any session, and fit to be shown to one. A rule about one database role says nothing to a
 * session that may use another, and one about lookalike names says nothing until there is such a name.
 */
export function isForEverySession({ status, culprit, role }: RuleView): boolean {
  return status === 'active' && role === undefined && culprit.kind !== 'lookalike' && !ABOUT_VALUES.has(culprit.kind)
}

export function briefingLine({ id, claim, failures, fix }: RuleView): string {
  return `- ${claim} (${timesOf(failures)}). ${fix ? `${fixSentence(fix)} ` : ''}${whyHint(id)}`
}

/** The active rules about some tools and tables, those that the prompt speaks of first. `scopes` are nearest first. */
export async function loadRulesAbout(
  scopes: ScopeStore[],
  setting: AgentSetting,
  prompt: string,
  viewer: Viewer,
): Promise<RuleView[]> {
  const said = wordsOfName(prompt)
  const found: { view: RuleView; isSaid: boolean }[] = []
  for (const [depth, data] of scopes.entries()) {
    const rules = await storedRules(data).listing.page({ since: lapsedBefore(viewer.now) }, RULES_CONSIDERED)
    for (const rule of rules.filter((each) => isAbout(each, setting))) {
      const view = await loadRuleView(data, rule, viewer)
      if (!isForEverySession(view) || found.some((each) => each.view.claim === view.claim)) continue
      if (depth > 0 && (await isOverruled(rule, scopes.slice(0, depth)))) continue
      const fix = depth > 0 ? view.fix && inheritedFix(view.fix, rule) : view.fix
      found.push({
        view: { ...view, fix },
        isSaid: wordsOfName(identityOf(rule.part)).some((word) => said.includes(word)),
      })
    }
  }
  found.sort((a, b) => Number(b.isSaid) - Number(a.isSaid) || b.view.failures - a.view.failures)
  return found.slice(0, MAX_BRIEFED).map(({ view }) => view)
}

/** A rule about a shell or a file may be another machine's or another checkout's, which only a call can show. */
function isAbout({ family, part, last, fixes }: Rule, { tools = [], tables }: AgentSetting): boolean {
  if (family !== 'sql' && family !== 'json') return false
  if (family === 'json' || !tables) return tools.includes(last.tool ?? '')
  if (part.kind === 'function' || part.kind === 'construct') return tables.length > 0
  const names = part.among?.tables ?? [part.name, offeredFix(fixes)?.use ?? '']
  return names.some((name) =>
    tables.some((table) => nameLikeness(name.split('.').at(-1) ?? '', table.split('.').at(-1) ?? '') >= MISSPELT),
  )
}
