import type { PathContext } from '../calls/paths.js'
import { CONTROL_SCOPE, type MaskEvent } from '../events/control-events.js'
import { digest } from '../events/digest.js'
import { type CallEvent, type EventBody, type LedgerEvent, LOCAL_SOURCE, type NewEvent } from '../events/events.js'
import { DERIVED_VERSION } from '../store/generations.js'
import { MERGES, withMerge } from '../store/merges.js'
import type { ScopeStore, Transaction } from '../store/transaction.js'
import { foldCheckouts } from './checkouts.js'
import { foldDelivery } from './deliveries.js'
import { loadMask, MASK_KEY } from './rebuild/mask.js'
import { type Eraser, isStale, requestRebuild } from './rebuild/request.js'
import { checkGate, foldGate, GATE_COUNTS, isTrusted } from './trust/gate.js'
import { foldTokens } from './trust/token-fold.js'
import { isModel, isPinned } from './trust/vector.js'

/** Good evidence about a source. The only bad evidence is the owner's report. */
export interface TrustEvidence {
  source: string
  /** The claim that was confirmed. Each counts once; the owner's report names none and always counts. */
  claim?: string
  /** The source whose own report agreed with the claim. Absent when a person decided. */
  by?: string
}

/** How a call that ran has ended, as the failure learner judges it for the others. */
export interface CallOutcome {
  paths: PathContext
  /** A failure that a pipe hid is no success. */
  isOk: boolean
  /** The index of the step that failed, where that is certain. */
  failedStep?: number
  /** The indexes of the steps that an exit status of 0 vouches for, even if a pipe hid another's failure. */
  passedSteps?: number[]
  /** It did more than read. */
  hasEffect: boolean
}

/** What a fold gives back. A learner adds whatever else its own methods need from folding the event. */
export interface FoldResult {
  /** The other sources' claims that the event confirms. They count only when the event first arrives. */
  trustEvidence?: TrustEvidence[]
  outcome?: CallOutcome
}

/**
 * Folds one event into derived state. It must depend on nothing but the event and what is stored for the events
 * before it: no clock, no disk, no model. That is what lets a rebuild arrive at the same state. `earlier` is
 * what the folds before it made of the same event.
 */
export type Fold = (
  data: ScopeStore,
  event: LedgerEvent,
  earlier: readonly FoldResult[],
) => Promise<FoldResult | undefined> | Promise<void>

export interface Appended<Body extends EventBody> {
  /** The event as it is stored. */
  event: LedgerEvent<Body>
  /** From each fold that returned something. */
  results: FoldResult[]
}

/** The one way into the ledger: every event passes the gate, and is appended and folded in the same transaction. */
export class Ledger {
  private readonly folds: Fold[]

  constructor(
    folds: readonly Fold[],
    /** Blanks out words that the scope has forgotten, unless the value was made after it last forgot any. */
    readonly eraseForgotten: <Value>(data: ScopeStore, value: Value, madeAt?: string) => Promise<Value>,
    readonly erasers: readonly Eraser[],
  ) {
    this.folds = [foldGate, foldDelivery, foldTokens, foldMerge, foldCheckouts, ...folds]
  }

  async append<Body extends EventBody>(data: ScopeStore, event: NewEvent<Body>, key?: string): Promise<Appended<Body>> {
    // A failure's output may quote the user, and another log may bring those words back after they were forgotten.
    const kept = isFailure(event) ? { ...event, result: await this.eraseForgotten(data, event.result) } : event
    const bar = await checkGate(data.tx.control, event)
    const appended = await data.events.append<Body>(bar ? { ...kept, ...bar } : kept, key)
    const results = await this.fold(data, appended)
    for (const evidence of results.flatMap(({ trustEvidence = [] }) => trustEvidence))
      await this.applyTrustEvidence(data.tx, evidence)
    return { event: appended, results }
  }

