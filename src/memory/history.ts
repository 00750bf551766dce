// What a scope's agents did and where, read back from its ledger. Only a process that has the store itself offers this.

import { existsSync } from 'node:fs'
import { digest } from '../events/digest.js'
import type { CallEvent, LedgerEvent } from '../events/events.js'
import type { TurnEvent } from '../events/knowledge-events.js'
import { findRepository } from '../events/repository.js'
import { isProxyScope, splitProxyScope } from '../events/scope.js'
import { requireRole, requireScope } from '../ledger/authority.js'
import { CHECKOUTS, loadCheckoutsHere } from '../ledger/checkouts.js'
import type { MemoryContext } from '../ledger/context.js'
import { scopesLearnedFrom } from '../ledger/logs.js'
import { scopesBelow } from '../ledger/nested-scopes.js'
import { loadMask } from '../ledger/rebuild/mask.js'
import { ERASURE_COUNT } from '../store/kept-collections.js'
import type { ScopeStore } from '../store/transaction.js'

export type HistoryEvent = LedgerEvent<CallEvent | TurnEvent>

/** How far one scope's ledger goes. */
export interface LedgerExtent {
  scope: string
  lastSeq: number
  /** It changes whenever an event that was read before may have been erased, masked or replaced. */
  version: string
}

export interface History {
  /** Of the memory's scope, and then of those in which its rules hold too, the latest in use first. */
  extents(): Promise<LedgerExtent[]>
  /** The calls and turns among the next events, less those that are rolled back or untrusted. Nothing at the end. */
  read(scope: string, after: number): Promise<{ events: HistoryEvent[]; lastSeq: number } | undefined>
  /** The top folder of the scope's newest checkout, on any machine. An agent is not told where others work. */
  lastCheckout(): Promise<string | undefined>
  /** The scopes that a log has been learned into, whether or not a scope was named then. */
  scopesOfLog(log: string): Promise<string[]>
}

export function historyMethods(context: MemoryContext): History {
  const { store } = context
  return {
    extents: () =>
      store.read(async (tx) => {
        const own = await tx.resolve(context.locate().scope)
        const found: (LedgerExtent & { lastAt: string })[] = []
        for (const data of await tx.existing([own, ...(await scopesBelow(context, tx, [own]))]))
          found.push({ ...(await loadExtent(data)), lastAt: (await data.rows.latestTime()) ?? '' })
        return found.sort(
          (a, b) => Number(b.scope === own) - Number(a.scope === own) || b.lastAt.localeCompare(a.lastAt),
        )
      }),
    read(scope, after) {
      requireRole(context, 'reviewer', "read others' calls")
      requireScope(context, scope)
      return store.readScope(scope, async (data) => {
        const mask = await loadMask(data)
        for await (const page of data.events.pages(after))
          return {
            events: page.flatMap((event) => mask(event) ?? []).filter(isCounted),
            lastSeq: page.at(-1)?.seq ?? after,
          }
        return undefined
      })
    },
    scopesOfLog: (log) => scopesLearnedFrom(context, log),
    lastCheckout: () =>
      store.readScope(context.locate().scope, async ({ documents }) => {
        if (context.role === 'agent') return undefined
        const { seen, tops } = await documents.get(CHECKOUTS)
        return seen?.at(-1)?.top ?? tops.at(-1)
      }),
  }
}

/**
 * The folder of this machine in which the memory's scope is worked on: the process's, or else the newest that is left.
 * A scope with neither gets the process's folder only if it is `startScope`, the one named when the process started.
 */
export function findCheckoutHere(context: MemoryContext, startScope?: string): Promise<string | undefined> {
  const { scope } = context.locate()
  return context.store.readScope(isProxyScope(scope) ? splitProxyScope(scope)[0] : scope, async (data) => {
    const here = process.cwd()
    if ((await data.tx.resolve(findRepository(here)?.scope ?? here)) === data.scope) return here
    const seen = (await loadCheckoutsHere(data, context.store.home)).findLast(existsSync)
    return seen ?? (scope === startScope ? here : undefined)
  })
}

async function loadExtent(data: ScopeStore): Promise<LedgerExtent> {
  const { scope, generation, events, documents } = data
  // A scope that was deleted and then used again differs only in its first event.
  const version = digest(generation, (await documents.get(ERASURE_COUNT)).count, (await events.get(1))?.at)
  return { scope, lastSeq: await events.lastSeq(), version }
}

/** What arrived during a freeze teaches nothing, but it did happen. */
function isCounted(event: LedgerEvent): event is HistoryEvent {
  return (event.type === 'call' || event.type === 'turn') && event.barred !== 'untrusted'
}
