import { onTestFinished } from 'vitest'
import { Database } from '../../src/store/sqlite/driver.js'
import { holding } from './stores.js'

/** Keeps every writer out of a store, as another process would, until the returned function is called. */
export async function lock(store: string): Promise<() => unknown> {
  if (store.includes('://')) return holding(store, 'lock table events in exclusive mode')
  const other = new Database(store).exec('BEGIN IMMEDIATE')
  onTestFinished(() => void other.close())
  return () => other.exec('COMMIT')
}
