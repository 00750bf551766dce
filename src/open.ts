import { type Memory, type OpenOptions, openDatabase } from './memory.js'
import { defaultStore } from './store/default-location.js'

/** Opens a store, creating it if need be. */
export async function open(options: OpenOptions = {}): Promise<Memory> {
  const { store = defaultStore() } = options
  return openDatabase(store, options)
}
