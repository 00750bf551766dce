import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi'
import { z } from 'zod'
import type { RequiredRole } from '../ledger/authority.js'
import { version } from '../memory/version.js'
import { type ErrorCode, HTTP_ERRORS } from './errors.js'
import { hasJsonBody, type Operation } from './operation.js'

const DESCRIPTION =
  'A memory that stops AI agents making the same mistake twice. Ask `check` before a tool call and tell `record` ' +
  "afterwards. The token decides the caller's source, role and scopes; `x-role` is the least role that a route takes."

export const NAMES_ON_MEMORY: Record<string, string> = {
  rules: 'rulePage',
  logCursor: 'logs.cursor',
  logFindings: 'logs.found',
  addLog: 'logs.add',
  pendingTurns: 'extraction.pending',
  completeTurn: 'extraction.complete',
  startRun: 'runs.start',
  getRun: 'runs.get',
  stepRun: 'runs.step',
  drafts: 'drafts.subscribe',
  publishDraft: 'drafts.publish',
  trust: 'trust.get',
  sources: 'trust.list',
  source: 'trust.show',
  reportSource: 'trust.report',
  admit: 'trust.admit',
  policy: 'trust.policy',
  setPolicy: 'trust.setPolicy',
  tokens: 'tokens.list',
  issueToken: 'tokens.issue',
  revokeToken: 'tokens.revoke',
}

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
    .describe('In place of `scope`: the scope to work in, while listings may cover others too.'),
}
const BEARERS: Record<RequiredRole, string> = {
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

/** The OpenAPI 3.1 document, made from the same schemas that check requests. */
export function openApiDocument(groups: Record<string, Operation[]>): object {
  const app = new OpenAPIHono()
  const registry = app.openAPIRegistry
  registry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' })
  registry.registerPath({
    operationId: 'health',
    method: 'get',
    path: '/health',
    tags: ['server'],
    summary: 'Whether this replica can take requests',
    security: [],
    responses: { 200: jsonOf(Health, 'It can.'), 503: jsonOf(Health, 'It is stopping, or cannot reach its store.') },
  })
  for (const [tag, operations] of Object.entries(groups)) {
    for (const operation of operations) registry.registerPath({ ...describe(operation), tags: [tag] })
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

function describe(operation: Operation): RouteConfig {
  const { name, method, path, summary, role, input, takes } = operation
  const fields = Object.entries(input.shape)
  const inPath = Object.fromEntries(fields.filter(([field]) => path.includes(`{${field}}`)))
  const rest = Object.fromEntries(fields.filter(([field]) => !(field in inPath)))
  const isJson = hasJsonBody(operation)
  const content = takes ? contentOf(takes) : { 'application/json': { schema: z.strictObject(rest) } }
  const codes: ErrorCode[] = [
    'bad_request',
    'unauthorized',
    'forbidden',
    'not_found',
    'too_large',
    'rate_limited',
    'internal',
    'unavailable',
  ]
  return {
    operationId: NAMES_ON_MEMORY[name] ?? name,
    method,
    path,
    summary,
    description: BEARERS[role],
    'x-role': role === 'administrator' ? 'owner' : role,
    request: {
      params: z.object(inPath),
      query: z.object({ ...PLACEMENT, ...(!isJson && rest) }),
      ...((takes || (isJson && Object.keys(rest).length > 0)) && { body: { required: true, content } }),
    },
    responses: {
      200:
        'output' in operation
          ? jsonOf(operation.output, 'Done.')
          : { description: 'Done.', content: contentOf(operation.gives) },
      ...Object.fromEntries(
        codes.map((code) => [HTTP_ERRORS[code].status, jsonOf(ErrorBody, HTTP_ERRORS[code].meaning)]),
      ),
    },
  }
}

function jsonOf(schema: z.ZodType, description: string): RouteConfig['responses'][string] {
  return { description, content: { 'application/json': { schema } } }
}

function contentOf(type: string): Record<string, { schema: z.ZodType }> {
  return { [type]: { schema: type === 'application/json' ? z.looseObject({}) : z.string() } }
}
