import { CONTROL_SCOPE } from '../../events/control-events.js'
import { InputError } from '../../events/errors.js'
import { writeAs } from '../../ledger/authority.js'
import type { MemoryContext } from '../../ledger/context.js'
import type { Collection } from '../../store/tables/documents.js'
import type { Retention } from './types.js'

/** As long as a rule stays in force without being confirmed. */
export const DEFAULT_DAYS = 30
const MAX_DAYS = 36_500

/** In the control scope. */
export const RETENTION: Collection<Retention> = { name: 'retention', empty: () => ({ days: DEFAULT_DAYS }) }

export function acceptDays(days: unknown, least: number): number {
  if (Number.isInteger(days) && Number(days) >= least && Number(days) <= MAX_DAYS) return Number(days)
  throw new InputError(`The days must be a whole number from ${least} to ${MAX_DAYS}.`)
}

export async function retention(context: MemoryContext, change?: Retention): Promise<Retention> {
  if (change === undefined) return context.store.read((tx) => tx.control.get(RETENTION))
  return writeAs(context, 'administrator', 'change the retention', async (tx) => {
    const days = change?.days === null ? null : acceptDays(change?.days, 1)
    const control = await tx.scope(CONTROL_SCOPE)
    if (days !== (await control.documents.get(RETENTION)).days)
      await context.ledger.appendNow(control, { type: 'retention', source: context.source, days })
    return { days }
  })
}
