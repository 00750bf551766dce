import { existsSync } from 'node:fs'
import { storeSpools } from '../../../ledger/backlog.js'
import { defaultStore } from '../../../store/default-location.js'
import type { Spool } from '../../../store/spool.js'
import { IN_MEMORY } from '../../../store/sqlite/backend.js'
import { findStoreLocation } from '../hook/spool.js'
import { requireWritable } from '../setup/files.js'
import { type Check, errorCheck, okCheck, problemCheck, warningCheck } from './check.js'

/** Longer than any write of Hardwon's own takes. */
const LOCK_WAIT_MS = 3000
const RECOVER =
  'Run `hardwon recover`, which saves what is readable and keeps the damaged file. Move the file away if it was never a store.'

/** Whether the store is whole, and can be read and written. One that does not exist is not created. */
export async function checkStore(store = defaultStore()): Promise<Check> {
  const subject = 'store'
  try {
    if (!store.includes('://') && !existsSync(store)) {
      requireWritable(store)
      return okCheck(subject, `${store} will be created by the first hook.`)
    }
    const damage = (await import('../../../store/sqlite/damage.js')).findDamage(store)
    if (damage) return problemCheck(subject, `The store ${store} is damaged (${damage}).`, RECOVER)
    const { open } = await import('../../../memory/open.js')
    const memory = await open({ store, lockTimeoutMs: LOCK_WAIT_MS, autoTidy: false })
    try {
      // An empty batch takes the write lock and changes nothing.
      await memory.logs.add('doctor', { entries: [] })
      const { store: found, calls, state } = await memory.status()
      const detail = `${found.location} has ${calls.toLocaleString('en')} ${calls === 1 ? 'call' : 'calls'}.`
      if (state === 'running') return okCheck(subject, detail)
      return warningCheck(subject, `${detail} It is frozen.`, 'Run `hardwon resume` to learn again.')
    } finally {
      await memory.close()
    }
  } catch (error) {
    return errorCheck(subject, error)
  }
}

/** Reports what waits in a local store's spools, and what was dropped from them, if anything. */
export function checkSpools(store: string, clear = false): Check[] {
  const spools = storeSpools(findStoreLocation(store) ?? IN_MEMORY)
  const count = spools.reduce((sum, spool) => sum + spool.list().length, 0)
  const drops = spools.flatMap(checkDrops)
  if (clear) for (const spool of spools) spool.forgetDrops()
  const remedy = 'They arrive once the store can be written.'
  const waiting = warningCheck('spool', `Holds and outcomes waiting: ${count}.`, remedy)
  return count > 0 ? [waiting, ...drops] : drops
}

export function checkDrops(spool: Spool): Check[] {
  const { full, old, refused } = spool.dropped()
  const detail = `Outcomes dropped: ${full} for lack of room, ${old} for their age, ${refused} refused or damaged.`
  const remedy =
    "`hardwon learn` recovers those that are in your agents' logs. `hardwon doctor --clear` forgets the count."
  return full + old + refused > 0 ? [warningCheck('spool', detail, remedy)] : []
}
