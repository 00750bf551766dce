import { type LedgerEvent, LOCAL_SOURCE } from '../../events/events.js'
import type { CandidateEvent, ReviewEvent } from '../../events/knowledge-events.js'
import { isAdmitted } from '../../ledger/context.js'
import type { Fold } from '../../ledger/ledger.js'
import type { StoredTurn } from '../../store/tables/knowledge-turns.js'
import type { ScopeStore } from '../../store/transaction.js'
import { foldForget } from './forget/tombstones.js'
import { foldReading, indexByFile } from './intake/readings.js'
import { conversationKey, isFrozen } from './intake/turns.js'
import {
  addsReason,
  type Decision,
  findRecordFor,
  hasNewBindings,
  type ItemRecord,
  itemStatus,
  newEvidence,
  saveRecord,
  statusDecision,
  withoutReview,
} from './items.js'
import { foldCallInRuns, foldRun } from './runs.js'
import { foldWording } from './wordings/fold.js'

type Candidate = LedgerEvent<CandidateEvent>

/** Applies an event to a scope's knowledge. It cannot rely on any earlier event, which may have been masked. */
export const foldKnowledge: Fold = async (data, event, earlier) => {
  switch (event.type) {
    case 'call':
      return foldCallInRuns(data, event, earlier.find((result) => result.outcome)?.outcome)
    case 'turn':
      return foldTurn(data, event)
    case 'candidate':
      return foldCandidate(data, event)
    case 'reading':
      return foldReading(data, event)
    case 'review':
      return foldReview(data, event)
    case 'extraction':
      return data.knowledge.turns.finish(event.extractor, event.turn)
    case 'run':
      return foldRun(data, event)
    case 'forget':
      return foldForget(data, event)
  }
}

async function foldTurn(data: ScopeStore, event: StoredTurn): Promise<void> {
  if (isFrozen(event)) return
  await data.knowledge.turns.add(event.seq, conversationKey(event), event.role === 'user' && isAdmitted(event))
}

async function foldCandidate(data: ScopeStore, event: Candidate): Promise<void> {
  if (isFrozen(event)) return
  if (event.rewords) return foldWording(data, event)
  const known = await findRecordFor(data, event)
  const shorter = (await findShorter(data, event, known)).filter((old) => mayChange(event, old))
  for (const old of shorter) if (isObsolete(old, event)) await data.knowledge.delete(old.item.id)
  if (!known || takesOver(event, known)) await saveRecord(data, newRecord(event, known?.seq ?? event.seq, shorter))
  else if (mayChange(event, known)) await saveRecord(data, restated(known, event), known)
  await indexByFile(data, (known ?? event).item.id, event.item.evidence)
}

/** The items that a candidate extends: those that it names, and the same rule without its reason. */
async function findShorter(data: ScopeStore, event: Candidate, known?: ItemRecord): Promise<ItemRecord[]> {
  const { item, gist, verbatim, replaces = [] } = event
  const alike = gist && !known && !verbatim ? await data.knowledge.withDedupKey<ItemRecord>(gist) : []
  const unexplained = alike.filter((old) => addsReason(old.item, item)).map((old) => old.item.id)
  return data.knowledge.getAll<ItemRecord>([...new Set([...replaces, ...unexplained])])
}

/** An untrusted source may change only its own unreviewed candidates. */
function mayChange(event: Candidate, known: ItemRecord): boolean {
  return !event.barred || (Boolean(known.untrusted) && known.source === event.source && known.history.length === 0)
}

/** A shorter version of an item is dropped if nobody has reviewed it and no other session has said it. A revision cites them all. */
function isObsolete({ history, item }: ItemRecord, event: Candidate): boolean {
  const isOfSameSession = item.evidence.every(({ session }) => session === event.item.evidence[0]?.session)
  return history.length === 0 && (event.revises === true || isOfSameSession)
}

/**
 * Until an item is reviewed, a trusted source's version replaces an untrusted one's, and the owner's replaces anyone's.
 * Otherwise the first source to use an id would decide what the reviewer sees.
 */
