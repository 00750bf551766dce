import { CONTROL_SCOPE } from '../../../events/control-events.js'
import { digest } from '../../../events/digest.js'
import { NotFoundError } from '../../../events/errors.js'
import { seqOf } from '../../../events/event-id.js'
import type { LedgerEvent } from '../../../events/events.js'
import { acceptName, acceptTime, optionalName } from '../../../events/intake.js'
import type { Forgotten } from '../../../learners/knowledge/forget/forget.js'
import { requireRank, requireReach } from '../../../ledger/authority.js'
import { type Core, scopesInReach } from '../../../ledger/context.js'
import { requestHash, sessionHash, turnHash, wasErased } from '../../../ledger/erasures.js'
import { erase, finishWork, repeatUntilDone } from '../../../ledger/pending-work.js'
import { requestDeletion } from '../../../ledger/rebuild.js'
import { scan } from '../../../ledger/scan.js'
import type { ScopeData } from '../../../store/scope-store.js'
import { SESSION_ENDS } from '../../../store/upkeep-shelves.js'
import { hide, SESSION_ERASER } from './eraser.js'
import { belongsTo, callTarget, type Plan, Planner, sessionTarget } from './plan.js'
import { dropScopeFromReadings, dropSessionFromReadings } from './readings.js'

const HASHES_AT_ONCE = 200

/** Returns nothing if the id is no call's. Forgetting a call twice only finishes what was left undone. */
export async function forgetCall(core: Core, id: string): Promise<Forgotten | undefined> {
  requireRank(core, 'owner', 'forget')
  const event = await core.store.read(async (access) => {
    for (const scope of await scopesInReach(core, access)) {
      const seq = seqOf(id, scope)
      const found = seq && (await (await access.scope(scope)).events.get(seq))
      if (found) return found
    }
    return undefined
  })
  if (event?.type !== 'call' && event?.type !== 'erased') return undefined
  const plans = new Map<string, Plan | undefined>([[event.scope, undefined]])
  if (event.type === 'call') {
    const planner = new Planner(callTarget(event))
    await scan(core, event.scope, (data, each) => planner.read(data, each))
    plans.set(event.scope, planner.plan)
    await keepOut(core, new Set([requestHash(event.scope, event.source, event.call)]))
  }
  const { ids, events } = await carryOut(core, plans)
  return { ids: [id, ...ids], events }
}

export async function forgetSession(core: Core, name: string, options?: { source?: string }): Promise<Forgotten> {
  requireRank(core, 'owner', 'forget')
  const session = acceptName(name, 'session')
  const target = sessionTarget(session, optionalName(options?.source, 'source'))
  const plans = new Map<string, Plan | undefined>()
  for (const scope of await core.store.read((access) => scopesInReach(core, access))) {
    const planner = new Planner(target)
    const request = digest('forget session', scope, session)
    const hashes = new Set([request])
    await scan(core, scope, (data, event) => {
      if (belongsTo(target, event)) addHashes(hashes, event)
      return planner.read(data, event)
    })
    const { plan } = planner
    if (plan) await keepOut(core, hashes)
    if (plan || (await wasRequested(core, request))) plans.set(scope, plan)
  }
  if (plans.size === 0) throw new NotFoundError(`There is no session ${session}.`)
  await dropSessionFromReadings(core, session)
  return carryOut(core, plans, async ({ documents }) => {
    for (const id of (await documents.all(SESSION_ENDS)).keys()) {
      const [source, each] = JSON.parse(id)
      if (each === session && source === (target.source ?? source)) delete (await documents.get(SESSION_ENDS, id)).end
    }
  })
}

export async function forgetScope(core: Core, name: string): Promise<Forgotten> {
  requireRank(core, 'owner', 'forget')
  const scope = acceptName(name, 'scope')
  requireReach(core, scope)
  const request = digest('forget scope', scope)
  const hashes = new Set([request])
  let events = 0
  await scan(core, scope, async (_data, event) => {
    addHashes(hashes, event)
    events++
  })
  const exists = (await core.store.read((access) => access.scopes())).includes(scope)
  if (exists) await keepOut(core, hashes)
  else if (!(await wasRequested(core, request))) throw new NotFoundError(`There is no scope ${scope}.`)
  await dropScopeFromReadings(core, scope)
  await core.store.write(async (access) => requestDeletion(await access.scope(scope)))
  await finishWork(core, [scope])
  return { ids: [], events }
}

/** A scope without a plan has been erased from already, perhaps by a process that did not finish. */
async function carryOut(
  core: Core,
  plans: Map<string, Plan | undefined>,
  begin?: (data: ScopeData) => Promise<void>,
): Promise<Forgotten> {
  const { events } = await erase(core, [...plans.keys()], async (data) => {
    await begin?.(data)
    const target = plans.get(data.scope)
    if (target) await hide(data, target)
    return target && { eraser: SESSION_ERASER, target }
  })
  return { ids: [...new Set([...plans.values()].flatMap((plan) => plan?.items ?? []))], events }
}

function addHashes(hashes: Set<string>, event: LedgerEvent): void {
  const { scope, source } = event
  if (event.type === 'call' || event.type === 'hold') hashes.add(sessionHash(scope, source, event.call.session))
  else if (event.type === 'turn') hashes.add(sessionHash(scope, source, event.session)).add(turnHash(scope, event))
}

/** Comes before the erasure, so that no log brings back what has just gone. */
function keepOut({ store, journal, source }: Core, hashes: Set<string>): Promise<void> {
  const left = [...hashes]
  return repeatUntilDone(async () => {
    const event = {
      type: 'erasure',
      at: acceptTime(undefined),
      source,
      hashes: left.splice(0, HASHES_AT_ONCE),
    } as const
    await store.write(async (access) => journal.append(await access.scope(CONTROL_SCOPE), event))
    return left.length > 0
  })
}

function wasRequested({ store }: Core, request: string): Promise<boolean> {
  return store.read((access) => wasErased(access.control, request))
}
