import { CONTROL_OPERATIONS } from './control.js'
import { ENFORCEMENT_OPERATIONS } from './enforcement.js'
import { FAILURE_OPERATIONS } from './failures.js'
import { KNOWLEDGE_OPERATIONS } from './knowledge.js'
import type { Operation } from './operation.js'
import { PAGE_OPERATIONS } from './page.js'
import { REFLEX_OPERATIONS } from './reflexes.js'
import { SERVER_OPERATIONS } from './server.js'

/**
 * The table of operations, by their tag in the OpenAPI document. From it come the server's routes, that document, the
 * remote memory's methods and the page's requests.
 *
 * To add one, write its method on `Memory`, and put an entry with the method's name in one of these lists. For
 * `snooze(id, { days })`, which returns a rule:
 *
 *     operation('snooze', 'POST /v1/rules/{id}/snooze', {
 *       role: 'reviewer',
 *       summary: 'Mute a rule for some days',
 *       args: ['id'],
 *       options: ['days'],
 *       input: (s) => ({ id: s.text, days: s.integer.optional() }),
 *       output: (s) => s.RuleSchema,
 *     })
 *
 * `s` holds all that schemas/ exports, and a second parameter is zod. Three tests list the operations by hand, so that
 * they do not merely repeat this table: test/support/requests.ts has a sample request of each, server/access.test.ts
 * their roles, and remote/parity.test.ts calls them all.
 */
export const OPERATIONS_BY_TAG = {
  failures: FAILURE_OPERATIONS,
  knowledge: KNOWLEDGE_OPERATIONS,
  enforcement: ENFORCEMENT_OPERATIONS,
  reflexes: REFLEX_OPERATIONS,
  control: CONTROL_OPERATIONS,
  server: SERVER_OPERATIONS,
  page: PAGE_OPERATIONS,
}

export const OPERATIONS: Operation[] = Object.values(OPERATIONS_BY_TAG).flat()

type Entry = (typeof OPERATIONS_BY_TAG)[keyof typeof OPERATIONS_BY_TAG][number]

/** For each name: the input as a client has `sent` it and as the server has `parsed` it, and the `result`. */
export type OperationTypes = { [Each in Entry as Each['name']]: NonNullable<Each['types']> }
export type OperationName = keyof OperationTypes
export type CustomOperationName = Extract<Entry, { types?: { isCustom: true } }>['name']

export type QueryFields = Record<string, string | number | boolean | readonly string[] | undefined>

/** An operation's input, as it goes over HTTP. */
export interface EncodedRequest {
  method: Operation['method']
  /** The path with its query. */
  target: string
  /** To be sent as JSON. */
  body?: object
}

const BY_NAME = Object.fromEntries(OPERATIONS.map((each) => [each.name, each])) as Record<OperationName, Operation>

export function operationNamed(name: OperationName): Operation {
  return BY_NAME[name]
}

/** Whether the input that is not in the path is a JSON body. If not, it is the query. */
export function hasJsonBody({ method, takes }: Operation): boolean {
  return method === 'POST' && takes === undefined
}

/** Puts each field of an input in the path, the body or the query. `placement` names the scope. */
export function encodeRequest(operation: Operation, input: object, placement: QueryFields = {}): EncodedRequest {
  const { method } = operation
  const fields: Record<string, unknown> = { ...input }
  const path = operation.path.replace(/\{(\w+)\}/g, (_, name: string) => {
    // A lone surrogate cannot be encoded in a URL.
    const segment = encodeURIComponent(String(fields[name]).replace(/\p{Surrogate}/gu, '\ufffd'))
    delete fields[name]
    return segment
  })
  return hasJsonBody(operation)
    ? { method, target: path + queryString(placement), body: fields }
    : { method, target: path + queryString({ ...placement, ...(fields as QueryFields) }) }
}

function queryString(fields: QueryFields): string {
  const query = new URLSearchParams()
  for (const [name, value] of Object.entries(fields)) {
    // Leaving out an empty list would lift its filter. One empty name matches nothing, as the list would.
    const values = Array.isArray(value) && value.length === 0 ? [''] : [value ?? []].flat()
    for (const each of values) query.append(name, String(each))
  }
  return query.size > 0 ? `?${query}` : ''
}
