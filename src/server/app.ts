import { type Context, type Handler, Hono } from 'hono'
import { requireRole } from '../ledger/authority.js'
import type { LocalMemory } from '../memory/memory.js'
import { OPERATIONS, type OperationName } from '../memory/operations/index.js'
import type { Operation } from '../memory/operations/operation.js'
import { version } from '../memory/version.js'
import { type Caller, type Callers, coalesced, isAdministrator, rateLimiter } from './callers.js'
import { errorResponse, HTTP_ERRORS, HttpError, jsonResponse, toHttpError } from './errors.js'
import { createHandlers, type Services } from './handlers.js'
import { inputReader } from './input.js'
import type { Log } from './log.js'
import { Metrics } from './metrics.js'
import { mountPage } from './page.js'

interface AppOptions extends Omit<Services, 'metrics'> {
  memory: LocalMemory
  callers: Callers
  rate: number
  log: Log
  /** Takes the errors that are not the caller's fault. */
  report(error: unknown, operation?: string): void
}

/** What metrics and refusals call these operations. Dashboards depend on the labels, so they stay as released. */
const LABELS: Record<string, string | undefined> = {
  rulePage: 'rules',
  'logs.cursor': 'logCursor',
  'logs.found': 'logFindings',
  'logs.add': 'addLog',
  'extraction.pending': 'pendingTurns',
  'extraction.complete': 'completeTurn',
  'runs.start': 'startRun',
  'runs.get': 'getRun',
  'runs.step': 'stepRun',
  'drafts.subscribe': 'drafts',
  'drafts.publish': 'publishDraft',
  'trust.get': 'trust',
  'trust.list': 'sources',
  'trust.show': 'source',
  'trust.report': 'reportSource',
  'trust.admit': 'admit',
  'trust.policy': 'policy',
  'trust.setPolicy': 'setPolicy',
  'tokens.list': 'tokens',
  'tokens.issue': 'issueToken',
  'tokens.revoke': 'revokeToken',
} satisfies Partial<Record<OperationName, string>>

/** A route for each operation of the table. Only health, the OpenAPI document and the page's files need no token. */
export function createApp(options: AppOptions): Hono {
  const app = new Hono()
  const routeFor = operationRoutes(options)
  for (const operation of OPERATIONS)
    app.on(operation.method, operation.path.replace(/\{(\w+)\}/g, ':$1'), routeFor(operation))
  app.get('/health', healthRoute(options))
  let document: Promise<object> | undefined
  app.get('/openapi.json', async () => {
    document ??= import('./openapi.js').then(({ openApiDocument }) => openApiDocument())
    return jsonResponse(await document)
  })
  mountPage(app)
  app.notFound((http) => refuseUnrouted(options.log, http.req.method, noRouteError(http)))
  app.onError((error) => {
    options.report(error)
    return errorResponse(toHttpError(error, false))
  })
  return app
}

/** Answers and logs a request that reached no operation. */
export function refuseUnrouted(log: Log, method: string, refusal: HttpError): Response {
  log.request({ method, status: HTTP_ERRORS[refusal.code].status, code: refusal.code })
  return errorResponse(refusal)
}

/** Every operation goes through these steps. Its body is not read until the caller is known to be allowed. */
function operationRoutes({
  callers,
  rate,
  draining,
  log,
  report,
  warn,
}: AppOptions): (operation: Operation) => Handler {
  const metrics = new Metrics()
  const limitRate = rateLimiter(rate)
  const handlerFor = createHandlers({ metrics, draining, warn })
  return (operation) => {
    const label = LABELS[operation.name] ?? operation.name
    const readInput = inputReader(operation)
    const handle = handlerFor(operation)
    return async (http) => {
      const started = performance.now()
      let caller: Caller | undefined
      let response: Response
      let refusal: HttpError | undefined
      try {
        caller = await callers.identify(http.req.header('authorization'))
        limitRate(caller.id)
        const { source, role, scopes } = caller
        requireRole({ source, role, allowedScopes: scopes }, operation.role, `use ${label}`)
        const { scope, home } = http.req.query()
        const view = callers.memoryFor(caller, { scope, home })
        const memory = caller.seesMachine ? await view.onThisMachine() : view
        const disk = {
          probes: caller.isParent === true || memory.probes,
          cwd: memory.cwd,
          namedScope: memory.namedScope,
        }
        const result = await handle({ caller, memory, disk, http }, await readInput(http))
        response = operation.gives ? (result as Response) : jsonResponse(result)
      } catch (error) {
        refusal = toHttpError(error, isAdministrator(caller))
        if (HTTP_ERRORS[refusal.code].status >= 500) report(error, operation.name)
        response = errorResponse(refusal)
      }
      const durationMs = performance.now() - started
      metrics.observe(label, response.status, durationMs)
      log.request({
        method: operation.method,
        operation: operation.name,
        status: response.status,
        code: refusal?.code,
        durationMs: Number(durationMs.toFixed(1)),
        source: caller?.source,
        role: caller?.role,
      })
      return response
    }
  }
}

function healthRoute({ memory, draining }: AppOptions): Handler {
  const about = { version: version() }
  // It needs no token, so requests that arrive together share one query of the store.
  const reachStore = coalesced(() => memory.logs.isFrozen())
  return async () => {
    if (draining.aborted) return jsonResponse({ status: 'draining', ...about }, 503)
    return reachStore('').then(
      () => jsonResponse({ status: 'ok', ...about }),
      () => jsonResponse({ status: 'unavailable', ...about }, 503),
    )
  }
}

function noRouteError({ req }: Context): HttpError {
  const atPath = OPERATIONS.filter(({ path }) => new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`).test(req.path))
  const methods = atPath.map(({ method }) => method)
  return methods.length > 0
    ? new HttpError('method_not_allowed', `This route takes ${methods.join(' or ')}.`, { allow: methods.join(', ') })
    : new HttpError('not_found', 'There is no such route. GET /openapi.json lists them.')
}
