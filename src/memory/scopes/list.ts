import { mayUseScope } from '../../events/scope-access.js'
import { CHECKOUTS } from '../../ledger/checkouts.js'
import { type MemoryContext, searchableScopes } from '../../ledger/context.js'
import { scopeNames } from '../../store/merges.js'

export interface ScopeView {
  name: string
  events: number
  /** When its latest event happened. */
  lastAt: string
  /** The top folders of the latest checkouts in which its calls ran on the store's own machine. */
  checkouts: string[]
  /** The scopes that were merged into it. */
  formerNames: string[]
}

export function listScopes(context: MemoryContext): Promise<ScopeView[]> {
  return context.store.read(async (tx) => {
    const merges = await tx.merges()
    const views: ScopeView[] = []
    for (const { scope: name, events, rows, documents } of await tx.existing(await searchableScopes(context, tx))) {
      const { seen = [] } = await documents.get(CHECKOUTS)
      views.push({
        name,
        events: await events.lastSeq(),
        lastAt: (await rows.latestTime()) ?? '',
        checkouts: seen.filter(({ machine }) => machine === undefined).map(({ top }) => top),
        formerNames: scopeNames(merges, name).filter((each) => each !== name && mayUseScope(context, each)),
      })
    }
    return views.sort((a, b) => b.lastAt.localeCompare(a.lastAt))
  })
}
