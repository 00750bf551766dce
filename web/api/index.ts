import { ConflictError } from '../../src/events/errors.js'
import {
  encodeRequest,
  type OperationName,
  type OperationTypes,
  operationNamed,
  type QueryFields,
} from '../../src/memory/operations/index.js'
import { signOut, token } from '../state/stored.js'
import type { Me, ResultOf } from './types.js'

/** A request that has yet to be sent. Those with the same key ask the same thing. */
export interface Request<Result> {
  key: string
  send(signal?: AbortSignal): Promise<Result>
}

const UNREACHABLE = 'The server could not be reached. Is it still running?'

/** Sent in place of a scope. A request that named neither would get only the scope that the server was started with. */
let home: string | undefined

/** A request for any operation of the table. Without a scope, it is about every scope that the token reaches. */
export function api<Name extends OperationName>(
  name: Name,
  input: OperationTypes[Name]['sent'],
  scope?: string,
): Request<ResultOf<Name>> {
  const placement = scope === undefined ? { home } : { scope }
  return {
    key: JSON.stringify([name, input, scope]),
    send: (signal) => exchange(name, input, { placement, bearer: token.value, signal }),
  }
}

/** Asks whose a token is. The answer comes before any other request is made, since it tells what they send as `home`. */
export function identify(bearer: string): Request<Me> {
  async function send(signal?: AbortSignal): Promise<Me> {
    const me = await exchange('me', {}, { bearer, signal })
    // The server's scope does not narrow a token that has scopes of its own.
    home = me.scopes ? undefined : me.scope
    return me
  }
  return { key: bearer, send }
}

async function exchange<Name extends OperationName>(
  name: Name,
  input: OperationTypes[Name]['sent'],
  { placement, bearer, signal }: { placement?: QueryFields; bearer: string | undefined; signal?: AbortSignal },
): Promise<ResultOf<Name>> {
  const { method, target, body } = encodeRequest(operationNamed(name), input, placement)
  const headers = { authorization: `Bearer ${encodeURI(bearer ?? '')}`, 'content-type': 'application/json' }
  const init = { method, headers, body: body && JSON.stringify(body), signal }
  // The URL is relative, so that the page works under a proxy's prefix.
  const response = await fetch(target.slice(1), init).catch(() => Promise.reject(new Error(UNREACHABLE)))
  const answer = await response.json().catch(() => undefined)
  if (response.ok && answer !== undefined) return answer
  const message = answer?.error?.message ?? `The server's answer could not be read (status ${response.status}).`
  // A late refusal of an old token must not sign out a newer one.
  if (response.status === 401 && token.value === bearer) signOut(message)
  throw response.status === 409 ? new ConflictError(message) : new Error(message)
}
