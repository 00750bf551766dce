import { setTimeout as sleep } from 'node:timers/promises'
import { StoreError } from '../errors.js'
import { PURGE_FULL_TEXT } from './knowledge-full-text.js'
import type { SqliteDriver } from './sqlite-driver.js'

const PAUSE_MS = 20

/**
 * Old text lingers in three places: the full-text index, free space in the file, and the write-ahead log.
 * `secure_delete` would miss whatever earlier writes left in free space, so the file is written anew.
 */
export async function scrubSqlite(driver: SqliteDriver, location: string, patienceMs: number): Promise<void> {
  await driver.execute(PURGE_FULL_TEXT)
  await driver.execute('VACUUM')
  for (const giveUpAt = Date.now() + patienceMs; ; await sleep(PAUSE_MS)) {
    const [checkpoint] = await driver.execute<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')
    if (!checkpoint?.busy) return
    if (Date.now() >= giveUpAt)
      throw new StoreError(
        `It is forgotten, but its bytes stay in ${location} while another process reads the store. Forget it again once that has finished.`,
      )
  }
}
