import type { z } from 'zod'
import type { RequiredRole } from '../../ledger/authority.js'
import type { Memory } from '../memory.js'
import type * as schemas from './schemas/index.js'

/** How long a client waits for an answer. An agent's call is waiting on a `quick` request. */
export type TimeoutClass = 'quick' | 'usual' | 'bulk' | 'long'

/** A schema is a function that only the server calls, so that hooks and the page can read the table without zod. */
type LazySchema<Schema> = (s: typeof schemas, zod: typeof z) => Schema

type HttpMethod = 'GET' | 'POST' | 'DELETE'
/** With the path as OpenAPI writes it: `GET /v1/why/{id}`. */
type Route = `${HttpMethod} /${string}`

/** What every entry states. */
interface Contract<Input, Output> {
  /** The lowest role that may call it. */
  role: RequiredRole
  /** One sentence without its full stop, for the OpenAPI document. */
  summary: string
  /** A schema for each field of the path, and of the JSON body of a POST or else the query. Other fields are refused. */
  input?: LazySchema<Input>
  /** The JSON answer, in which `undefined` is sent as `null`. */
  output?: LazySchema<Output>
  /** By default `usual`. */
  timeout?: TimeoutClass
  /** A client may send it again if the connection drops. A GET always is. */
  repeatable?: boolean
}

/** How the fields of the input line up with the method's arguments. */
interface Signature<Args, Options> {
  /** The fields that the method takes by position, in order. */
  args?: Args
  /** The fields of the object that is its last argument. */
  options?: Options
  /**
   * The fields that are names, such as of a session, each with what an error calls it. A client redacts every field,
   * and adds a hash to a name that held a secret, as a local store does.
   */
  names?: Record<string, string>
}

/** For a body that is not JSON, or that the handler reads or writes itself. */
interface MediaTypes {
  /** The type of the request's body. The input is then the query. */
  takes?: string
  /** The type of the response, in place of `output`. */
  gives?: string
}

/** An entry of the table. */
export interface Operation<Name extends string = string, Types = unknown>
  extends Contract<z.ZodRawShape, z.ZodType>,
    Signature<readonly string[], readonly string[]>,
    MediaTypes {
  /** Its name on `Memory`, such as `trust.report`, which is also its `operationId`. */
  name: Name
  method: HttpMethod
  path: string
  isCustom: boolean
  /** For the compiler only: it is never set. */
  types?: Types
}

/**
 * An operation that is one method of `Memory`. The server's route, the remote memory's method and the page's request
 * all come from the entry. If it disagrees with the method, its type is a sentence that says how, which fails to
 * compile in the table.
 */
export function operation<
  Name extends MethodName,
  Output extends z.ZodType,
  Input extends z.ZodRawShape = Record<never, never>,
  const Args extends readonly string[] = [],
  const Options extends readonly string[] = [],
>(
  name: Name,
  route: Route,
  entry: Contract<Input, Output> & Signature<Args, Options> & { output: unknown },
): Checked<Name, Input, Output, Args, Options> {
  return { ...customOperation(name, route, entry), isCustom: false } as never
}

/** An operation that needs more than a call of its method, or has none. It needs a handler in server/handlers.ts. */
export function customOperation<
  Name extends string,
  Input extends z.ZodRawShape = Record<never, never>,
  Output extends z.ZodType = never,
>(
  name: Name,
  route: Route,
  entry: Contract<Input, Output> & MediaTypes,
): Operation<Name, { isCustom: true; sent: Sent<Input>; parsed: Parsed<Input>; result: z.output<Output> }> {
  const [method, path] = route.split(' ') as [HttpMethod, string]
  return { name, method, path, isCustom: true, ...entry }
}

// The rest is how the compiler compares an entry with its method.

type AnyMethod = (...args: never[]) => unknown

/** `mute`, `trust.report` and so on. */
type MethodName<Group = Memory> = {
  [Key in keyof Group & string]: Group[Key] extends AnyMethod
    ? Key
    : Group[Key] extends object
      ? `${Key}.${keyof Group[Key] & string}`
      : never
}[keyof Group & string]

type MethodAt<Name, Group = Memory> = Name extends `${infer Key extends keyof Group & string}.${infer Rest}`
  ? MethodAt<Rest, Group[Key]>
  : Extract<Group[Name & keyof Group], AnyMethod>

/** The input once the server has validated it. */
type Parsed<Input extends z.ZodRawShape> = z.output<z.ZodObject<Input>>

/** The input as a client gives it: fields with defaults are optional, and a query's numbers and flags are not yet text. */
type Sent<Input extends z.ZodRawShape> = {
  [Field in keyof z.input<z.ZodObject<Input>>]: ReadonlyIfList<Parsed<Input>[Field & keyof Parsed<Input>]>
}
type ReadonlyIfList<Value> = Value extends (infer Item)[] ? readonly Item[] : Value

/** The arguments with which the server calls the method. */
type ArgumentList<Fields, Args extends readonly string[], Options extends readonly string[]> = [
  ...{ [At in keyof Args]: Fields[Args[At] & keyof Fields] },
  ...(Options extends [] ? [] : [Pick<Fields, Options[number] & keyof Fields>]),
]

type IsSame<A, B> = [A, B] extends [B, A] ? true : false

type Checked<
  Name extends string,
  Input extends z.ZodRawShape,
  Output extends z.ZodType,
  Args extends readonly string[],
  Options extends readonly string[],
  Wanted extends unknown[] = Required<Parameters<MethodAt<Name>>>,
  Given extends unknown[] = ArgumentList<Parsed<Input>, Args, Options>,
  Result = Awaited<ReturnType<MethodAt<Name>>>,
> =
  false extends IsSame<keyof Input, Args[number] | Options[number]>
    ? `args and options must list exactly the input's fields, in ${Name}`
    : false extends
          | IsSame<Given['length'], Wanted['length']>
          | (Given extends Parameters<MethodAt<Name>> ? true : false)
      ? `the input does not fit the method's parameters, in ${Name}`
      : false extends (Options extends [] ? true : IsSame<Options[number], keyof Wanted[Args['length']]>)
        ? `options must list exactly the fields of the method's last parameter, in ${Name}`
        : [Result] extends [z.output<Output> | (null extends z.output<Output> ? undefined : never)]
          ? Operation<Name, { isCustom: false; sent: Sent<Input>; parsed: Parsed<Input>; result: Result }>
          : `the method's result does not fit the output, in ${Name}`
