import { InputError } from '../../events/errors.js'

/** What a store's URL says. */
export interface Address {
  /** For the driver. It may hold a password. */
  url: string
  /** Fit to print. */
  location: string
  schema: string
  connections: number
  connectTimeoutMs: number
  /** Off behind a pooler that cannot keep track of them. */
  preparedStatements: boolean
}

const DEFAULT_SCHEMA = 'hardwon'
/** Names that need no quotes in psql, and that PostgreSQL does not cut short. */
const SCHEMA = /^(?!pg_)[a-z_][a-z\d_]{0,62}$/
/** A tenth of PostgreSQL's default limit. */
const DEFAULT_CONNECTIONS = 10
const DEFAULT_CONNECT_SECONDS = 5
const MAX_SETTING = 1000

/** No error quotes the URL: in one that is malformed, any part may be the password. */
export function parseAddress(store: string): Address {
  const url = URL.canParse(store) ? new URL(store) : undefined
  // An unescaped `/`, `?` or `#` in a password pushes the rest of it, and the `@`, out of the authority.
  if (!url || url.hash || (url.pathname + url.search).includes('@'))
    throw new InputError(
      "The store's URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE. Percent-encode any @ / ? # in the password.",
    )
  const schema = url.searchParams.get('schema') ?? DEFAULT_SCHEMA
  if (!SCHEMA.test(schema))
    throw new InputError(
      "The store's schema must be 1 to 63 lower-case letters, digits and underscores, and begin with no digit or pg_.",
    )
  const prepared = url.searchParams.get('prepared_statements') ?? 'true'
  if (prepared !== 'true' && prepared !== 'false')
    throw new InputError("In the store's URL, prepared_statements must be true or false.")
  const user = url.username && `${url.username}@`
  return {
    url: url.href,
    location: `postgres://${user}${url.host}${url.pathname}${schema === DEFAULT_SCHEMA ? '' : `?schema=${schema}`}`,
    schema,
    connections: parseSetting(url, 'connections', DEFAULT_CONNECTIONS),
    connectTimeoutMs: 1000 * parseSetting(url, 'connect_timeout', DEFAULT_CONNECT_SECONDS),
    preparedStatements: prepared === 'true',
  }
}

function parseSetting(url: URL, name: string, usual: number): number {
  const value = Number(url.searchParams.get(name) ?? usual)
  if (Number.isInteger(value) && value >= 1 && value <= MAX_SETTING) return value
  throw new InputError(`In the store's URL, ${name} must be a whole number from 1 to ${MAX_SETTING}.`)
}
