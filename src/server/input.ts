import { setImmediate } from 'node:timers/promises'
import type { Context } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { z } from 'zod'
import { InputError, messageOf } from '../events/errors.js'
import { exceededLimit } from '../events/json.js'
import { redact } from '../events/redaction/redact.js'
import { decodeUtf8 } from '../events/text/read.js'
import { hasJsonBody } from '../memory/operations/index.js'
import type { Operation } from '../memory/operations/operation.js'
import * as schemas from '../memory/operations/schemas/index.js'
import { HttpError } from './errors.js'
import { SERVER_LIMITS } from './limits.js'

type Input = Record<string, unknown>

const SLICE = 1000
const MAX_ISSUES = 3
const MAX_MESSAGE_CHARS = 600
const { bodyBytes } = SERVER_LIMITS
const limitBody = bodyLimit({ maxSize: bodyBytes, onError: (http) => http.body(null, 413) })

/** Returns the function that reads a request's input and validates it against the operation's schema. */
export function inputReader(operation: Operation): (http: Context) => Promise<Input> {
  const schema = z.strictObject(operation.input?.(schemas, z) ?? {})
  const isInBody = hasJsonBody(operation)
  return async (http) => {
    const query = queryFields(http)
    // Ignoring `?preview=true` would turn a preview into the act itself.
    const [stray] = isInBody ? Object.keys(query) : []
    if (stray)
      throw new InputError(`This route takes no ${redact(stray.slice(0, 40))} in its query. Its input is a JSON body.`)
    const given = isInBody ? await readJsonBody(http) : query
    const input: Input = operation.path.includes('{') ? { ...given, ...http.req.param() } : (given as Input)
    const long = Object.keys(schema.shape).find((name) => Array.isArray(input[name]) && input[name].length > SLICE)
    return long === undefined ? validate(schema, input) : validateInSlices(schema, input, long)
  }
}

/** An empty body is an empty object. Size and depth are checked first, since parsing is where they would cost. */
export async function readJsonBody(http: Context): Promise<object> {
  // `bodyLimit` opens the body's stream. Node then cannot discard a refused body, and drops the client's connection.
  const length = http.req.header('content-length')
  const isTooLarge = length ? Number(length) > bodyBytes : await limitBody(http, async () => {}).catch(cutShort)
  if (isTooLarge) throw new HttpError('too_large', `The body is larger than ${bodyBytes / 2 ** 20} MiB.`)
  const text = decodeUtf8(new Uint8Array(await http.req.raw.arrayBuffer().catch(cutShort)))
  if (text === undefined) throw new InputError('The body is not UTF-8 text. Send it as UTF-8.')
  if (text === '') return {}
  const excess = exceededLimit(text)
  if (excess) throw new InputError(`The body is ${excess}.`)
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    throw new InputError(`The body is not JSON: ${redact(messageOf(error))}`)
  }
  if (typeof value !== 'object' || value === null) throw new InputError('The body must be a JSON object.')
  return value
}

/** The query, without the parameters that name the scope. */
function queryFields(http: Context): object {
  const { scope, home, ...rest } = http.req.queries()
  return Object.fromEntries(Object.entries(rest).map(([name, all]) => [name, all.length === 1 ? all[0] : all]))
}

/** Validating a long list takes several times as long as parsing it, so other requests are served in between. */
async function validateInSlices(schema: z.ZodObject, input: Input, name: string): Promise<Input> {
  const list = input[name] as unknown[]
  const slices: Input[] = []
  for (let start = 0; start < list.length; start += SLICE) {
    await setImmediate()
    slices.push(validate(schema, { ...input, [name]: list.slice(start, start + SLICE) }, { name, start }))
  }
  return { ...slices[0], [name]: slices.flatMap((slice) => slice[name]) }
}

function validate(schema: z.ZodObject, input: Input, slice?: { name: string; start: number }): Input {
  const parsed = schema.safeParse(input)
  if (parsed.success) return parsed.data
  const issues = parsed.error.issues.slice(0, MAX_ISSUES)
  for (const { path } of issues)
    if (slice && path[0] === slice.name && typeof path[1] === 'number') path[1] += slice.start
  throw new InputError(redact(issues.map(describeIssue).join(' ')).slice(0, MAX_MESSAGE_CHARS))
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return `${path.length > 0 ? `${path.map(String).join('.')}: ` : ''}${message}.`
}

function cutShort(): never {
  throw new InputError('The body was cut short.')
}
