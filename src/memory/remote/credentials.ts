import { existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { digest } from '../../events/digest.js'
import { AccessError, InputError, orUndefined } from '../../events/errors.js'
import { writePrivate } from '../../store/private-file.js'
import { sharedDatabaseUrl } from './address.js'

// Hosts often start hooks without the shell's environment, and their settings get committed. So secrets are kept
// here, in a place that depends on the home folder alone.

export interface Credential {
  url: string
  /** A server's token, or a database's whole URL. */
  secret: string
  /** The file that `NODE_EXTRA_CA_CERTS` named when it was saved. */
  certificates?: string
}

export function credentialFile(url: string): string {
  return join(homedir(), '.hardwon', 'credentials', `${digest(url)}.json`)
}

export function readCredential(url: string): Credential | undefined {
  const file = credentialFile(url)
  if (!existsSync(file)) return undefined
  if (process.getuid && statSync(file).mode & 0o077)
    throw new AccessError(`Other users can read ${file}, so it is not used. Save it again: hardwon login ${url}`)
  const saved: Credential | undefined = orUndefined(() => JSON.parse(readFileSync(file, 'utf8')))
  return saved?.url === url && typeof saved.secret === 'string' ? saved : undefined
}

export function saveCredential(credential: Credential): void {
  writePrivate(credentialFile(credential.url), `${JSON.stringify(credential)}\n`)
}

/** Whether there was one. */
export function removeCredential(url: string): boolean {
  const existed = existsSync(credentialFile(url))
  rmSync(credentialFile(url), { force: true })
  return existed
}

/** The token that was given, else `HARDWON_TOKEN`, else the one that was saved. */
export function credentialFor(url: string, given?: string): Credential {
  const named = given ?? (process.env.HARDWON_TOKEN || undefined)
  const saved = named === undefined ? readCredential(url) : orUndefined(() => readCredential(url))
  const token = named ?? saved?.secret
  if (token === undefined)
    throw new AccessError(`There is no token for ${url}. Set HARDWON_TOKEN, or run: hardwon login ${url}`)
  if (typeof token !== 'string' || !/^[!-~]{1,4096}$/.test(token.trim()))
    throw new InputError('A token is one word of ASCII, as `hardwon token issue` prints it.')
  return { ...saved, url, secret: token.trim() }
}

/** A database's whole URL, if this is the short form that `init` wrote in its place. */
export function withSavedSecret(store: string): string {
  return (sharedDatabaseUrl(store) === store && readCredential(store)?.secret) || store
}
