import { InputError } from '../../events/errors.js'

/** Whether a store is a Hardwon server. */
export function isServer(store: string): boolean {
  return /^https?:\/\//i.test(store)
}

/** Whether other people may read a store. */
export function isSharedStore(store: string): boolean {
  return isServer(store) || sharedDatabaseUrl(store) !== undefined
}

/** A server's URL in its one spelling: with any path prefix, and no slash at the end. */
export function serverUrl(store: string): string {
  // What was given is never repeated: it may hold a secret.
  if (!isServer(store) || !URL.canParse(store)) throw new InputError("A server's URL is such as https://host:7319.")
  const { origin, pathname, username, password, search, hash } = new URL(store)
  if (username || password || search || hash)
    throw new InputError("A server's URL has no user, password or query. Give its token to `hardwon login`.")
  return origin + pathname.replace(/\/+$/, '')
}

/** What to tell someone whose token crosses a network in the clear, if it does. */
export function exposureOf(url: string): string | undefined {
  const isSafe = url.startsWith('https:') || /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(url).hostname)
  return isSafe ? undefined : `${url} is plain HTTP, so anyone on the way can read the token and the calls.`
}

/** A PostgreSQL URL without its user, password and options, which makes it fit for a shared file. */
export function sharedDatabaseUrl(store: string): string | undefined {
  if (!/^postgres(?:ql)?:\/\//i.test(store) || !URL.canParse(store)) return undefined
  const { protocol, host, pathname } = new URL(store)
  return `${protocol}//${host}${pathname}`
}
