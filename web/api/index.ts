import {
  encodeRequest,
  type OperationName,
  type OperationTypes,
  operationNamed,
} from '../../src/memory/operations/index.js'
import { signOut, token } from '../state/stored.js'
import type { ResultOf } from './types.js'

/** A request that has yet to be sent. Those with the same key ask the same thing. */
export interface Request<Result> {
  key: string
  send(signal?: AbortSignal): Promise<Result>
}

const UNREACHABLE = 'The server could not be reached. Is it still running?'

/** A request for any operation of the table. Without a scope, the server chooses by the token. */
export function api<Name extends OperationName>(
  name: Name,
  input: OperationTypes[Name]['sent'],
  scope?: string,
): Request<ResultOf<Name>> {
  const { method, target, body: fields } = encodeRequest(operationNamed(name), input, { scope })
  // The URL is relative, so that the page works under a proxy's prefix.
  const url = target.slice(1)
  const body = fields && JSON.stringify(fields)
  return { key: `${method} ${url} ${body}`, send: (signal) => exchange(url, { method, body, signal }) }
}

async function exchange<Result>(url: string, init: RequestInit): Promise<Result> {
  const bearer = token.value
  const headers = { authorization: `Bearer ${encodeURI(bearer ?? '')}`, 'content-type': 'application/json' }
  const response = await fetch(url, { ...init, headers }).catch(() => Promise.reject(new Error(UNREACHABLE)))
  const answer = await response.json().catch(() => undefined)
  if (response.ok && answer !== undefined) return answer
  const message = answer?.error?.message ?? `The server's answer could not be read (status ${response.status}).`
  // A late refusal of an old token must not sign out a newer one.
  if (response.status === 401 && token.value === bearer) signOut(message)
  throw new Error(message)
}
