import { CONTROL_SCOPE, type TrustPolicy } from '../events/control-events.js'
import { InputError } from '../events/errors.js'
import { LOCAL_SOURCE } from '../events/events.js'
import { acceptName, acceptTime } from '../events/intake.js'
import type { Access } from '../store/transaction.js'
import { writeAs } from './authority.js'
import { type Core, scopesInReach } from './context.js'
import { evidenceAbout, GATE_COUNTS, type GateCounts, isTrusted, SETTINGS, STANDINGS, trustOf } from './gate.js'
import { isStale } from './rebuild.js'
import { amendPolicy, isPinned, type Trust } from './trust.js'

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
  /** The owner's word on a source. */
  report(source: string, verdict: 'good' | 'bad'): Promise<Trust>
  list(): Promise<SourceView[]>
  show(source: string): Promise<SourceDetail>
  /** Compiles what a source has said so far below the gate. Its trust, and so what it says next, is unchanged. */
  admit(source: string): Promise<{ admitted: number }>
  /** The store's policy, after changing any numbers that are given. They apply to evidence and events from now on. */
  policy(changes?: Partial<TrustPolicy>): Promise<TrustPolicy>
}

const MAX_EVIDENCE = 50

export function trustMethods(core: Core): TrustMethods {
  const name = (source: string): string => acceptName(source, 'source')
  return {
    get: async (source) => core.store.read((access) => trustOf(access.control, name(source))),
    report: (source, verdict) =>
      writeAs(core, 'administrator', 'change trust', (access) => report(core, access, name(source), verdict)),
    list: () => core.store.read((access) => listSources(core, access)),
    show: async (source) => core.store.read((access) => showSource(core, access, name(source))),
    admit: async (source) => admit(core, name(source)),
    async policy(changes = {}) {
      const { policy } = await core.store.read((access) => access.control.get(SETTINGS))
      const unchanged = JSON.stringify(amendPolicy(policy, changes)) === JSON.stringify(policy)
      return unchanged
        ? policy
        : writeAs(core, 'administrator', 'change the trust policy', (access) => setPolicy(core, access, changes))
    },
  }
}

/** The gate's counts for each source, over the scopes in reach. */
export async function gateCounts(core: Core, access: Access): Promise<Map<string, GateCounts>> {
  const sums = new Map<string, GateCounts>()
  for (const scope of await scopesInReach(core, access)) {
    for (const [source, counts] of await (await access.scope(scope)).documents.all(GATE_COUNTS)) {
      sums.set(source, addCounts(sums.get(source) ?? GATE_COUNTS.empty(), counts))
    }
  }
  return sums
}

export function addCounts(a: GateCounts, b: GateCounts): GateCounts {
  return { admitted: a.admitted + b.admitted, untrusted: a.untrusted + b.untrusted, frozen: a.frozen + b.frozen }
}

async function listSources(core: Core, access: Access): Promise<SourceView[]> {
  const counts = await gateCounts(core, access)
  const views: SourceView[] = []
  for (const source of new Set([...counts.keys(), ...(await access.control.all(STANDINGS)).keys()])) {
    views.push(await viewOf(access, source, counts.get(source)))
  }
  return views.sort((a, b) => b.score - a.score || a.source.localeCompare(b.source))
}

async function showSource(core: Core, access: Access, source: string): Promise<SourceDetail> {
  const evidence = await evidenceAbout(await access.scope(CONTROL_SCOPE), source)
  return {
    ...(await viewOf(access, source, (await gateCounts(core, access)).get(source))),
    evidence: evidence
      .slice(-MAX_EVIDENCE)
      .map(({ event: { at, source: by, good, claim } }) => ({ at, by, good, claim })),
  }
}

async function viewOf({ control }: Access, source: string, counts = GATE_COUNTS.empty()): Promise<SourceView> {
  const trust = await trustOf(control, source)
  const { good, bad } = await control.get(STANDINGS, source)
  const below = bad === 0 ? 'unknown' : good === 0 ? 'distrusted' : 'mixed'
  const above = isPinned(source) ? 'pinned' : 'trusted'
  return { source, standing: (await isTrusted(control, source)) ? above : below, ...trust, good, bad, ...counts }
}

async function report({ journal }: Core, access: Access, source: string, verdict: 'good' | 'bad'): Promise<Trust> {
  if (verdict !== 'good' && verdict !== 'bad') throw new InputError("A report on a source is 'good' or 'bad'.")
  if (verdict === 'good') await journal.vouch(access, { source })
  else if (!isPinned(source)) {
    const control = await access.scope(CONTROL_SCOPE)
    const at = acceptTime(undefined)
    await journal.append(control, { type: 'trust', at, source: LOCAL_SOURCE, subject: source, good: false })
    if (!(await isTrusted(control.documents, source))) await journal.withdraw(access, source)
  }
  return trustOf(access.control, source)
}

async function admit(core: Core, subject: string): Promise<{ admitted: number }> {
  const before = await writeAs(core, 'administrator', 'admit a source', async (access) => {
    if ((await access.control.get(SETTINGS)).frozen)
      throw new InputError('The memory is frozen, so nothing can be admitted. Resume it first.')
    const counts = new Map<string, number>()
    for (const scope of await scopesInReach(core, access)) {
      const data = await access.scope(scope)
      const { admitted, untrusted } = await data.documents.peek(GATE_COUNTS, subject)
      // A withdrawal that is under way does not show in the counts yet.
      if (untrusted === 0 && !(admitted > 0 && (await isStale(data)))) continue
      await core.journal.remask(data, { type: 'admit', subject })
      counts.set(scope, admitted)
    }
    return counts
  })
  return core.store.read(async (access) => {
    let admitted = 0
    for (const [scope, count] of before)
      admitted += (await (await access.scope(scope)).documents.peek(GATE_COUNTS, subject)).admitted - count
    return { admitted }
  })
}

async function setPolicy(core: Core, access: Access, changes: Partial<TrustPolicy>): Promise<TrustPolicy> {
  const control = await access.scope(CONTROL_SCOPE)
  const before = (await control.documents.get(SETTINGS)).policy
  const policy = amendPolicy(before, changes)
  await core.journal.append(control, { type: 'policy', at: acceptTime(undefined), source: core.source, policy })
  for (const source of (await control.documents.all(STANDINGS)).keys()) {
    const { score } = await trustOf(control.documents, source)
    if (score >= before.threshold && score < policy.threshold) await core.journal.withdraw(access, source)
  }
  return policy
}