  /** Appends an event that is dated now. */
  async appendNow(data: ScopeStore, event: EventBody & { source: string }, key?: string): Promise<void> {
    await this.append(data, { ...event, at: new Date().toISOString() }, key)
  }

  /** Appends an event that changes which of the earlier ones count, and asks for a rebuild. */
  async appendAndRebuild(data: ScopeStore, event: MaskEvent): Promise<void> {
    await this.appendNow(data, { ...event, source: LOCAL_SOURCE }, MASK_KEY)
    await requestRebuild(data)
  }

  /** Raises a source's trust. */
  async applyTrustEvidence(tx: Transaction, { source: subject, claim, by }: TrustEvidence): Promise<void> {
    if (isPinned(subject) || subject === by) return
    // A model can make its own claims come true, so only the owner's report raises its trust.
    if (isModel(subject) && claim !== undefined) return
    const control = await tx.scope(CONTROL_SCOPE)
    const { documents } = control
    // A stranger can guess what others will report, so only a person lifts a source over the gate.
    if (by !== undefined && !((await isTrusted(documents, by)) && (await isTrusted(documents, subject)))) return
    const key = claim === undefined ? undefined : digest(subject, claim)
    if (key && (await evidenceInForce(control, key))) return
    await this.appendNow(control, { type: 'trust', source: by ?? LOCAL_SOURCE, subject, good: true, claim }, key)
  }

  /** Takes back the evidence about a claim. What the source has taught stays. */
  async retract(tx: Transaction, subject: string, claim: string): Promise<void> {
    const control = await tx.scope(CONTROL_SCOPE)
    const key = digest(subject, claim)
    const evidence = await evidenceInForce(control, key)
    if (!evidence) return
    await this.appendNow(control, { type: 'undo-trust', source: LOCAL_SOURCE, subject, undoes: evidence.seq }, key)
  }

  /** Bars a source's earlier events in every scope, so that what was learned from it alone is removed. */
  async withdraw(tx: Transaction, subject: string): Promise<void> {
    for (const scope of await tx.scopes()) {
      const data = await tx.scope(scope)
      const { admitted, frozen } = await data.documents.get(GATE_COUNTS, subject)
      // The counts leave out events that are rolled back or are being admitted, but those may count again later.
      const mayHaveTaught =
        admitted + frozen > 0 ||
        (await isStale(data)) ||
        (await data.events.withKey(MASK_KEY)).some(({ type }) => type === 'rollback')
      if (mayHaveTaught) await this.appendAndRebuild(data, { type: 'withdraw', subject })
    }
  }

  /** Derives a scope afresh within one transaction. For the control scope, and for a store that nobody uses yet. */
  async rebuildInPlace(data: ScopeStore): Promise<void> {
    for await (const _batch of data.deleteDerived());
    const mask = await loadMask(data)
    for await (const page of data.events.pages()) {
      for (const event of page.flatMap((each) => mask(each) ?? [])) await this.fold(data, event)
      await data.flush()
    }
    await data.saveState({ live: data.generation, version: DERIVED_VERSION })
  }

  /** Hands an event to every learner. */
  async fold(data: ScopeStore, event: LedgerEvent): Promise<FoldResult[]> {
    const results: FoldResult[] = []
    for (const fold of this.folds) {
      const result = await fold(data, event, results)
      if (result) results.push(result)
    }
    return results
  }
}

async function foldMerge({ documents }: ScopeStore, event: LedgerEvent): Promise<undefined> {
  if (event.type !== 'merge') return
  const stored = await documents.edit(MERGES)
  stored.merges = withMerge(stored.merges, event)
}

async function evidenceInForce(control: ScopeStore, key: string): Promise<LedgerEvent | undefined> {
  const latest = (await control.events.withKey(key)).at(-1)
  return latest?.type === 'trust' ? latest : undefined
}

function isFailure(event: EventBody): event is CallEvent {
  return event.type === 'call' && !event.result.ok
}
