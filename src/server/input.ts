import { setImmediate } from 'node:timers/promises'
import type { Context } from 'hono'
import type { z } from 'zod'
import { InputError, messageOf } from '../events/errors.js'
import { redact } from '../events/redaction/redact.js'
import { decode } from '../events/text/encoding.js'
import { excessOf } from '../events/text/json-limits.js'
import { HttpError } from './errors.js'
import { SERVER_LIMITS } from './limits.js'
import { hasJsonBody, type Operation } from './operation.js'

type Input = Record<string, unknown>

const SLICE = 1000
const { bodyBytes } = SERVER_LIMITS
const MAX_ISSUES = 3
const MAX_MESSAGE_CHARS = 600

/** A request's input, checked against its operation's schema. */
export async function inputOf(operation: Operation, context: Context): Promise<Input> {
  const query = queryOf(context)
  const isInBody = hasJsonBody(operation)
  // Ignoring `?preview=true` would turn a preview into the act itself.
  const [stray] = isInBody ? Object.keys(query) : []
  if (stray)
    throw new InputError(`This route takes no ${redact(stray.slice(0, 40))} in its query. Its input is a JSON body.`)
  const given = isInBody ? await jsonBody(context.req.raw) : query
  const input: Input = operation.path.includes('{') ? { ...given, ...context.req.param() } : (given as Input)
  const long = Object.keys(operation.input.shape).find(
    (name) => Array.isArray(input[name]) && input[name].length > SLICE,
  )
  return long === undefined ? checked(operation, input) : checkedInSlices(operation, input, long)
}

/** Checking a long list takes several times as long as parsing it, so other requests are served in between. */
async function checkedInSlices(operation: Operation, input: Input, name: string): Promise<Input> {
  const list = input[name] as unknown[]
  const slices: Input[] = []
  for (let start = 0; start < list.length; start += SLICE) {
    await setImmediate()
    slices.push(checked(operation, { ...input, [name]: list.slice(start, start + SLICE) }, { name, start }))
  }
  return { ...slices[0], [name]: slices.flatMap((slice) => slice[name]) }
}

function checked(operation: Operation, input: Input, slice?: { name: string; start: number }): Input {
  const parsed = operation.input.safeParse(input)
  if (parsed.success) return parsed.data
  const issues = parsed.error.issues.slice(0, MAX_ISSUES)
  for (const { path } of issues)
    if (slice && path[0] === slice.name && typeof path[1] === 'number') path[1] += slice.start
  throw new InputError(redact(issues.map(describe).join(' ')).slice(0, MAX_MESSAGE_CHARS))
}

/** An empty body is an empty object. Size and depth are checked before parsing, which is where they would cost. */
export async function jsonBody(request: Request): Promise<object> {
  const text = decode(await boundedBytes(request))
  if (text === undefined) throw new InputError('The body is not UTF-8 text. Send it as UTF-8.')
  if (text === '') return {}
  const excess = excessOf(text)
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

async function boundedBytes(request: Request): Promise<Uint8Array> {
  const declared = request.headers.get('content-length')
  if (declared !== null) {
    if (Number(declared) > bodyBytes) throw tooLarge()
    return new Uint8Array(await request.arrayBuffer().catch(cutShort))
  }
  const chunks: Uint8Array[] = []
  let bytes = 0
  const reader = request.body?.getReader()
  for (;;) {
    const chunk = (await reader?.read().catch(cutShort))?.value
    if (!chunk) return Buffer.concat(chunks)
    bytes += chunk.length
    if (bytes > bodyBytes) throw tooLarge()
    chunks.push(chunk)
  }
}

function queryOf(context: Context): object {
  const { scope, home, ...rest } = context.req.queries()
  return Object.fromEntries(Object.entries(rest).map(([name, all]) => [name, all.length === 1 ? all[0] : all]))
}

function describe({ path, message }: z.core.$ZodIssue): string {
  return `${path.length > 0 ? `${path.map(String).join('.')}: ` : ''}${message}.`
}

function tooLarge(): HttpError {
  return new HttpError('too_large', `The body is larger than ${bodyBytes / 2 ** 20} MiB.`)
}

function cutShort(): never {
  throw new InputError('The body was cut short.')
}
