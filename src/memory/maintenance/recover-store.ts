import {
  chmodSync,
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'
import { InputError, messageOf, StoreError } from '../../events/errors.js'
import type { LearnedSummary } from '../../ledger/rebuild/differences.js'
import { findDamage, withExclusiveLock } from '../../store/sqlite/damage.js'
import type { Memory } from '../memory.js'
import { open } from '../open.js'
import { type Loss, Recovery } from './recovery.js'

export interface Recovered {
  store: string
  /** Where the damaged file now is. Absent if the store was whole, and was left alone. */
  kept?: string
  events: number
  lost: Loss[]
  /** What is in force now and cannot be seen to have been before. A lost event may have rolled it back or rejected it. */
  doubtful: LearnedSummary[]
  /** The ids of tokens that may have been revoked, and now are. */
  revoked: string[]
}

/** Replaces a damaged SQLite store with a new one that has all that is readable. Until the last step it only adds files. */
export async function recover(location: string): Promise<Recovered> {
  if (location.includes('://'))
    throw new InputError(
      'Only a store that is a file can be recovered. Restore a database from its own backup, or an export.',
    )
  if (!statSync(location, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`There is no store at ${location}.`)
  const store = realpathSync(location)
  const stamp = new Date().toISOString().replace(/[-:.]/g, '')
  const [kept, fresh] = [`${store}.damaged-${stamp}`, `${store}.recovering-${stamp}`]
  let isReplaced = false
  try {
    const isDamaged = findDamage(store) !== undefined
    // It cannot be copied under the lock: closing a file drops the process's locks on it.
    const copied = stateOf(store)
    copyStore(store, kept)
    const rescued = await withExclusiveLock(store, () => {
      if (stateOf(store) === copied) return rescueInto(fresh, kept)
      throw new StoreError(`${store} was written to meanwhile. Stop whatever uses it, and try again.`)
    })
    if (!isDamaged && rescued.lost.length === 0) return { store, ...rescued, revoked: [] }
    if (rescued.events === 0)
      throw new InputError(`No event of a Hardwon store can be read in ${store}. It was left alone.`)
    isReplaced = true
    remove(store, ['-wal', '-shm'])
    renameSync(fresh, store)
    return { store, kept, ...rescued }
  } finally {
    remove(fresh)
    if (!isReplaced) remove(kept)
  }
}

async function rescueInto(fresh: string, damaged: string): Promise<Omit<Recovered, 'store' | 'kept'>> {
  const rescue = new Recovery(damaged)
  const memory = await open({ store: fresh, probes: false })
  try {
    const { scopes } = await memory.import(rescue.lines())
    const { events, lost, revoked, salvage } = rescue
    const doubtful: LearnedSummary[] = []
    for (const scope of scopes.filter((each) => lost.some((loss) => loss.scope === each)))
      for (const known of await inForce(memory.with({ scope })))
        if (!salvage.derived.has(known.id)) doubtful.push(known)
    return { events, lost, doubtful, revoked }
  } finally {
    rescue.salvage.close()
    await memory.close()
  }
}

async function inForce(memory: Memory): Promise<LearnedSummary[]> {
  const rules = (await memory.rules()).filter(({ status }) => status !== 'retired')
  return [
    ...rules.map(({ id, claim }) => ({ id, kind: 'rule', text: claim })),
    ...(await memory.knowledge({ status: 'active' })).map(({ id, kind, text }) => ({ id, kind, text })),
    ...(await memory.reflexes({ limit: Infinity })).map(({ id, pattern, intent }) => ({
      id,
      kind: 'reflex',
      text: `${pattern} → ${intent}`,
    })),
  ]
}

/** Changes with any write. */
function stateOf(store: string): string {
  const log = statSync(`${store}-wal`, { throwIfNoEntry: false })
  return [statSync(store).mtimeMs, log?.size ? log.mtimeMs : 0].join()
}

function copyStore(from: string, to: string): void {
  try {
    for (const suffix of ['', '-wal'].filter((each) => existsSync(from + each))) {
      copyFileSync(from + suffix, to + suffix)
      chmodSync(to + suffix, 0o600)
      // The copy must be on the disk before the original is replaced, or a power cut could lose both.
      const copy = openSync(to + suffix, 'r+')
      fsyncSync(copy)
      closeSync(copy)
    }
  } catch (error) {
    throw new StoreError(`Recovery needs to write two copies of the store beside it (${messageOf(error)}).`)
  }
}

function remove(store: string, suffixes = ['', '-wal', '-shm']): void {
  for (const suffix of suffixes) if (existsSync(store + suffix)) rmSync(store + suffix)
}