function takesOver(event: Candidate, known: ItemRecord): boolean {
  if (event.barred || known.history.length > 0) return false
  return Boolean(known.untrusted) || (event.source === LOCAL_SOURCE && known.source !== LOCAL_SOURCE)
}

function newRecord(
  { item, lessons = [], at, source, barred, gist }: Candidate,
  seq: number,
  shorter: ItemRecord[],
): ItemRecord {
  const outgrows = shorter.filter((old) => itemStatus(old) === 'active').map((old) => old.item.id)
  // An untrusted item gets no dedup key, so that what trusted sources say later is not merged into it.
  const origin = barred ? { untrusted: true } : { gist }
  return { item, lessons, history: [], seq, at, source, ...origin, ...(outgrows.length > 0 && { outgrows }) }
}

/** The record after its item was said again. */
function restated(known: ItemRecord, { item, lessons = [], at, seq, source, revises }: Candidate): ItemRecord {
  const decision = statusDecision(known)
  const isRevived = decision?.action === 'supersede' && at > decision.at
  const kept = { ...known.item, evidence: [...known.item.evidence, ...newEvidence(known, item.evidence)] }
  const record: ItemRecord = {
    ...known,
    item: kept,
    lessons: [...new Set([...known.lessons, ...lessons])],
    history: isRevived ? [...known.history, { action: 'restate', event: seq, at, source }] : known.history,
    at: at > known.at ? at : known.at,
  }
  if (kept.kind === 'lesson' && item.kind === 'lesson' && item.procedure) kept.procedure = item.procedure
  // The content of a reviewed item changes only by another review.
  if (itemStatus(record) !== 'candidate') return record
  if (hasNewBindings(known, item)) Object.assign(kept, { bindings: item.bindings, extractor: item.extractor })
  if (revises && known.history.length === 0 && item.extractor === kept.extractor)
    Object.assign(kept, { text: item.text, bindings: item.bindings })
  kept.confidence = Math.max(kept.confidence, item.confidence)
  if (kept.kind === 'procedure' && item.kind === 'procedure') {
    const { name = kept.name, criticalStep = kept.criticalStep, bindings = kept.bindings } = item
    Object.assign(kept, { name, criticalStep, bindings, text: item.name ? item.text : kept.text })
  }
  const mayReword = known.history.length === 0 && source === known.source && kept.extractor.startsWith('rules/')
  if (!mayReword || !addsReason(kept, item)) return record
  return { ...record, item: { ...item, id: kept.id, evidence: kept.evidence, confidence: kept.confidence } }
}

/** A review of an item that was masked or forgotten changes nothing, not even the items that it superseded. */
async function foldReview(data: ScopeStore, event: LedgerEvent<ReviewEvent>): Promise<void> {
  const { id, action, at, source, edit, lessons = [], supersedes = [] } = event
  const reviewed = await data.knowledge.get<ItemRecord>(id)
  if (!reviewed) return
  if (action === 'undo') return foldUndo(data, event)
  const add = (record: ItemRecord, decision: Omit<Decision, 'event' | 'at'>): Promise<void> =>
    saveRecord(data, { ...record, history: [...record.history, { ...decision, event: event.seq, at, source }] }, record)
  await add(reviewed, { action, edit })
  for (const lesson of await data.knowledge.getAll<ItemRecord>(lessons)) await add(lesson, { action, by: id })
  for (const old of await data.knowledge.getAll<ItemRecord>(supersedes)) await add(old, { action: 'supersede', by: id })
}

async function foldUndo(data: ScopeStore, { undoes = 0, at, source }: LedgerEvent<ReviewEvent>): Promise<void> {
  const review = await data.events.get(undoes)
  if (review?.type !== 'review') return
  const { id, lessons = [], supersedes = [] } = review
  for (const record of await data.knowledge.getAll<ItemRecord>([...new Set([id, ...lessons, ...supersedes])]))
    await saveRecord(data, withoutReview(record, { event: undoes, at, source }), record)
}
