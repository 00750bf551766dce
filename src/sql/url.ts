import { InputError, orUndefined } from '../events/errors.js'
import { redact } from '../events/redaction/redact.js'

const LOOPBACK = /^(?:127\.0\.0\.1|\[?::1\]?)$/
const SECRET_OPTION = /[?&]\w{0,40}password=([^&]*)/gi

/** A bare `/`, `?` or `#` in a password ends the host early, and the rest of it would be shown as the database's name. */
export function refuseAmbiguousUrl(url: string): void {
  const afterHost = /[/?#][\s\S]*/.exec(afterScheme(url))?.[0] ?? ''
  const [path = '', ...options] = afterHost.split(/[?&]/)
  if ([path, ...options.map((option) => option.split('=')[0] ?? '')].some((piece) => piece.includes('@')))
    throw invalidUrl()
}

export function invalidUrl(): InputError {
  return new InputError('The database URL is not valid. In a password, characters such as @ / ? # must be %-encoded.')
}

/** One spelling for each host, so that a database has one scope. */
export function hostAndPort(host: string, port: number | undefined): string {
  const name = LOOPBACK.test(host) ? 'localhost' : host.startsWith('/') ? host : host.toLowerCase()
  return port === undefined ? name : `${name}:${port}`
}

/** A driver's message about a connection, without the URL's passwords. */
export function withoutCredentials(message: string, url: string): string {
  const [authority = ''] = afterScheme(url).split(/[/?#]/, 1)
  const userInfo = authority.slice(0, Math.max(0, authority.lastIndexOf('@')))
  const written = [
    userInfo.split(':').slice(1).join(':'),
    ...[...url.matchAll(SECRET_OPTION)].map(([, value]) => value),
  ]
  const secrets = written.flatMap((secret) =>
    secret ? [secret, orUndefined(() => decodeURIComponent(secret)) ?? secret] : [],
  )
  return redact(secrets.reduce((text, secret) => text.replaceAll(secret, '***'), message))
}

function afterScheme(url: string): string {
  return url.slice(url.indexOf('//') + 2)
}
