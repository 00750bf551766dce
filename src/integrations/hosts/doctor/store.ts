import { existsSync } from 'node:fs'
import { messageOf } from '../../../events/errors.js'
import { storeSpools } from '../../../ledger/backlog.js'
import { defaultStore } from '../../../store/default-location.js'
import type { Spool } from '../../../store/spool.js'
import { IN_MEMORY } from '../../../store/sqlite/backend.js'
import { cureFor } from '../hook/remedies.js'
import { locationOf } from '../hook/spool.js'
import { requireWritable } from '../setup/files.js'
import type { Check } from './check.js'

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
      return { subject, status: 'ok', detail: `${store} will be created by the first hook.` }
    }
    const damage = (await import('../../../store/sqlite/damage.js')).damageOf(store)
    if (damage)
      return { subject, status: 'problem', detail: `The store ${store} is damaged (${damage}).`, cure: RECOVER }
    const { open } = await import('../../../memory/open.js')
    const memory = await open({ store, lockTimeoutMs: LOCK_WAIT_MS, autoTidy: false })
    try {
      // An empty batch takes the write lock and changes nothing.
      await memory.logs.add('doctor', { entries: [] })
      const { store: found, calls, state } = await memory.status()
      const detail = `${found.location} has ${calls.toLocaleString('en')} ${calls === 1 ? 'call' : 'calls'}.`
      if (state === 'running') return { subject, status: 'ok', detail }
      return {
        subject,
        status: 'warning',
        detail: `${detail} It is frozen.`,
        cure: 'Run `hardwon resume` to learn again.',
      }
    } finally {
      await memory.close()
    }
  } catch (error) {
    return { subject, status: 'problem', detail: messageOf(error), cure: cureFor(messageOf(error)) }
  }
}

/** What a local store has yet to take, and what it never will. It says nothing if there is neither. */
export function checkSpools(store: string, clear = false): Check[] {
  const spools = storeSpools(locationOf(store) ?? IN_MEMORY)
  const count = spools.reduce((sum, spool) => sum + spool.list().length, 0)
  const drops = spools.flatMap(checkDrops)
  if (clear) for (const spool of spools) spool.forgetDrops()
  const cure = 'They arrive once the store can be written.'
  const waiting: Check = { subject: 'spool', status: 'warning', detail: `Holds and outcomes waiting: ${count}.`, cure }
  return count > 0 ? [waiting, ...drops] : drops
}

export function checkDrops(spool: Spool): Check[] {
  const { full, old, refused } = spool.dropped()
  const detail = `Outcomes dropped: ${full} for lack of room, ${old} for their age, ${refused} refused or damaged.`
  const cure =
    "`hardwon learn` recovers those that are in your agents' logs. `hardwon doctor --clear` forgets the count."
  return full + old + refused > 0 ? [{ subject: 'spool', status: 'warning', detail, cure }] : []
}
