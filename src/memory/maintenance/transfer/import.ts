import { CONTROL_SCOPE, type MaskEvent } from '../../../events/control-events.js'
import { AccessError, InputError } from '../../../events/errors.js'
import type { LedgerEvent } from '../../../events/events.js'
import { LOCAL_SOURCE } from '../../../events/events.js'
import { acceptName, latestPlausibleTime } from '../../../events/intake.js'
import { isUserScope, userScope } from '../../../events/scope.js'
import { mayUseScope } from '../../../events/scope-access.js'
import { requireRole, requireScope } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { createMask } from '../../../ledger/rebuild/mask.js'
import { inOneTransaction, inSteps } from '../../../ledger/steps.js'
import { isTrusted, SETTINGS } from '../../../ledger/trust/gate.js'
import { isPinned } from '../../../ledger/trust/vector.js'
import type { Transaction } from '../../../store/transaction.js'
import { checkEvent } from '../event-schema.js'
import type { Imported, ImportOptions } from '../types.js'
import { ClaimImporter, type ClaimOutcome } from './claims.js'
import { type Lines, type Staged, withStaged } from './staging.js'

export async function importLines(context: MemoryContext, lines: Lines, { source }: ImportOptions): Promise<Imported> {
  if (typeof lines !== 'object' || lines === null || !(Symbol.asyncIterator in lines || Symbol.iterator in lines))
    throw new InputError('An export is imported as its lines: an array or another iterable of strings.')
  if (source === undefined) {
    requireRole(context, 'administrator', 'import without naming a source')
    return withStaged(lines, (staged) => restore(context, staged))
  }
  const foreign = await acceptForeignSource(context, source)
  return withStaged(lines, (staged) => importClaims(context, staged, foreign))
}

const ALREADY_SET_UP =
  'This store has tokens, trust or settings of its own, so nothing was imported. Restore into a new file, database or ?schema= first, and issue tokens afterwards. A server of a new store can take the export with the token that it prints.'

/**
 * Takes an export as the store's own history, with its trust, tokens and reviews. Only an empty store can take one,
 * so that nobody's file can slip those into a store in use. It is one transaction.
 */
async function restore(context: MemoryContext, staged: Staged): Promise<Imported> {
  const scopes = [...staged.scopes.keys()].filter((scope) => scope !== CONTROL_SCOPE)
  const other = scopes.find((scope) => scope !== (context.namedScope ?? scope))
  if (other !== undefined)
    throw new InputError(`An export is restored whole, and this one holds the scope ${other}. Name no scope.`)
  const outcome = { scopes, events: 0, known: 0, skipped: 0 }
  const used = await context.store.read(loadUsedScopes)
  if (used.length > 0) return { ...outcome, known: await requireKnown(context, staged, used) }

  return context.store.write(async (tx) => {
    await tx.scope(CONTROL_SCOPE)
    for (const scope of scopes) await tx.scope(scope)
    if ((await loadUsedScopes(tx)).length > 0) throw refusal('This store has just come into use')
    let events = 0
    for await (const { scope, records } of staged.pages()) {
      const rows = records.map((record) => ({ ...record, body: JSON.stringify(record.body) }))
      await (await tx.scope(scope)).rows.load(rows)
      events += rows.length
    }
    for await (const { log, batch, body } of staged.cursors())
      await tx.logCursors.load({ log, batch, body: JSON.stringify(body) })
    for (const scope of [CONTROL_SCOPE, ...scopes]) await context.ledger.rebuildInPlace(await tx.scope(scope))
    return { ...outcome, events }
  })
}

async function loadUsedScopes(tx: Transaction): Promise<string[]> {
  return [...(await (await tx.scope(CONTROL_SCOPE)).rows.extents()).keys()]
}

