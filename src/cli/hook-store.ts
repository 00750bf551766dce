import { resolve } from 'node:path'
import type { Command } from 'commander'
import { InputError } from '../events/errors.js'
import { exposureOf, isServer, serverUrl, sharedDatabaseUrl } from '../memory/remote/address.js'
import { credentialFile, readCredential, saveCredential } from '../memory/remote/credentials.js'
import { isInteractive } from './context.js'
import { askForToken, signIn } from './login.js'

/** A store as hooks get it: a name that may be committed, and any secret apart from it. */
export interface HookStore {
  name?: string
  /** The private file that is to be written. */
  credentials?: string
  notes: string[]
  /** Runs before the store is opened, and `keep` once it has been. */
  admit?(): Promise<unknown>
  keep?(): void
}

/** Works out how hooks will reach the store that `init` was given, and writes nothing. */
export function hookStoreOf(store: string | undefined, command: Command): HookStore {
  if (store === undefined) {
    const note = 'Hooks use HARDWON_STORE only if their host passes it on. To be sure, give init the URL as --store.'
    return { notes: process.env.HARDWON_STORE?.includes('://') ? [note] : [] }
  }
  if (store === ':memory:') throw new InputError('Each hook is a new process, so its store cannot be :memory:.')
  if (isServer(store)) return onServer(serverUrl(store), command)
  const url = sharedDatabaseUrl(store)
  // A hook runs in whatever folder the agent is in.
  if (url === undefined) return { name: store.includes('://') ? store : resolve(store), notes: [] }
  if (url === store || readCredential(url)?.secret === store) return { name: url, notes: [] }
  return { name: url, notes: [], credentials: credentialFile(url), keep: () => saveCredential({ url, secret: store }) }
}

function onServer(url: string, command: Command): HookStore {
  const saved = readCredential(url)?.secret
  const token = process.env.HARDWON_TOKEN || saved
  return {
    name: url,
    credentials: token !== undefined && token === saved ? undefined : credentialFile(url),
    notes: [exposureOf(url) ?? []].flat(),
    admit: async () => signIn(url, token ?? (isInteractive(command) ? await askForToken(url, command) : undefined)),
  }
}
