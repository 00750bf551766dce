import { CONTROL_SCOPE } from '../../../events/control-events.js'
import { InputError } from '../../../events/errors.js'
import { latestPlausibleTime } from '../../../events/intake.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { Transaction } from '../../../store/transaction.js'
import type { Imported } from '../types.js'
import type { Staged } from './staging.js'

const ALREADY_SET_UP =
  'This store has tokens, trust or settings of its own, so nothing was imported. Restore into a new file, database or ?schema= first, and issue tokens afterwards. A server of a new store can take the export with the token that it prints.'

/**
 * Takes an export as the store's own history, with its trust, tokens and reviews. Only an empty store can take one,
 * so that nobody's file can slip those into a store in use. It is one transaction.
 */
export async function restore(context: MemoryContext, staged: Staged): Promise<Imported> {
  const scopes = [...staged.scopes.keys()].filter((scope) => scope !== CONTROL_SCOPE)
  const other = scopes.find((scope) => scope !== (context.namedScope ?? scope))
  if (other !== undefined)
    throw new InputError(`An export is restored whole, and this one holds the scope ${other}. Name no scope.`)
  const outcome = { scopes, events: 0, known: 0, skipped: 0 }
  const used = await context.store.read(usedScopes)
  if (used.length > 0) return { ...outcome, known: await requireKnown(context, staged, used) }

  return context.store.write(async (tx) => {
    await tx.scope(CONTROL_SCOPE)
    for (const scope of scopes) await tx.scope(scope)
    if ((await usedScopes(tx)).length > 0) throw refusal('This store has just come into use')
    let events = 0
    for await (const { scope, records } of staged.pages()) {
      const rows = records.map(({ seq, at, source, type, key, body }) => {
        return { scope, seq, at, source, type, key, body: JSON.stringify(body) }
      })
      await (await tx.scope(scope)).rows.load(rows)
      events += rows.length
    }
    for await (const { log, batch, body } of staged.readings())
      await tx.logCursors.load({ log, batch, body: JSON.stringify(body) })
    for (const scope of [CONTROL_SCOPE, ...scopes]) await context.ledger.rebuildInPlace(await tx.scope(scope))
    return { ...outcome, events }
  })
}

async function usedScopes(tx: Transaction): Promise<string[]> {
  return [...(await (await tx.scope(CONTROL_SCOPE)).rows.extents()).keys()]
}

/** Counts the export's events, all of which the store must have. What they say may since have been pruned or erased. */
async function requireKnown({ store }: MemoryContext, staged: Staged, used: string[]): Promise<number> {
  let known = 0
  for await (const { scope, records } of staged.pages()) {
    const after = (records[0]?.seq ?? 1) - 1
    const ours = await store.read(async (tx) => (await tx.scope(scope)).rows.page(after))
    const stranger = records.find(({ at, source, type }, index) => {
      const row = ours[index]
      // An event that was dated in the future has been redated here.
      const isSameTime = row?.at === at || at > latestPlausibleTime()
      return !row || !isSameTime || row.source !== source || (row.type !== type && ![row.type, type].includes('erased'))
    })
    if (stranger && used.every((each) => each === CONTROL_SCOPE)) throw new InputError(ALREADY_SET_UP)
    if (stranger) {
      const differs = scope !== CONTROL_SCOPE && stranger.seq <= after + ours.length
      throw refusal(differs ? `The scope ${scope} has a different history in this store` : 'This store is in use')
    }
    known += records.length
  }
  return known
}

function refusal(cause: string): InputError {
  return new InputError(
    `${cause}, so nothing was imported. Name a source (--source NAME) to take in the export's claims behind the trust gate, or restore it whole into a new store (--store PATH).`,
  )
}
