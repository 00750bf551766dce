import type { z } from 'zod'
import type { RequiredRole } from '../ledger/authority.js'
import type { Memory } from '../memory/local.js'
import type { Caller } from './callers.js'
import type { KeptOutLog } from './kept-out.js'

/** What an operation works with. */
export interface Visit {
  /** The store as the caller may see it: with its source, its role and its scopes. */
  memory: Memory
  caller: Caller
  logKeptOut: KeptOutLog
}

interface Route<Input extends z.ZodObject> {
  /** Its `operationId`, and its label in metrics. */
  name: string
  method: 'get' | 'post' | 'delete'
  /** As OpenAPI writes it: `/v1/why/{id}`. */
  path: string
  /** The least that a token must be. */
  role: RequiredRole
  summary: string
  /** The path's parameters, with the JSON body of a POST or else the query. */
  input: Input
}

/** A route that answers with JSON. Nothing is sent as `null`. */
export interface JsonOperation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType>
  extends Route<Input> {
  output: Output
  /** It reads a body of this type itself, so its input is the query. */
  takes?: string
  run(visit: Visit, input: z.output<Input>, request: Request): Promise<Sendable<z.output<Output>>>
}

/** A route that makes its own response. */
export interface RawOperation<Input extends z.ZodObject = z.ZodObject> extends Route<Input> {
  gives: string
  takes?: string
  respond(visit: Visit, input: z.output<Input>, request: Request): Promise<Response>
}

export type Operation = JsonOperation | RawOperation

type Sendable<Value> = null extends Value ? Value | undefined : Value

/** Has the compiler check a route's result against the schema that documents it. */
export function operation<Input extends z.ZodObject, Output extends z.ZodType>(
  definition: JsonOperation<Input, Output>,
): Operation {
  return definition
}

export function rawOperation<Input extends z.ZodObject>(definition: RawOperation<Input>): Operation {
  return definition
}

export function hasJsonBody({ method, takes }: Operation): boolean {
  return method === 'post' && takes === undefined
}
