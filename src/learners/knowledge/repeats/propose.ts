// Notices that a new turn asks for what other sessions have asked for, and proposes one candidate that cites them all.
// requests.ts and tellings.ts read a turn, group.ts decides, and bindings.ts says what the lesson would hold.
// Nothing is indexed: the person's latest turns are searched again, so whatever erases a turn also ends its part here.

import { meaningOf } from '../../../calls/bindings/keys.js'
import type { Binding } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import type { Evidence, Fact, Knowledge } from '../../../events/knowledge-items.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { Batch } from '../../../ledger/steps.js'
import { SETTINGS } from '../../../ledger/trust/gate.js'
import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { contentId } from '../extract/candidate.js'
import { STANDING } from '../extract/standing.js'
import { appendProposal } from '../intake/append.js'
import { cite, type Proposal } from '../intake/proposals.js'
import { findRecordFor, type ItemRecord, newEvidence, overlaps } from '../items.js'
import { isModelWording } from '../sources.js'
import { loadActions } from '../wordings/actions.js'
import { bindingsFor, needsSurroundings, type Surroundings } from './bindings.js'
import { findGroups, type Group, isPlain, type TellingInTurn } from './group.js'
import { type Subject, tellingsIn } from './tellings.js'

/** Raise the number whenever the same turns would give other groups. */
const EXTRACTOR = 'repeats/1'
const SEARCHED_TURNS = 2000
/** The latest tellings show how the work is done now. */
const SURROUNDED_TELLINGS = 12
/** How far from a telling the agent's calls are looked for. */
const NEARBY = { ms: 30 * 60_000, calls: 40 }

/** Brings up to date the groups on whatever some messages ask for. Returns the ids of the candidates that are new. */
export async function proposeRepeats(
  context: MemoryContext,
  batch: Batch,
  scope: string,
  messages: readonly string[],
): Promise<string[]> {
  const subjects = new Map<string, Subject>()
  for (const text of messages) {
    for (const { subject } of tellingsIn(text)) subjects.set(subject.key, subject)
    await batch.pause()
  }
  if (subjects.size === 0) return []
  const [turns = []] = await batch.write([scope], async (tx) => {
    const { knowledge } = await tx.scope(scope)
    return (await tx.control.get(SETTINGS)).frozen ? [] : knowledge.turns.latestPrompts(context.source, SEARCHED_TURNS)
  })
  const groups: Group[] = []
  for (const group of findGroups([...subjects.values()], turns)) {
    if (group) groups.push(group)
    await batch.pause()
  }
  if (groups.length === 0) return []
  const [items = []] = await batch.write([scope], async (tx) => (await tx.scope(scope)).knowledge.list<ItemRecord>({}))
  const added = await batch.write(groups, async (tx, group) =>
    saveGroup(context, await tx.scope(scope), group, { turns, citing: idsCiting(group, items) }),
  )
  return added.flat()
}

function idsCiting({ tellings }: Group, items: readonly ItemRecord[]): string[] {
  const told = new Set<number | undefined>(tellings.map(({ turn }) => turn.seq))
  return items.filter(({ item }) => item.evidence.some(({ event }) => told.has(event))).map(({ item }) => item.id)
}

/** Each telling is an event of its own, in its own words, so that one session can be erased without the others. */
async function saveGroup(
  context: MemoryContext,
  data: ScopeStore,
  group: Group,
  { turns, citing }: { turns: readonly StoredTurn[]; citing: readonly string[] },
): Promise<string[]> {
  const ownId = contentId('fact', EXTRACTOR.replace(/\d+$/, ''), digest(context.source), group.subject.key)
  const own = await findRecordFor(data, toProposal(ownId, group, group.best, []))
  const { home, duplicates } = chooseHome(
    own,
    statementsOf(group, await data.knowledge.getAll<ItemRecord>(citing), context.source),
  )
  const id = home && home !== own ? (home.groupId ?? home.item.id) : ownId
  const isOpen = !home || (home.item.extractor === EXTRACTOR && home.history.length === 0)
  const bindings = isOpen ? bindingsFor(group, await loadSurroundings(data, group, turns)) : []
  const proposals = group.tellings
    .filter((telling) => !home || newEvidence(home, [evidenceOf(telling)]).length > 0)
    .map((telling) => toProposal(id, group, telling, bindings))
  const best = toProposal(id, group, group.best, bindings)
  const first = home?.item ?? proposals[0]?.item
  const isRevised = isOpen && digest(first?.text, first?.bindings) !== digest(best.item.text, best.item.bindings)
  if (isRevised || duplicates.length > 0) proposals.push({ ...best, revises: true, replaces: duplicates })
  const added: string[] = []
  for (const proposal of proposals)
    if (await isStillSaid(data, proposal)) added.push(...(await appendProposal(context, data, proposal)))
  return added
}

