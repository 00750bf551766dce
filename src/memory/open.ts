import { defaultStore } from '../store/default-location.js'
import type { CallerMode, LocalMemory, Memory, OpenOptions } from './memory.js'
import { isServer } from './remote/address.js'

/** Opens a store, creating it if need be, or a server's memory. */
export function open(options: OpenOptions = {}): Promise<Memory> {
  return openAs({}, options)
}

/** As `open`, for a hook, a command or a server. Each kind of store loads only its own code. */
export async function openAs(mode: CallerMode, options: OpenOptions): Promise<Memory> {
  const { store = defaultStore() } = options
  if (isServer(store)) return (await import('./remote/index.js')).openServer(store, options, mode)
  return openDatabase(store, options, mode)
}

/** Opens a file, or a `postgres://` URL with the password that was saved for it. */
export async function openDatabase(store: string, options: OpenOptions, mode: CallerMode): Promise<LocalMemory> {
  const location = /^postgres/i.test(store) ? (await import('./remote/credentials.js')).withSavedSecret(store) : store
  return (await import('./local.js')).openLocal(location, options, mode)
}
