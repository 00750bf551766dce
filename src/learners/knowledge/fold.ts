import { type LedgerEvent, LOCAL_SOURCE } from '../../events/events.js'
import type { CandidateEvent, ReviewEvent } from '../../events/knowledge-events.js'
import type { Evidence } from '../../events/knowledge-items.js'
import type { Fold } from '../../ledger/ledger.js'
import type { ScopeStore } from '../../store/scope-store.js'
import { foldPrerequisites } from './enforce/prerequisites.js'
import { foldForget } from './forget/tombstones.js'
import { foldTurn, isFrozen } from './intake/turns.js'
import { type Decision, type ItemRecord, itemStatus, saveRecord, statusDecision } from './items.js'
import { foldRun } from './runs.js'

/** The knowledge learner: how each event changes what a scope knows. Any earlier event may have been masked. */
export const foldKnowledge: Fold = async (data, event) => {
  switch (event.type) {
    case 'call':
      return foldPrerequisites(data, event)
    case 'turn':
      return foldTurn(data, event)
    case 'candidate':
      return foldCandidate(data, event)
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

type Proposal = LedgerEvent<CandidateEvent>

/** The first tellings are kept with the item. The ledger has the rest. */
const MAX_EVIDENCE = 100

/** The item that a candidate is, or restates. */
export async function findRecordFor(
  data: ScopeStore,
  proposal: Omit<CandidateEvent, 'type'>,
): Promise<ItemRecord | undefined> {
  const { item, gist, verbatim } = proposal
  const same = await data.knowledge.get<ItemRecord>(item.id)
  return same ?? (gist && !verbatim ? data.knowledge.withGist<ItemRecord>(gist) : undefined)
}

/** The evidence that a dossier lacks. A file's lines move, so there the words alone count. */
export function newEvidence({ item }: ItemRecord, evidence: readonly Evidence[]): Evidence[] {
  const keyOf = ({ event, session, quote }: Evidence): string => `${event ?? session} ${quote}`
  const known = new Set(item.evidence.map(keyOf))
  return evidence.filter((each) => !known.has(keyOf(each))).slice(0, Math.max(0, MAX_EVIDENCE - item.evidence.length))
}

export async function foldCandidate(data: ScopeStore, event: Proposal): Promise<void> {
  if (isFrozen(event)) return
  const known = await findRecordFor(data, event)
  const outgrows = await dropShorter(data, event)
  if (!known || takesOver(event, known))
    await saveRecord(data, { ...opened(event, outgrows), seq: known?.seq ?? event.seq })
  else if (mayTouch(event, known)) await saveRecord(data, known, () => restate(known, event))
}

function opened({ item, lessons = [], seq, at, source, barred, gist }: Proposal, outgrows: string[]): ItemRecord {
  // With no gist, a stranger's wording cannot attract what trusted sources say later.
  const standing = barred ? { untrusted: true } : { gist }
  return { item, lessons, history: [], seq, at, source, ...standing, ...(outgrows.length > 0 && { outgrows }) }
}

/** A stranger cannot pre-empt an id, nor anyone the owner's own words: what gets reviewed is the better source's. */
function takesOver(event: Proposal, known: ItemRecord): boolean {
  if (event.barred || known.history.length > 0) return false
  return Boolean(known.untrusted) || (event.source === LOCAL_SOURCE && known.source !== LOCAL_SOURCE)
}

/** An untrusted source may go on with its own unreviewed candidate, and nothing else. */
function mayTouch(event: Proposal, known: ItemRecord): boolean {
  return !event.barred || (Boolean(known.untrusted) && known.source === event.source && known.history.length === 0)
}

function restate(known: ItemRecord, { item, lessons = [], at, seq }: Proposal): void {
  const ruling = statusDecision(known)
  if (ruling?.action === 'supersede' && at > ruling.at) known.history.push({ action: 'restate', event: seq, at })
  if (at > known.at) known.at = at
  known.lessons = [...new Set([...known.lessons, ...lessons])]
  const kept = { ...known.item, evidence: [...known.item.evidence, ...newEvidence(known, item.evidence)] }
  known.item = kept
  if (kept.kind === 'lesson' && item.kind === 'lesson' && item.procedure) kept.procedure = item.procedure
  // What has been reviewed changes only by review.
  if (itemStatus(known) !== 'candidate') return
  kept.confidence = Math.max(kept.confidence, item.confidence)
  if (kept.kind !== 'procedure' || item.kind !== 'procedure') return
  const { name = kept.name, criticalStep = kept.criticalStep, bindings = kept.bindings } = item
  Object.assign(kept, { name, criticalStep, bindings, text: item.name ? item.text : kept.text })
}

/** Drops the shorter tellings that nobody has reviewed, and returns those that are active. */
async function dropShorter(data: ScopeStore, event: Proposal): Promise<string[]> {
  const active: string[] = []
  const session = event.item.evidence[0]?.session
  for (const shorter of await data.knowledge.getAll<ItemRecord>(event.replaces ?? [])) {
    const { id, evidence } = shorter.item
    if (!mayTouch(event, shorter)) continue
    if (itemStatus(shorter) === 'active') active.push(id)
    else if (shorter.history.length === 0 && evidence.every((each) => each.session === session))
      await data.knowledge.delete(id)
  }
  return active
}

/** A review of an item that was masked or forgotten does nothing, not even to the items that it superseded. */
export async function foldReview(data: ScopeStore, event: LedgerEvent<ReviewEvent>): Promise<void> {
  const { id, action, at, edit, lessons = [], supersedes = [] } = event
  const dossier = await data.knowledge.get<ItemRecord>(id)
  if (!dossier) return
  if (action === 'undo') return undo(data, event)
  const note = (each: ItemRecord, decision: Omit<Decision, 'event' | 'at'>): Promise<void> =>
    saveRecord(data, each, () => each.history.push({ ...decision, event: event.seq, at }))
  await note(dossier, { action, edit })
  for (const lesson of await data.knowledge.getAll<ItemRecord>(lessons)) await note(lesson, { action, by: id })
  for (const old of await data.knowledge.getAll<ItemRecord>(supersedes))
    await note(old, { action: 'supersede', by: id })
}

async function undo(data: ScopeStore, { undoes = 0, at }: LedgerEvent<ReviewEvent>): Promise<void> {
  const review = await data.events.get(undoes)
  if (review?.type !== 'review') return
  const { id, lessons = [], supersedes = [] } = review
  for (const dossier of await data.knowledge.getAll<ItemRecord>([...new Set([id, ...lessons, ...supersedes])])) {
    await saveRecord(data, dossier, () => {
      for (const decision of dossier.history) if (decision.event === undoes) decision.undoneAt ??= at
    })
  }
}
