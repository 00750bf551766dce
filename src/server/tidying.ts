import { setTimeout as sleep } from 'node:timers/promises'
import type { Memory } from '../memory.js'

/** A store is due once a day, and asking whether it is costs little. */
const IDLE_MS = 10 * 60_000
/** A backlog is worked off in short spells, so that requests keep most of the time. */
const BUSY_MS = 1000

/** Applies the store's retention until the server stops. */
export async function keepTidy(memory: Memory, stopping: AbortSignal, report: (error: unknown) => void): Promise<void> {
  for (let pause = IDLE_MS; await sleep(pause, true, { signal: stopping, ref: false }).catch(() => false); ) {
    const tidied = await memory.tidy().catch(report)
    pause = tidied?.done === false ? BUSY_MS : IDLE_MS
  }
}
