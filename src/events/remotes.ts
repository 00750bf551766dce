import { posix, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { orUndefined } from './errors.js'

/** A URL or git's scp-like form. One letter before the colon is a Windows drive. */
const NETWORK_REMOTE = /^\s*(?!file:)[^\s/\\:]{2,}:/i
/** After these comes a host. After another, such as `codecommit://`, the first word may be the repository itself. */
const HOST_SCHEME = /(?:^$|(?:https?|ssh|git|ftps?):\/\/$)/i
/** A name on these hosts has an owner and a repository. The owner alone would be above all their other scopes. */
const FORGE = /^(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|dev\.azure\.com)$/
/** A template's `<name>` or `$NAME` that nobody filled in, which every copy of the template shares. */
const PLACEHOLDER = /[<>{}]|(?:^|\/)\$/

export function isNetworkRemote(url: string): boolean {
  return NETWORK_REMOTE.test(url)
}

/**
 * One name for every way to write a remote, without credentials: `github.com/owner/name`. A local path stays a path.
 * It is empty for an address that names no repository, such as a host alone.
 */
export function scopeOfRemote(url: string): string {
  const remote = url.trim()
  if (!isNetworkRemote(remote)) return localPath(remote).replace(/(?<=.)[\\/](?:\.git[\\/]?)?$/, '')
  const scheme = /^(?:\w+::)?[\w+.-]+:\/\//.exec(remote)?.[0] ?? ''
  const written = remote.slice(scheme.length).replace(/\?[\w-]+=[^/?]*$/, '')
  // A password may hold `@` and `/`. Without one, an `@` that opens a path segment belongs to the path.
  const hasPassword = scheme !== '' && /^[^/:]*:(?!\d+\/)/.test(written)
  const address = written.replace(hasPassword ? /^.*@/s : /^.*[^/]@/s, '')
  const [authority = '', writtenHost = ''] =
    (scheme ? /^(\[[^\]]*\]|[^/:]*)(?::\d*)?/ : /^(\[[^\]]*\]|[^/:]*):?/).exec(address) ?? []
  const host = writtenHost.toLowerCase().replace(/^(?:www|ssh|altssh)\.(?=.*\.)/, '')
  const segments = pathSegments(address.slice(authority.length).replace(/[?#].*/s, ''))
  const name = [host, ...segments].join('/').replace(/\.git$/, '')
  const needed = FORGE.test(host) ? 2 : HOST_SCHEME.test(scheme) ? 1 : 0
  const names = segments.filter((segment) => segment !== '..' && segment !== '~')
  if (!/\w/.test(host) || names.length < needed || PLACEHOLDER.test(name)) return ''
  return name.replace(/^(dev\.azure\.com)\/(?:v3\/|(.*?\/)_git\/)/, '$1/$2')
}

/**
 * Whether a scope is a remote taken word for word, which is how version 0.1 named even one that is no repository's
 * address. `top` is the checkout that has the remote.
 */
export function isNamedAfter(scope: string, url: string, top: string): boolean {
  if (!isNetworkRemote(url)) return scope === resolve(top, scopeOfRemote(url))
  const wordsOf = (text: string): string =>
    text
      .toLowerCase()
      .replace(/^(?:.*:\/\/)?(?:.*@)?(?:(?:www|ssh|altssh)\.)?|:\d+(?=\/|$)|[?#].*|\.git\/*$/g, '')
      .split(/[/:]/)
      .filter(Boolean)
      .join('/')
  return wordsOf(scope) === wordsOf(url)
}

/** With `.` and `..` resolved. A leading `..` stays, since over SSH it leaves the home folder. */
function pathSegments(path: string): string[] {
  const segments = posix.normalize(path.replace(/^\/+/, '')).split('/')
  return segments.filter((segment) => !/^(?:\.{0,2}\.git|\.?)$/.test(segment))
}

function localPath(remote: string): string {
  if (!/^file:/i.test(remote)) return remote
  return orUndefined(() => fileURLToPath(remote)) ?? remote.replace(/^file:(?:\/\/[^/]*)?/i, '')
}
