import { CONTROL_SCOPE, type TrustPolicy } from '../../events/control-events.js'
import { InputError } from '../../events/errors.js'
import { LOCAL_SOURCE } from '../../events/events.js'
import { acceptName } from '../../events/intake.js'
import type { Transaction } from '../../store/transaction.js'
import { writeAs } from '../authority.js'
import { type MemoryContext, searchableScopes } from '../context.js'
import type { Ledger } from '../ledger.js'
import { isStale } from '../rebuild/request.js'
import { GATE_COUNTS, type GateCounts, isTrusted, loadTrust, loadTrustSteps, SETTINGS, TRUST_RECORDS } from './gate.js'
import { amendPolicy, isPinned, type Trust } from './vector.js'

/** A source, its trust, and what became of its events. */
export interface SourceView extends Trust, GateCounts {
  source: string
  /** `unknown` has too little evidence to pass the gate; `mixed` and `distrusted` have bad evidence against them. */
  standing: 'pinned' | 'trusted' | 'unknown' | 'mixed' | 'distrusted'
  good: number
  bad: number
}

export interface SourceDetail extends SourceView {
  /** The latest evidence, oldest first. */
  evidence: { at: string; by: string; good: boolean; claim?: string }[]
}

export interface TrustMethods {
  get(source: string): Promise<Trust>
  /** Records the owner's verdict on a source, as evidence for or against it. */
  report(source: string, verdict: 'good' | 'bad'): Promise<Trust>
  list(): Promise<SourceView[]>
  show(source: string): Promise<SourceDetail>
  /** Learns from the source's events that the gate has barred so far. Its trust is unchanged, so later ones are barred. */
  admit(source: string): Promise<{ admitted: number }>
  /** The store's policy, after changing any numbers that are given. They apply to evidence and events from now on. */
  policy(changes?: Partial<TrustPolicy>): Promise<TrustPolicy>
}

const MAX_EVIDENCE = 50

export function trustMethods(context: MemoryContext): TrustMethods {
  const name = (source: string): string => acceptName(source, 'source')
  return {
    get: async (source) => context.store.read((tx) => loadTrust(tx.control, name(source))),
    report: (source, verdict) =>
      writeAs(context, 'administrator', 'change trust', (tx) => report(context.ledger, tx, name(source), verdict)),
    list: () => context.store.read((tx) => listSources(context, tx)),
    show: async (source) => context.store.read((tx) => showSource(context, tx, name(source))),
    admit: async (source) => admit(context, name(source)),
    async policy(changes = {}) {
      const { policy } = await context.store.read((tx) => tx.control.get(SETTINGS))
      const unchanged = JSON.stringify(amendPolicy(policy, changes)) === JSON.stringify(policy)
      return unchanged
        ? policy
        : writeAs(context, 'administrator', 'change the trust policy', (tx) => setPolicy(context, tx, changes))
    },
  }
}

/** The gate's counts for each source, summed over the caller's scopes. */
export async function loadGateCounts(context: MemoryContext, tx: Transaction): Promise<Map<string, GateCounts>> {
  const sums = new Map<string, GateCounts>()
  for (const scope of await searchableScopes(context, tx)) {
    for (const [source, counts] of await (await tx.scope(scope)).documents.all(GATE_COUNTS)) {
      sums.set(source, addCounts(sums.get(source) ?? GATE_COUNTS.empty(), counts))
    }
  }
  return sums
}

export function addCounts(a: GateCounts, b: GateCounts): GateCounts {
  return { admitted: a.admitted + b.admitted, untrusted: a.untrusted + b.untrusted, frozen: a.frozen + b.frozen }
}

async function listSources(context: MemoryContext, tx: Transaction): Promise<SourceView[]> {
  const counts = await loadGateCounts(context, tx)
  const views: SourceView[] = []
  for (const source of new Set([...counts.keys(), ...(await tx.control.all(TRUST_RECORDS)).keys()])) {
    views.push(await loadSourceView(tx, source, counts.get(source)))
  }
  return views.sort((a, b) => b.score - a.score || a.source.localeCompare(b.source))
}

async function showSource(context: MemoryContext, tx: Transaction, source: string): Promise<SourceDetail> {
  const steps = (await loadTrustSteps(await tx.scope(CONTROL_SCOPE), source)).slice(-MAX_EVIDENCE)
  const view = await loadSourceView(tx, source, (await loadGateCounts(context, tx)).get(source))
  return { ...view, evidence: steps.map(({ event: { at, source: by, good, claim } }) => ({ at, by, good, claim })) }
}

async function loadSourceView(tx: Transaction, source: string, counts = GATE_COUNTS.empty()): Promise<SourceView> {
  const trust = await loadTrust(tx.control, source)
  const { good, bad } = await tx.control.get(TRUST_RECORDS, source)
  const below = bad === 0 ? 'unknown' : good === 0 ? 'distrusted' : 'mixed'
  const above = isPinned(source) ? 'pinned' : 'trusted'
  return { source, standing: (await isTrusted(tx.control, source)) ? above : below, ...trust, good, bad, ...counts }
}

async function report(ledger: Ledger, tx: Transaction, source: string, verdict: 'good' | 'bad'): Promise<Trust> {
  if (verdict !== 'good' && verdict !== 'bad') throw new InputError("A report on a source is 'good' or 'bad'.")
  if (verdict === 'good') await ledger.applyTrustEvidence(tx, { source })
  else if (!isPinned(source)) {
    const control = await tx.scope(CONTROL_SCOPE)
    await ledger.appendNow(control, { type: 'trust', source: LOCAL_SOURCE, subject: source, good: false })
    if (!(await isTrusted(control.documents, source))) await ledger.withdraw(tx, source)
  }
  return loadTrust(tx.control, source)
}

async function admit(context: MemoryContext, subject: string): Promise<{ admitted: number }> {
  const before = await writeAs(context, 'administrator', 'admit a source', async (tx) => {
    if ((await tx.control.get(SETTINGS)).frozen)
      throw new InputError('The memory is frozen, so nothing can be admitted. Resume it first.')
    const counts = new Map<string, number>()
    for (const scope of await searchableScopes(context, tx)) {
      const data = await tx.scope(scope)
      const { admitted, untrusted } = await data.documents.get(GATE_COUNTS, subject)
      // A withdrawal that is under way does not show in the counts yet.
      if (untrusted === 0 && !(admitted > 0 && (await isStale(data)))) continue
      await context.ledger.appendAndRebuild(data, { type: 'admit', subject })
      counts.set(scope, admitted)
    }
    return counts
  })
  return context.store.read(async (tx) => {
    let admitted = 0
    for (const [scope, count] of before)
      admitted += (await (await tx.scope(scope)).documents.get(GATE_COUNTS, subject)).admitted - count
    return { admitted }
  })
}

async function setPolicy(context: MemoryContext, tx: Transaction, changes: Partial<TrustPolicy>): Promise<TrustPolicy> {
  const control = await tx.scope(CONTROL_SCOPE)
  const before = (await control.documents.get(SETTINGS)).policy
  const policy = amendPolicy(before, changes)
  await context.ledger.appendNow(control, { type: 'policy', source: context.source, policy })
  for (const source of (await control.documents.all(TRUST_RECORDS)).keys()) {
    const { score } = await loadTrust(control.documents, source)
    if (score >= before.threshold && score < policy.threshold) await context.ledger.withdraw(tx, source)
  }
  return policy
}