/** Counts the export's events, all of which the store must have. What they say may since have been pruned or erased. */
async function requireKnown({ store }: MemoryContext, staged: Staged, used: string[]): Promise<number> {
  let known = 0
  for await (const { scope, records } of staged.pages()) {
    const after = (records[0]?.seq ?? 1) - 1
    const ours = await store.readScope(scope, (data) => data.rows.page(after))
    const unknown = records.find(({ at, source, type }, index) => {
      const row = ours[index]
      // An event that was dated in the future has been redated here.
      const isSameTime = row?.at === at || at > latestPlausibleTime()
      return !row || !isSameTime || row.source !== source || (row.type !== type && ![row.type, type].includes('erased'))
    })
    if (unknown && used.every((each) => each === CONTROL_SCOPE)) throw new InputError(ALREADY_SET_UP)
    if (unknown) {
      const differs = scope !== CONTROL_SCOPE && unknown.seq <= after + ours.length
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

/** The source under which someone else's export may come in. */
async function acceptForeignSource(context: MemoryContext, given: string): Promise<string> {
  const source = acceptName(given, 'source')
  if (isPinned(source))
    throw new InputError(`The source ${source} is always trusted. Give the export's owner a name of their own.`)
  if (
    context.allowedScopes &&
    source !== context.source &&
    (await context.store.read((tx) => isTrusted(tx.control, source)))
  )
    throw new AccessError(`Only an owner of every scope can import as the trusted source ${source}.`)
  return source
}

/** Takes in the claims of someone else's export, in short transactions. Each has a key, so a second run resumes. */
async function importClaims(context: MemoryContext, staged: Staged, source: string): Promise<Imported> {
  const targets = mapScopes(context, staged, source)
  const imported = { source, scopes: [...new Set(targets.values())], events: 0, known: 0, skipped: 0 }
  const filters = new Map([...staged.scopes].map(([scope, decisions]) => [scope, stillCounts(decisions)]))
  const importer = new ClaimImporter(context, source)

  for await (const { scope, records } of staged.pages()) {
    const [target, counts] = [targets.get(scope), filters.get(scope)]
    if (target === undefined || !counts) {
      imported.skipped += records.length
      continue
    }
    const checks = records.map(checkEvent)
    const outcomes = await (context.isShared ? inSteps : inOneTransaction)(context.store, (batch) =>
      batch.write(checks, async (tx, checked): Promise<ClaimOutcome> => {
        const data = await tx.scope(target)
        if ((await tx.control.get(SETTINGS)).frozen)
          throw new InputError('The memory is frozen, so nothing new can be kept. Run `hardwon resume` first.')
        return 'event' in checked && counts(checked.event) ? importer.take(data, checked.event) : 'skipped'
      }),
    )
    for (const outcome of outcomes) imported[outcome]++
  }
  return { ...imported, trusted: await context.store.read((tx) => isTrusted(tx.control, source)) }
}

/** Our scope for each of theirs. A named scope takes its namesake, or the export's only scope that is not a user's. */
function mapScopes(context: MemoryContext, staged: Staged, source: string): Map<string, string> {
  const all = [...staged.scopes.keys()].filter((scope) => scope !== CONTROL_SCOPE)
  const { namedScope } = context
  if (namedScope === undefined) {
    // What their owner wants everywhere is not what ours does.
    const ours = (scope: string): string => (scope === userScope(LOCAL_SOURCE) ? userScope(source) : scope)
    const targets = new Map(all.map((scope) => [scope, acceptName(ours(scope), 'scope')]))
    for (const [scope, target] of targets)
      if (isUserScope(scope) && !mayUseScope(context, target)) targets.delete(scope)
    for (const scope of targets.values()) requireScope(context, scope)
    return targets
  }
  const theirs = all.filter((scope) => isUserScope(scope) === isUserScope(namedScope))
  const chosen = theirs.length === 1 ? theirs : theirs.filter((scope) => scope === namedScope)
  if (theirs.length > 0 && chosen.length === 0)
    throw new InputError(`The export has ${theirs.length} scopes, and ${namedScope} is not one of them.`)
  return new Map(chosen.map((scope) => [scope, namedScope]))
}

/** Whether an event still counted in its own store: it was not rolled back, barred, or rejected in review. */
function stillCounts(decisions: LedgerEvent[]): (event: LedgerEvent) => boolean {
  const mask = createMask(decisions.filter(({ type }) => type !== 'review') as LedgerEvent<MaskEvent>[])
  const reviews = decisions.flatMap((event) => (event.type === 'review' && mask(event) ? [event] : []))
  const undone = new Set(reviews.map(({ undoes }) => undoes))
  const dismissed = new Set<string>()
  for (const { seq, id, action, lessons = [], supersedes = [] } of reviews) {
    if (undone.has(seq)) continue
    if (action === 'promote') for (const each of [id, ...lessons]) dismissed.delete(each)
    for (const each of action === 'reject' ? [id, ...lessons] : supersedes) dismissed.add(each)
  }
  return (event) => {
    const seen = mask(event)
    return seen !== undefined && !seen.barred && !(event.type === 'candidate' && dismissed.has(event.item.id))
  }
}