/** The items that were drawn from single tellings of the group, and say no more than it does. */
function statementsOf(group: Group, records: readonly ItemRecord[], source: string): ItemRecord[] {
  const isQuoted = (evidence: Evidence): boolean =>
    group.tellings.some((each) => quotes(evidence, each) && isPlain(each, group))
  const isTold = (evidence: Evidence): boolean => group.tellings.some((each) => quotes(evidence, each))
  // Its details are no reason to keep a statement that is too doubtful to stand alone, or that holds the same calls.
  const addsLittle = ({ bindings, confidence }: Knowledge): boolean =>
    bindings ? meaningOf(bindings) === meaningOf(bindingsFor(group, [])) : confidence < STANDING.customary / 100
  return records.filter(({ item, ...record }) => {
    if (record.source !== source || item.kind === 'procedure' || item.extractor === EXTRACTOR) return false
    if (isModelWording(item)) return item.evidence.filter(isQuoted).length > 1
    const isCovered = item.evidence.some(isQuoted) || (item.evidence.some(isTold) && addsLittle(item))
    return isCovered && tellingsIn(item.text).every(({ subject }) => subject.key === group.subject.key)
  })
}

/** One lesson is one item: one that has been reviewed, a model's wording, or a statement with a reason or bindings. */
function chooseHome(
  own: ItemRecord | undefined,
  found: readonly ItemRecord[],
): { home?: ItemRecord; duplicates: string[] } {
  const statements = found.filter(({ item }) => item.id !== own?.item.id)
  const all = [...(own ? [own] : []), ...statements]
  const saysMore = ({ item }: ItemRecord): boolean => item.kind === 'lesson' || item.bindings !== undefined
  const isWorded = ({ item }: ItemRecord): boolean => isModelWording(item)
  const home = all.find(({ history }) => history.length > 0) ?? all.find(isWorded) ?? statements.find(saysMore) ?? own
  const duplicates = all.filter(
    (each) => each !== home && each.history.length === 0 && !isWorded(each) && (each === own || !saysMore(each)),
  )
  return { home, duplicates: duplicates.map(({ item }) => item.id) }
}

async function loadSurroundings(data: ScopeStore, group: Group, turns: readonly StoredTurn[]): Promise<Surroundings[]> {
  const around: Surroundings[] = []
  for (const { turn } of needsSurroundings(group) ? group.tellings.slice(-SURROUNDED_TELLINGS) : []) {
    const times = turns.filter(({ session }) => session === turn.session).map(({ at }) => Date.parse(at))
    const at = Date.parse(turn.at)
    const last = Math.max(at - NEARBY.ms, ...times.filter((each) => each < at))
    const next = Math.min(at + NEARBY.ms, ...times.filter((each) => each > at))
    const actionsUntil = async (until: number): Promise<Surroundings['answer']> => {
      const actions: Surroundings['answer'] = []
      for (const event of await data.knowledge.turns.callsNear(turn, new Date(until).toISOString(), NEARBY.calls))
        actions.push(...(await loadActions(data, event)))
      return actions
    }
    around.push({ before: await actionsUntil(last), answer: await actionsUntil(next) })
  }
  return around
}

function toProposal(id: string, group: Group, telling: TellingInTurn, bindings: Binding[]): Proposal {
  const { subject, best, confidence } = group
  const { mood, turn } = telling
  const text = telling === best ? group.text : (subject.practice?.wording ?? telling.text)
  const item: Fact = {
    ...{ id, text, status: 'candidate', evidence: [evidenceOf(telling)], confidence, extractor: EXTRACTOR },
    ...{ kind: 'fact', type: 'project', stance: mood === 'ban' ? 'constraint' : 'requirement' },
    ...(bindings.length > 0 && { bindings }),
  }
  return { item, at: turn.at, source: turn.source }
}

function evidenceOf({ turn, start, end }: TellingInTurn): Evidence {
  return cite({ quote: turn.text.slice(start, end), start, end }, turn)
}

/** A turn may have been erased since it was loaded. */
async function isStillSaid(data: ScopeStore, { item }: Proposal): Promise<boolean> {
  const [{ event = 0, quote }] = item.evidence as [Evidence]
  const turn = await data.events.get(event)
  return turn?.type === 'turn' && turn.text.includes(quote)
}

function quotes(evidence: Evidence, { turn, start, end }: TellingInTurn): boolean {
  return overlaps(evidence, { event: turn.seq, start, end })
}
