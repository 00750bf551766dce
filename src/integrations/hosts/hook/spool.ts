import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { acceptCall, fillInBranch } from '../../../calls/accept.js'
import { InputError, orUndefined } from '../../../events/errors.js'
import { LOCAL_SOURCE } from '../../../events/events.js'
import { thisMachine } from '../../../events/machine.js'
import { acceptViewpoint, createLocator, type Viewpoint, withViewpointDefaults } from '../../../events/scope.js'
import { acceptOutcome } from '../../../learners/failures/classify/kept-output.js'
import { spool, storeSpools } from '../../../ledger/backlog.js'
import { withSavedSecret } from '../../../memory/remote/credentials.js'
import { parseAddress } from '../../../store/postgres/address.js'
import type { FinishedCall } from '../host.js'

/** Spools calls for a database that could not be opened: it is locked, full or away, or SQLite does not load. */
export function spoolUnopened(options: Viewpoint & { store: string }, calls: FinishedCall[], error: unknown): void {
  const location = findStoreLocation(options.store)
  // A file that is not a Hardwon store will never take them.
  if (location === undefined || error instanceof InputError) return
  const [viewpoint, locate] = [acceptViewpoint(options), createLocator(true)]
  for (const { call, result } of calls) {
    const here = { ...call, machine: thisMachine() }
    const accepted = acceptCall(here, ({ cwd }) => locate(withViewpointDefaults(viewpoint, { cwd })), LOCAL_SOURCE)
    fillInBranch(accepted.call)
    spool(storeSpools(location), { type: 'call', ...accepted, result: acceptOutcome(call, accepted.call, result) })
  }
}

/** A database's location as an open store gives it. Undefined if `store` cannot be a database. */
export function findStoreLocation(store: string): string | undefined {
  if (/^postgres(?:ql)?:\/\//i.test(store)) return orUndefined(() => parseAddress(withSavedSecret(store)).location)
  return orUndefined(() => statSync(store).isFile()) ? resolve(store) : undefined
}
