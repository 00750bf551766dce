// Stores a model's wording of one or more groups, as a candidate that cites their tellings.

import type { Binding, RuleExample } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import { InputError, NotFoundError } from '../../../events/errors.js'
import { acceptTime } from '../../../events/intake.js'
import type { Evidence, Fact } from '../../../events/knowledge-items.js'
import { type Visibility, visibilityFor } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { isTrusted } from '../../../ledger/trust/gate.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { ID_CHARS } from '../extract/candidate.js'
import { BLANK, withoutForgotten } from '../forget/tombstones.js'
import { appendCandidate } from '../intake/append.js'
import { currentItem, findRecord, type ItemRecord, type KnownItem, MAX_EVIDENCE } from '../items.js'
import { WORDING_EXTRACTOR } from '../sources.js'
import { countSessions, isRewordable } from './fold.js'
import { loadOwnTurns } from './groups.js'
import { findInvented } from './invented.js'
import { repeatsTelling } from './repeats.js'

/** A lesson in a model's words. */
export interface ProposedWording {
  /** The ids of the groups that it takes the place of. Several are joined. */
  groups: string[]
  /** The `event` of each telling that is about something else. The wording cites all the others. */
  drop?: number[]
  /** One or two sentences. */
  text: string
  /** They replace those of the groups. */
  bindings?: Binding[]
  /** With bindings: at least one that brings the rule up, and one that passes. */
  examples?: RuleExample[]
  /** The model that wrote it, if it is known. */
  model?: string
  /** It is checked, and nothing is stored. */
  dryRun?: boolean
}

export interface WordingOutcome {
  item: KnownItem
  /** The ids of the candidates whose place it takes. */
  replaces: string[]
}

/** A wording whose fields and examples have been checked. */
export type CheckedWording = ProposedWording & Required<Pick<ProposedWording, 'drop' | 'bindings' | 'examples'>>

/** A wording as it will be stored. */
interface Draft {
  record: ItemRecord
  rewords: string[]
  /** The turns that it cites. */
  turns: StoredTurn[]
}

export async function storeWording(context: MemoryContext, wording: CheckedWording): Promise<WordingOutcome> {
  const { store, source } = context
  const { scope } = context.locate()
  const sees = visibilityFor(context)
  const toOutcome = ({ record, rewords }: Draft): WordingOutcome => ({
    item: currentItem(record, scope),
    replaces: rewords.filter((id) => id !== record.item.id),
  })
  // The search through calls is too slow to hold the write lock, so the draft is made twice.
  const tried = await store.readScope(scope, async (data) => {
    const draft = await loadDraft(context, data, wording)
    const invented = (await findInvented(data, wording, draft.turns, sees)).map((name) => `\`${name}\``)
    if (invented.length === 0) return draft
    throw new InputError(`No telling and no call of the agent has ${invented.join(' or ')}. Use what they do have.`)
  })
  if (wording.dryRun) return toOutcome(tried)
  return store.writeScope(scope, async (data) => {
    const draft = await loadDraft(context, data, wording)
    const { item } = draft.record
    await appendCandidate(context, data, {
      at: acceptTime(undefined),
      source,
      item,
      verbatim: true,
      rewords: draft.rewords,
    })
    return toOutcome({ ...draft, record: (await data.knowledge.get<ItemRecord>(item.id)) as ItemRecord })
  })
}

async function loadDraft(context: MemoryContext, data: ScopeStore, wording: CheckedWording): Promise<Draft> {
  if (!(await isTrusted(data.tx.control, context.source)))
    throw new InputError(`The source ${context.source} is not trusted, so it cannot reword what was said.`)
  const sees = visibilityFor(context)
  const { groups, turns } = await loadGroups(data, wording.groups, sees)
  const evidence = citedTellings(groups, wording.drop)
  const item = toItem(wording, groups, evidence)
  if (JSON.stringify(await withoutForgotten(data, [item.text, item.bindings, item.examples])).includes(BLANK))
    throw new InputError('It has words that the owner had forgotten.')
  const replaced = [...groups, ...(await findRepeats(data, evidence, sees))]
  return {
    record: { ...(groups[0] as ItemRecord), item },
    rewords: [...new Set(replaced.map((record) => record.item.id))],
    turns: evidence.flatMap(({ event = 0 }) => turns.get(event) ?? []),
  }
}

/** The oldest comes first. The id of a group that has been worded stands for its wording. */
async function loadGroups(
  data: ScopeStore,
  ids: readonly string[],
  sees: Visibility,
): Promise<{ groups: ItemRecord[]; turns: Map<number, StoredTurn> }> {
  const groups = new Map<string, ItemRecord>()
  const turns = new Map<number, StoredTurn>()
  for (const id of ids) {
    const record = await findRecord(data, id)
    const own = record && (await loadOwnTurns(data, record, sees))
    if (!record || !own) throw new NotFoundError(`There is no group ${id}.`)
    if (!isRewordable(record)) throw new InputError(`${id} is not a group that is waiting for its review.`)
    groups.set(record.item.id, record)
    for (const [seq, turn] of own) turns.set(seq, turn)
  }
  return { groups: [...groups.values()].sort((a, b) => a.seq - b.seq), turns }
}

/** One quote for each turn, oldest first. */
function citedTellings(groups: readonly ItemRecord[], drop: readonly number[]): Evidence[] {
  const told = groups.flatMap(({ item }) => item.evidence)
  const known = new Set([...told.map(({ event }) => event), ...groups.flatMap(({ dropped = [] }) => dropped)])
  const stray = drop.find((event) => !known.has(event))
  if (stray !== undefined) throw new InputError(`There is no telling ${stray} in its groups.`)
  const isFirst = ({ event }: Evidence, index: number): boolean =>
    told.findIndex((each) => each.event === event) === index
  const kept = told.filter(isFirst).filter(({ event = 0 }) => !drop.includes(event))
  if (countSessions(kept) < 2) throw new InputError('It must cite tellings from at least two sessions.')
  return kept.sort((a, b) => String(a.at).localeCompare(String(b.at))).slice(0, MAX_EVIDENCE)
}

function toItem({ text, bindings, examples, model }: CheckedWording, groups: ItemRecord[], evidence: Evidence[]): Fact {
  const { seq, item } = groups[0] as ItemRecord
  return {
    kind: 'fact',
    ...(item.kind === 'fact' ? { type: item.type, stance: item.stance } : { type: 'project' }),
    // With the `seq`, the same words for another group are another item.
    id: digest('wording', seq, text, bindings).slice(0, ID_CHARS),
    text,
    status: 'candidate',
    evidence,
    confidence: Math.max(...groups.map((group) => group.item.confidence)),
    extractor: model ? `${WORDING_EXTRACTOR}:${model}` : WORDING_EXTRACTOR,
    ...(bindings.length > 0 && { bindings, examples }),
  }
}

/** The candidates that were drawn from single tellings before those were seen to be a group. */
async function findRepeats(data: ScopeStore, tellings: readonly Evidence[], sees: Visibility): Promise<ItemRecord[]> {
  const waiting = await data.knowledge.list<ItemRecord>({ status: 'candidate', kind: 'fact' })
  const isRepeat = ({ item }: ItemRecord): boolean =>
    countSessions(item.evidence) === 1 && repeatsTelling(item, tellings)
  return waiting.filter((record) => isRewordable(record) && sees(record) && isRepeat(record))
}
