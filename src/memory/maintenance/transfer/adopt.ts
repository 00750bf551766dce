import { CONTROL_SCOPE, type MaskEvent } from '../../../events/control-events.js'
import { AccessError, InputError } from '../../../events/errors.js'
import type { LedgerEvent } from '../../../events/events.js'
import { acceptName } from '../../../events/intake.js'
import { requireScope } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { createMask } from '../../../ledger/rebuild/mask.js'
import { inOneTransaction, inSteps } from '../../../ledger/steps.js'
import { isTrusted, SETTINGS } from '../../../ledger/trust/gate.js'
import { isPinned } from '../../../ledger/trust/vector.js'
import { checkEvent } from '../event-schema.js'
import type { Imported } from '../types.js'
import { Claims, type Outcome } from './claims.js'
import type { Staged } from './staging.js'

/** The source under which someone else's export may come in. */
export async function acceptStranger(context: MemoryContext, given: string): Promise<string> {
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
export async function adopt(context: MemoryContext, staged: Staged, source: string): Promise<Imported> {
  const targets = targetsOf(context, staged)
  const imported = { source, scopes: [...new Set(targets.values())], events: 0, known: 0, skipped: 0 }
  const standings = new Map([...staged.scopes].map(([scope, rulings]) => [scope, standingOf(rulings)]))
  const claims = new Claims(context, source)

  for await (const { scope, records } of staged.pages()) {
    const [target, stands] = [targets.get(scope), standings.get(scope)]
    if (target === undefined || !stands) {
      imported.skipped += records.length
      continue
    }
    const checks = records.map(checkEvent)
    const outcomes = await (context.isShared ? inSteps : inOneTransaction)(context.store, (batch) =>
      batch.write(checks, async (tx, checked): Promise<Outcome> => {
        const data = await tx.scope(target)
        if ((await tx.control.get(SETTINGS)).frozen)
          throw new InputError('The memory is frozen, so nothing new can be kept. Run `hardwon resume` first.')
        return 'event' in checked && stands(checked.event) ? claims.take(data, checked.event) : 'skipped'
      }),
    )
    for (const outcome of outcomes) imported[outcome]++
  }
  return { ...imported, trusted: await context.store.read((tx) => isTrusted(tx.control, source)) }
}

/** Our scope for each of theirs. A named scope takes its namesake, or the export's only scope. */
function targetsOf(context: MemoryContext, staged: Staged): Map<string, string> {
  const theirs = [...staged.scopes.keys()].filter((scope) => scope !== CONTROL_SCOPE)
  const { namedScope } = context
  if (namedScope === undefined) {
    const targets = new Map(theirs.map((scope) => [scope, acceptName(scope, 'scope')]))
    for (const scope of targets.values()) requireScope(context, scope)
    return targets
  }
  const chosen = theirs.length === 1 ? theirs : theirs.filter((scope) => scope === namedScope)
  if (theirs.length > 0 && chosen.length === 0)
    throw new InputError(`The export has ${theirs.length} scopes, and ${namedScope} is not one of them.`)
  return new Map(chosen.map((scope) => [scope, namedScope]))
}

/** Whether an event still counted in its own store: it was not rolled back, barred, or rejected in review. */
function standingOf(rulings: LedgerEvent[]): (event: LedgerEvent) => boolean {
  const mask = createMask(rulings.filter(({ type }) => type !== 'review') as LedgerEvent<MaskEvent>[])
  const reviews = rulings.flatMap((event) => (event.type === 'review' && mask(event) ? [event] : []))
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
