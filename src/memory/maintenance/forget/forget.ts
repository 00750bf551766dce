import { CONTROL_SCOPE } from '../../../events/control-events.js'
import { digest } from '../../../events/digest.js'
import { InputError, NotFoundError } from '../../../events/errors.js'
import { type LedgerEvent, seqOf } from '../../../events/events.js'
import { acceptName, optionalName } from '../../../events/intake.js'
import type { Forgotten } from '../../../learners/knowledge/forget/forget.js'
import { requireRole, requireScope } from '../../../ledger/authority.js'
import { type MemoryContext, searchableScopes } from '../../../ledger/context.js'
import { requestHash, sessionHash, turnHash, wasErased } from '../../../ledger/erasures.js'
import type { LogProgress } from '../../../ledger/logs.js'
import { requestDeletion } from '../../../ledger/rebuild/request.js'
import { erase, finishRebuilds } from '../../../ledger/rebuild/worker.js'
import { scan } from '../../../ledger/scan.js'
import { repeatUntilDone } from '../../../ledger/steps.js'
import { SESSION_ENDS } from '../../../store/kept-collections.js'
import { scopeNames } from '../../../store/merges.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { readCursorRows } from '../transfer/export.js'
import { hideAtOnce, SESSION_ERASER } from './eraser.js'
import { belongsTo, callTarget, type ErasurePlan, ErasurePlanner, sessionTarget } from './plan.js'

const HASHES_AT_ONCE = 200

/** Returns nothing if the id is no call's. Forgetting a call twice only finishes what was left undone. */
export async function forgetCall(context: MemoryContext, id: string): Promise<Forgotten | undefined> {
  requireRole(context, 'owner', 'forget')
  const event = await context.store.read(async (tx) => {
    for (const scope of await searchableScopes(context, tx)) {
      const seq = seqOf(id, scope)
      const found = seq && (await (await tx.scope(scope)).events.get(seq))
      if (found) return found
    }
    return undefined
  })
  if (event?.type !== 'call' && event?.type !== 'erased') return undefined
  const plans = new Map<string, ErasurePlan | undefined>([[event.scope, undefined]])
  if (event.type === 'call') {
    const planner = new ErasurePlanner(callTarget(event))
    await scan(context, event.scope, (data, each) => planner.read(data, each))
    plans.set(event.scope, planner.plan)
    await recordErasure(context, new Set([requestHash(event.scope, event.source, event.call)]))
  }
  const { ids, events } = await applyPlans(context, plans)
  return { ids: [id, ...ids], events }
}

export async function forgetSession(
  context: MemoryContext,
  name: string,
  options?: { source?: string },
): Promise<Forgotten> {
  requireRole(context, 'owner', 'forget')
  const session = acceptName(name, 'session')
  const target = sessionTarget(session, optionalName(options?.source, 'source'))
  const plans = new Map<string, ErasurePlan | undefined>()
  for (const scope of await context.store.read((tx) => searchableScopes(context, tx))) {
    const planner = new ErasurePlanner(target)
    const request = digest('forget session', scope, session)
    const hashes = new Set([request])
    await scan(context, scope, (data, event) => {
      if (belongsTo(target, event)) addHashes(hashes, event)
      return planner.read(data, event)
    })
    const { plan } = planner
    if (plan) await recordErasure(context, hashes)
    if (plan || (await wasRequested(context, request))) plans.set(scope, plan)
  }
  if (plans.size === 0) throw new NotFoundError(`There is no session ${session}.`)
  await dropSessionFromCursors(context, session)
  return applyPlans(context, plans, async ({ documents }) => {
    for (const id of (await documents.all(SESSION_ENDS)).keys()) {
      const [source, each] = JSON.parse(id)
      if (each === session && source === (target.source ?? source)) delete (await documents.edit(SESSION_ENDS, id)).end
    }
  })
}

