import { signOut, token } from '../state/token.js'

/** A request that has yet to be sent. Those with the same key ask the same thing. */
export interface Request<Result> {
  key: string
  send(signal?: AbortSignal): Promise<Result>
}

type Query = Record<string, string | number | boolean | undefined>

const UNREACHABLE = 'The server could not be reached. Is it still running?'

export function get<Result>(path: string, query: Query = {}): Request<Result> {
  const url = urlOf(path, query)
  return { key: url, send: (signal) => exchange(url, { signal }) }
}

export function post<Result>(path: string, scope: string | undefined, fields: object = {}): Request<Result> {
  const url = urlOf(path, { scope })
  const body = JSON.stringify(fields)
  return { key: `${url} ${body}`, send: (signal) => exchange(url, { method: 'POST', body, signal }) }
}

/** Relative, so that the page works under a proxy's prefix. */
function urlOf(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]))
  return `v1/${path}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`
}

async function exchange<Result>(url: string, init: RequestInit): Promise<Result> {
  const bearer = token.get()
  const headers = { authorization: `Bearer ${encodeURI(bearer ?? '')}`, 'content-type': 'application/json' }
  const response = await fetch(url, { ...init, headers }).catch(() => Promise.reject(new Error(UNREACHABLE)))
  const answer = await response.json().catch(() => undefined)
  if (response.ok && answer !== undefined) return answer
  const message = answer?.error?.message ?? `The server's answer could not be read (status ${response.status}).`
  // A late refusal of an old token says nothing of the new one.
  if (response.status === 401 && token.get() === bearer) signOut(message)
  throw new Error(message)
}
