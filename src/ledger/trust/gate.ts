import type { TrustEvent, TrustPolicy } from '../../events/control-events.js'
import type { EventHeader, LedgerEvent } from '../../events/events.js'
import type { Store } from '../../store/store.js'
import type { Collection, Documents } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'
import { applyEvidence, DEFAULT_POLICY, isPinned, PINNED, type Trust, type TrustVector, UNKNOWN } from './vector.js'

/** How many of the events that could teach something were let in, and why the rest were not. */
export interface GateCounts {
  admitted: number
  untrusted: number
  frozen: number
}

interface TrustRecord {
  vector: TrustVector
  good: number
  bad: number
}

/** A piece of evidence, and the policy that was in force when it came. */
interface TrustStep {
  event: LedgerEvent<TrustEvent>
  policy: TrustPolicy
}

interface Settings {
  frozen: boolean
  policy: TrustPolicy
  /** The latest freezes, oldest first, for reports that arrive late. */
  freezes?: { from: string; until?: string }[]
}

const MAX_FREEZES = 50

/** In the control scope. */
export const SETTINGS: Collection<Settings> = {
  name: 'settings',
  empty: () => ({ frozen: false, policy: DEFAULT_POLICY }),
}
/** In the control scope, by source. */
export const TRUST_RECORDS: Collection<TrustRecord> = {
  name: 'trust',
  empty: () => ({ vector: UNKNOWN, good: 0, bad: 0 }),
}
/** In each scope, by source. */
export const GATE_COUNTS: Collection<GateCounts> = {
  name: 'gate',
  empty: () => ({ admitted: 0, untrusted: 0, frozen: 0 }),
}

/** The events that say something about the world, and so could teach something false. */
const CLAIMS = new Set<string>(['call', 'probe', 'turn', 'candidate', 'example', 'feedback'])

export function isClaim({ type }: { type: string }): boolean {
  return CLAIMS.has(type)
}

export async function loadTrust(control: Documents, source: string): Promise<Trust> {
  const vector = isPinned(source) ? PINNED : (await control.get(TRUST_RECORDS, source)).vector
  return { ...vector, score: vector.positive - vector.negative }
}

export async function isTrusted(control: Documents, source: string): Promise<boolean> {
  return isPinned(source) || (await loadTrust(control, source)).score >= (await control.get(SETTINGS)).policy.threshold
}

/** Why the gate bars an event, if it does. That is stored with the event, so later trust does not rewrite history. */
export async function checkGate(
  control: Documents,
  event: { type: string; source: string },
): Promise<Pick<EventHeader, 'barred' | 'whileFrozen'> | undefined> {
  if (!isClaim(event)) return undefined
  const { frozen } = await control.get(SETTINGS)
  const barred = (await isTrusted(control, event.source)) ? undefined : 'untrusted'
  return frozen ? { barred: barred ?? 'frozen', whileFrozen: true } : barred && { barred }
}

/** The part of an answer that tells a source that the gate is barring its reports. */
export interface KeptOut {
  /** Why nothing was learned from what was sent. Absent if it was let in. */
  keptOut?: EventHeader['barred']
}

export async function keptOutNote(store: Store, source: string): Promise<KeptOut> {
  const bar = await store.read((tx) => checkGate(tx.control, { type: 'call', source }))
  return bar ? { keptOut: bar.barred } : {}
}

/** Whether a time falls within a freeze that has since ended. */
export async function wasFrozenAt(control: Documents, at: string): Promise<boolean> {
  const { freezes = [] } = await control.get(SETTINGS)
  return freezes.some(({ from, until = from }) => from <= at && at < until)
}

/** How control events change the settings and trust, and how claims are counted. */
export async function foldGate(data: ScopeStore, event: LedgerEvent): Promise<undefined> {
  const { documents } = data
  if (isClaim(event)) (await documents.edit(GATE_COUNTS, event.source))[event.barred ?? 'admitted']++
  else if (event.type === 'freeze' || event.type === 'resume') applyFreeze(await documents.edit(SETTINGS), event)
  else if (event.type === 'policy') (await documents.edit(SETTINGS)).policy = event.policy
  else if (event.type === 'trust') {
    const { policy } = await documents.get(SETTINGS)
    addEvidence(await documents.edit(TRUST_RECORDS, event.subject), { event, policy })
  } else if (event.type === 'undo-trust') {
    // The order of evidence matters, so one piece is taken back by replaying all the others.
    const record = Object.assign(await documents.edit(TRUST_RECORDS, event.subject), TRUST_RECORDS.empty())
    for (const evidence of await loadTrustSteps(data, event.subject, event.seq)) addEvidence(record, evidence)
  }
}

/** The evidence about a source that has not been taken back, oldest first, up to an event of the control scope. */
export async function loadTrustSteps(control: ScopeStore, source: string, upTo = Infinity): Promise<TrustStep[]> {
  const found = new Map<number, TrustStep>()
  let policy = DEFAULT_POLICY
  for await (const page of control.events.pages()) {
    for (const event of page.filter(({ seq }) => seq <= upTo)) {
      if (event.type === 'policy') policy = event.policy
      else if (event.type === 'trust' && event.subject === source) found.set(event.seq, { event, policy })
      else if (event.type === 'undo-trust') found.delete(event.undoes)
    }
  }
  return [...found.values()]
}

function applyFreeze(settings: Settings, { type, at }: LedgerEvent): void {
  const { freezes = [] } = settings
  settings.frozen = type === 'freeze'
  settings.freezes = settings.frozen
    ? [...freezes.slice(1 - MAX_FREEZES), { from: at }]
    : freezes.map((freeze) => ({ until: at, ...freeze }))
}

function addEvidence(record: TrustRecord, { event: { good }, policy }: TrustStep): void {
  record.vector = applyEvidence(record.vector, good, policy)
  record[good ? 'good' : 'bad']++
}