export async function forgetScope(context: MemoryContext, name: string): Promise<Forgotten> {
  requireRole(context, 'owner', 'forget')
  const scope = acceptName(name, 'scope')
  requireScope(context, scope)
  const merges = await context.store.read((tx) => tx.merges())
  const [merged = scope, ...formerNames] = scopeNames(merges, scope)
  if (merged !== scope)
    throw new InputError(`The scope ${scope} has been merged into ${merged}, which can be erased only whole.`)
  const request = digest('forget scope', scope)
  const hashes = new Set([request])
  let events = 0
  await scan(context, scope, async (_data, event) => {
    for (const each of [scope, ...formerNames]) addHashes(hashes, { ...event, scope: each })
    events++
  })
  const exists = (await context.store.read((tx) => tx.scopes())).includes(scope)
  if (exists) await recordErasure(context, hashes)
  else if (!(await wasRequested(context, request))) throw new NotFoundError(`There is no scope ${scope}.`)
  await dropScopeFromCursors(context, scope)
  await context.store.pinned([scope]).write(async (tx) => {
    if (formerNames.length > 0) await eraseMerges(context, await tx.scope(CONTROL_SCOPE), formerNames)
    await requestDeletion(await tx.scope(scope))
  })
  await finishRebuilds(context, [scope])
  return { ids: [], events }
}

/** The names go with their scope, and are free again. */
async function eraseMerges({ ledger }: MemoryContext, control: ScopeStore, names: string[]): Promise<void> {
  for await (const page of control.events.pages()) {
    for (const event of page)
      if (event.type === 'merge' && names.includes(event.from))
        await control.events.rewrite(event.seq, { type: 'erased' })
  }
  await ledger.rebuildInPlace(control)
}

/** A scope without a plan has been erased from already, perhaps by a process that did not finish. */
async function applyPlans(
  context: MemoryContext,
  plans: Map<string, ErasurePlan | undefined>,
  begin?: (data: ScopeStore) => Promise<void>,
): Promise<Forgotten> {
  const { events } = await erase(context, [...plans.keys()], async (data) => {
    await begin?.(data)
    const target = plans.get(data.scope)
    if (target) await hideAtOnce(data, target)
    return target && { eraser: SESSION_ERASER, target }
  })
  return { ids: [...new Set([...plans.values()].flatMap((plan) => plan?.items ?? []))], events }
}

function addHashes(hashes: Set<string>, event: LedgerEvent): void {
  const { scope, source } = event
  if (event.type === 'call' || event.type === 'hold') hashes.add(sessionHash(scope, source, event.call.session))
  else if (event.type === 'turn') hashes.add(sessionHash(scope, source, event.session)).add(turnHash(scope, event))
}

/** Stores the hashes of what is about to be erased, so that no log or spool can bring it back. */
function recordErasure({ store, ledger, source }: MemoryContext, hashes: Set<string>): Promise<void> {
  const left = [...hashes]
  return repeatUntilDone(async () => {
    const event = { type: 'erasure', source, hashes: left.splice(0, HASHES_AT_ONCE) } as const
    await store.writeScope(CONTROL_SCOPE, (data) => ledger.appendNow(data, event))
    return left.length > 0
  })
}

function wasRequested({ store }: MemoryContext, request: string): Promise<boolean> {
  return store.read((tx) => wasErased(tx.control, request))
}

// A log's cursor stays, so that the log is not read again. Its mark goes, since that names the session, the folder and
// the repository; without a mark, the reader finds its place from the top.

function dropSessionFromCursors(context: MemoryContext, session: string): Promise<void> {
  return changeCursors(context, JSON.stringify(session), (progress) => progress)
}

function dropScopeFromCursors(context: MemoryContext, scope: string): Promise<void> {
  return changeCursors(context, JSON.stringify(scope), ({ cursor, calls, scopes }) => {
    const others = scopes.filter((each) => each !== scope)
    return { cursor, calls: others.length > 0 ? calls : [], scopes: others }
  })
}

/** Changes the stored progress of every log whose progress mentions a name. */
async function changeCursors(
  { store }: MemoryContext,
  name: string,
  changed: (progress: LogProgress) => LogProgress,
): Promise<void> {
  const logs = new Set<string>()
  for await (const { log, body } of readCursorRows(store)) if (body.includes(name)) logs.add(log)
  for (const log of logs) {
    await store.write((tx) =>
      tx.logCursors.change<LogProgress>(log, (progress) =>
        changed({ ...progress, cursor: { ...progress.cursor, mark: undefined } }),
      ),
    )
  }
}
