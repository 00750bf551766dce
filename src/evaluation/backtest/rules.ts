// Chooses the rules of a backtest, and gives each the time from which it counts.

import { acceptBindings } from '../../calls/bindings/accept.js'
import type { Binding, RuleSource, WrittenRule } from '../../events/bindings.js'
import { InputError } from '../../events/errors.js'
import { findRepository } from '../../events/repository.js'
import { isUserScope } from '../../events/scope.js'
import { RULES_FILE } from '../../learners/enforcement/file/format.js'
import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { isWritten, toSources, type WrittenEvidence } from '../../learners/knowledge/sources.js'
import { toWrittenRules } from '../../learners/knowledge/written-rules.js'
import type { Memory } from '../../memory/memory.js'
import { findWritingTimes } from './dates.js'
import type { DatedRule, RuleStart } from './tally.js'

/** Bindings that have not been saved. With the id of an item or a rule, they stand in for its own, and keep its date. */
export interface DraftRule {
  id: string
  bindings: readonly Binding[]
}

/** A rule with the places and the times at which its words were given. */
interface RuleOrigins {
  rule: WrittenRule
  written: RuleSource[]
  said: string[]
}

/** A quote of this many words is the same rule under any heading. */
const SELF_CONTAINED_WORDS = 5

/** A memory's candidates that have a binding, and the rules in force. `cwd` is in the checkout whose history dates them. */
export async function loadBacktestRules(
  memory: Memory,
  cwd: string | undefined,
  drafts: readonly DraftRule[] = [],
): Promise<DatedRule[]> {
  const drafted = await acceptDrafts(drafts)
  const withDraft = <Rule extends Partial<DraftRule> & { id: string }>(rule: Rule): Rule => ({
    ...rule,
    bindings: drafted.get(rule.id) ?? rule.bindings,
  })
  const items = [
    ...(await memory.knowledge({ status: 'candidate' })),
    ...(await memory.knowledge({ status: 'active' })),
  ]
  const inForce = (await memory.writtenRules()).filter(({ origin, gone }) => origin !== 'built-in' && !gone)
  // An active item that is not in force has lost its line, or its entry in the rules file.
  const isTried = ({ id, status }: KnownItem): boolean =>
    status === 'candidate' || drafted.has(id) || inForce.some((rule) => rule.id === id)
  const known = await dateRules(withLessons(items).filter(isTried).map(withDraft), cwd, inForce.map(withDraft))
  const others = [...drafted].filter(([id]) => !known.some((rule) => rule.id === id))
  return [...known, ...others.map(([id, bindings]) => ({ id, words: id, bindings }))]
}

async function acceptDrafts(drafts: readonly DraftRule[]): Promise<Map<string, Binding[]>> {
  if (!Array.isArray(drafts) || drafts.some((draft) => typeof draft?.id !== 'string'))
    throw new InputError('The drafts must be a list, and each must have an id and bindings.')
  const accepted = new Map<string, Binding[]>()
  for (const { id, bindings } of drafts) accepted.set(id, await acceptBindings(bindings))
  return accepted
}

/** The rules of some items and of their lessons. A rule of the rules file takes the place of the item with its id. */
export async function dateRules(
  items: readonly KnownItem[],
  cwd: string | undefined,
  inForce: readonly WrittenRuleView[] = [],
): Promise<DatedRule[]> {
  const byId = new Map(withLessons(items).map((item) => [item.id, item]))
  const views = inForce.filter(({ id, origin }) => origin === 'file' || !byId.has(id))
  const ofItems = [...byId.values()].filter(({ id }) => !views.some((view) => view.id === id))
  const all = [...ofItems.flatMap(originsOfItem), ...views.map((view) => originsOfView(view, byId.get(view.id)))]
  const checkout = cwd && findRepository(cwd)?.root
  const times = checkout
    ? await findWritingTimes(
        all.flatMap(({ written }) => written),
        checkout,
      )
    : undefined
  return all.map(({ rule, written, said }) => {
    const starts = [
      ...written.map((source) => times?.get(source)),
      ...said.map((at): RuleStart => ({ at, by: 'said' })),
    ]
    return { ...rule, since: earliest(starts) }
  })
}

/** One start that is not known may be the earliest. */
function earliest(starts: (RuleStart | undefined)[]): RuleStart | undefined {
  const known = starts.flatMap((start) => start ?? [])
  return known.length < starts.length ? undefined : known.sort((a, b) => a.at.localeCompare(b.at))[0]
}

function withLessons(items: readonly KnownItem[]): KnownItem[] {
  return items.flatMap((item) => {
    const { scope, source, at } = item
    const lessons = item.kind === 'procedure' ? item.lessons.filter(({ status }) => status === item.status) : []
    return [item, ...lessons.map((lesson) => ({ scope, source, at, ...lesson }))]
  })
}

function originsOfItem(item: KnownItem): RuleOrigins[] {
  const origins = wordsOf(item)
  // A procedure's rules have one id, and so one result.
  return toWrittenRules(item).map((rule) => ({
    ...origins,
    rule: { ...rule, everywhere: isUserScope(item.scope), ...(item.kind === 'procedure' && { words: item.text }) },
  }))
}

function originsOfView(
  { id, text, bindings, strict, sources, origin }: WrittenRuleView,
  item?: KnownItem,
): RuleOrigins {
  const rule = { id, words: text, bindings, strict, everywhere: origin !== 'file' }
  const { written = [], said = [] } = item ? wordsOf(item) : {}
  const isOnlyInFile = origin === 'file' && sources.length === 0 && !item
  return { rule, said, written: isOnlyInFile ? [{ file: RULES_FILE, quote: text }] : [...written, ...sources] }
}

function wordsOf(item: KnownItem): Omit<RuleOrigins, 'rule'> {
  const withoutHeading = (each: WrittenEvidence): WrittenEvidence =>
    each.quote.split(/\s+/).length < SELF_CONTAINED_WORDS ? each : { ...each, lead: undefined }
  const evidence = item.evidence
    .filter(isWritten)
    .filter(({ goneAt }) => !goneAt)
    .map(withoutHeading)
  const said = item.evidence.flatMap((each) => (isWritten(each) ? [] : (each.at ?? [])))
  return { written: toSources(item, evidence), said }
}
