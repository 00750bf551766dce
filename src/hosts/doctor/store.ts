import { existsSync } from 'node:fs'
import { messageOf } from '../../errors.js'
import { defaultStore } from '../../store/default-location.js'
import { requireWritable } from '../setup/files.js'
import type { Check } from './check.js'
import { cureFor } from './cures.js'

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
    const damage = (await import('../../store/sqlite-damage.js')).damageOf(store)
    if (damage)
      return { subject, status: 'problem', detail: `The store ${store} is damaged (${damage}).`, cure: RECOVER }
    const { open } = await import('../../open.js')
    const memory = await open({ store, lockTimeoutMs: LOCK_WAIT_MS })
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
