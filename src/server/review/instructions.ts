// Which instructions are enforced, which are only reminders, and which hold nothing.

import { describeBinding } from '../../calls/bindings/describe.js'
import { onlyReminds } from '../../calls/bindings/expand.js'
import type { RuleBacktest } from '../../evaluation/backtest/tally.js'
import type { Binding } from '../../events/bindings.js'
import { parentScopes } from '../../events/scope.js'
import { matchesSearch } from '../../events/search.js'
import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { isWritten } from '../../learners/knowledge/sources.js'
import type { OperationTypes } from '../../memory/operations/index.js'
import type { Project } from './project.js'

type Listing = OperationTypes['page.rules']
type Instruction = Listing['result']['rules'][number]
/** An instruction with the bindings that count for it: those of its entry, if the rules file has one. */
export type BoundInstruction = Instruction & { bindings: Binding[]; strict: boolean }

const EFFECT_ORDER = ['enforced', 'reminder', 'nothing']

export async function listInstructions(
  projects: readonly Project[],
  { effect, search = '', limit, offset = 0 }: Listing['parsed'],
): Promise<Pick<Listing['result'], 'rules' | 'counts'>> {
  const all = [...(await loadInstructions(projects)).values()].flat()
  const found = all.filter(({ id, text, file, bindings }) =>
    matchesSearch(search, [id, text, file, ...bindings.map(describeBinding)]),
  )
  const counts = { enforced: 0, reminder: 0, nothing: 0 }
  for (const each of found) counts[each.effect]++
  const rules = found.filter((each) => (effect ?? each.effect) === each.effect).sort(mostTellingFirst)
  return { rules: rules.slice(offset, offset + limit).map(({ bindings, strict, ...rule }) => rule), counts }
}

/** Among several scopes, a rule from above counts only there, where it is tried on the calls of them all. */
export async function loadInstructions(projects: readonly Project[]): Promise<Map<Project, BoundInstruction[]>> {
  const listed = new Map<Project, BoundInstruction[]>()
  for (const project of projects)
    listed.set(project, await instructionsIn(project, { withInherited: projects.length === 1 }))
  // A scope below another, such as a proxy's, may have the same rules file.
  const all = [...listed.values()].flat()
  const filed = new Set(all.filter(({ origin }) => origin === 'file').map(({ id, scope }) => `${id} ${scope}`))
  const isOwn = ({ id, scope, origin }: Instruction): boolean =>
    origin !== 'file' || !parentScopes(scope).some((parent) => filed.has(`${id} ${parent}`))
  return new Map([...listed].map(([project, instructions]) => [project, instructions.filter(isOwn)]))
}

/** The rules in force, and the other items that an instruction file has. A rejected one is still written there. */
async function instructionsIn(
  project: Project,
  { withInherited }: { withInherited: boolean },
): Promise<BoundInstruction[]> {
  const items = new Map((await project.memory.knowledge()).toReversed().map((item) => [item.id, item]))
  const views = new Map((await project.inForce()).map((view) => [view.id, view]))
  const backtests = new Map((await project.backtest()).map((backtest) => [backtest.id, backtest]))
  const isListed = ({ evidence, status, inRulesFile }: KnownItem): boolean =>
    evidence.some((each) => isWritten(each) && !each.goneAt) || (status === 'active' && Boolean(inRulesFile))
  const ids = new Set([...views.keys(), ...[...items.values()].filter(isListed).map(({ id }) => id)])
  const isOwn = (id: string): boolean =>
    items.get(id)?.scope === project.scope || (views.get(id)?.origin ?? 'item') !== 'item'
  return [...ids]
    .filter((id) => withInherited || isOwn(id))
    .map((id) => {
      const backtest = backtests.get(id)
      return { ...instructionOf(project, id, items.get(id), views.get(id)), backtest: backtest && countsOf(backtest) }
    })
}

/** From an item, a rule in force, or both. */
export function instructionOf(
  project: Project,
  id: string,
  item: KnownItem | undefined,
  view: WrittenRuleView | undefined,
): BoundInstruction {
  const { bindings = [], strict = false } = view ?? item ?? {}
  const quote = item?.evidence.find((each) => isWritten(each) && !each.goneAt)
  const why = whyIdle(project, item, view)
  return {
    ...{ id, scope: project.scope, bindings, strict, why, record: view?.record },
    text: (view?.origin === 'file' ? view.text : (item?.text ?? view?.text)) ?? '',
    effect: why ? 'nothing' : onlyReminds(bindings) ? 'reminder' : 'enforced',
    origin: view?.origin ?? (item?.inRulesFile ? 'file' : 'item'),
    file: quote?.file ?? view?.sources[0]?.file,
    line: quote?.line,
  }
}

/** A list needs no more of a backtest than this. */
export function countsOf(backtest: RuleBacktest): NonNullable<Instruction['backtest']> {
  const { cameUp, broken, sessions, tooBroad, onlyReminds, earlier, since } = backtest
  return { cameUp, broken, sessions, tooBroad, onlyReminds, earlier, since }
}

/** Why an instruction holds nothing. Undefined if it holds or reminds. */
function whyIdle(project: Project, item: KnownItem | undefined, view: WrittenRuleView | undefined): Instruction['why'] {
  if (view) return view.gone ? 'gone' : undefined
  if (item?.status === 'ended') return 'gone'
  if (item?.status === 'rejected' || item?.status === 'superseded') return item.status
  if (!item?.bindings?.length) return 'unbound'
  if (item.status === 'candidate') return 'unreviewed'
  // Without the checkout, an entry that was written to the rules file is taken to be there still.
  return item.inRulesFile && project.folder ? 'unfiled' : undefined
}

function mostTellingFirst(a: BoundInstruction, b: BoundInstruction): number {
  const broken = ({ backtest }: Instruction): number => (backtest && !backtest.tooBroad ? backtest.broken : 0)
  return (
    EFFECT_ORDER.indexOf(a.effect) - EFFECT_ORDER.indexOf(b.effect) ||
    broken(b) - broken(a) ||
    Number(b.why === 'unreviewed') - Number(a.why === 'unreviewed') ||
    `${a.scope} ${a.file}`.localeCompare(`${b.scope} ${b.file}`) ||
    (a.line ?? 0) - (b.line ?? 0) ||
    a.id.localeCompare(b.id)
  )
}
