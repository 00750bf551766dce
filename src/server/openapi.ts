import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi'
import { z } from 'zod'
import type { RequiredRole } from '../ledger/authority.js'
import { hasJsonBody, OPERATIONS_BY_TAG } from '../memory/operations/index.js'
import type { Operation } from '../memory/operations/operation.js'
import * as schemas from '../memory/operations/schemas/index.js'
import { version } from '../memory/version.js'
import { HTTP_ERRORS } from './errors.js'

const DESCRIPTION =
  'A memory that stops AI agents making the same mistake twice. Ask `check` before a tool call and tell `record` ' +
  "afterwards. The token decides the caller's source, role and scopes; `x-role` is the least role that a route takes. " +
  '`x-timeout` marks a route that a call waits on (`quick`), or that may take minutes (`bulk`) or an hour (`long`).'

const PLACEMENT = {
  scope: z
    .string()
    .optional()
    .describe(
      "The scope to work in, and the only one that listings cover. By default the token's first, else the server's.",
    ),
  home: z
    .string()
    .optional()
    .describe(
      'In place of `scope`: the scope to work in, while listings may cover others too. ' +
        'It also says that the caller works in a folder, so that the global rules of its source apply.',
    ),
}
const ROLE_DESCRIPTIONS: Record<RequiredRole, string> = {
  agent: 'Any token.',
  reviewer: "A reviewer's or an owner's token.",
  owner: "An owner's token.",
  administrator: "An owner's token for every scope.",
}
const ErrorBody = z
  .object({ error: z.object({ code: z.enum(Object.keys(HTTP_ERRORS)), message: z.string() }) })
  .meta({ id: 'Error' })
const Health = z
  .object({ status: z.enum(['ok', 'draining', 'unavailable']), version: z.string() })
  .meta({ id: 'Health' })

/** The OpenAPI 3.1 document, made from the table of operations. */
export function openApiDocument(): object {
  const app = new OpenAPIHono()
  const registry = app.openAPIRegistry
  registry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' })
  registry.registerPath({
    operationId: 'health',
    method: 'get',
    path: '/health',
    tags: ['server'],
    summary: 'Tell whether this replica can take requests',
    security: [],
    responses: {
      200: jsonAnswer(Health, 'It can.'),
      503: jsonAnswer(Health, 'It is stopping, or cannot reach its store.'),
    },
  })
  for (const [tag, operations] of Object.entries(OPERATIONS_BY_TAG)) {
    for (const operation of operations) registry.registerPath({ ...describeOperation(operation), tags: [tag] })
  }
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: {
      title: 'Hardwon',
      version: version(),
      description: DESCRIPTION,
      license: { name: 'MIT' },
    },
    servers: [{ url: '/' }],
    security: [{ token: [] }],
  })
}

function describeOperation(operation: Operation): RouteConfig {
  const { name, method, path, summary, role, input, output, takes, gives = '', timeout } = operation
  const fields = Object.entries(input?.(schemas, z) ?? {})
  const inPath = Object.fromEntries(fields.filter(([field]) => path.includes(`{${field}}`)))
  const rest = Object.fromEntries(fields.filter(([field]) => !(field in inPath)))
  const isJson = hasJsonBody(operation)
  const content = takes ? rawContent(takes) : { 'application/json': { schema: z.strictObject(rest) } }
  // A 405 belongs to no operation: it answers a method that has none.
  const { method_not_allowed, ...possible } = HTTP_ERRORS
  const errors = Object.values(possible).map(({ status, meaning }) => [status, jsonAnswer(ErrorBody, meaning)])
  return {
    operationId: name,
    method: method.toLowerCase() as RouteConfig['method'],
    path,
    summary,
    description: ROLE_DESCRIPTIONS[role],
    'x-role': role === 'administrator' ? 'owner' : role,
    ...(timeout && { 'x-timeout': timeout }),
    request: {
      params: z.object(inPath),
      query: z.object({ ...PLACEMENT, ...(!isJson && rest) }),
      ...((takes || (isJson && Object.keys(rest).length > 0)) && { body: { required: true, content } }),
    },
    responses: {
      200: output ? jsonAnswer(output(schemas, z), 'Done.') : { description: 'Done.', content: rawContent(gives) },
      ...Object.fromEntries(errors),
    },
  }
}

function jsonAnswer(schema: z.ZodType, description: string): RouteConfig['responses'][string] {
  return { description, content: { 'application/json': { schema } } }
}

function rawContent(type: string): Record<string, { schema: z.ZodType }> {
  return { [type]: { schema: type === 'application/json' ? z.looseObject({}) : z.string() } }
}
