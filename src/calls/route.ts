import { type Part, part } from './part.js'

const ID = '{id}'
/** A name that is the same for every caller: words, and perhaps a version. */
const FIXED_NAME = /^(?:[a-z][a-z_-]{0,39}(?:\.[a-z]{2,4})?|v\d{1,2}(?:\.\d)?|oauth2)$/i
const MAX_SEGMENTS = 12

/** A request's route with `{id}` for each id in it. One with no id is known by its value alone, and gets no such part. */
export function routePart(client: string, method: string, url: string): Part | undefined {
  const [, origin = '', path = ''] = /^(https?:\/\/[^/?#]+)?([^?#\s]*)(?:[?#]|$)/.exec(url) ?? []
  const segments = path.split('/').map((name) => (name === '' || FIXED_NAME.test(name) ? name : ID))
  if (!segments.includes(ID) || segments.length > MAX_SEGMENTS || origin.includes('@')) return undefined
  const name = `${method.toUpperCase()} ${segments.join('/')}`
  const owner = `${client} ${origin}`.trim()
  return part('route', `${owner} ${name}`, name, { owner })
}
