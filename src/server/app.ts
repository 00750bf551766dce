import { type Context, type Handler, Hono } from 'hono'
import { requireRole } from '../ledger/authority.js'
import type { Memory } from '../memory/local.js'
import { version } from '../memory/version.js'
import { type Caller, type Callers, coalesced, isAdministrator, rateLimiter } from './callers.js'
import { errorResponse, HTTP_ERRORS, HttpError, jsonResponse, toHttpError } from './errors.js'
import { inputOf } from './input.js'
import { keptOutLog } from './kept-out.js'
import { Metrics } from './metrics.js'
import type { Operation } from './operation.js'
import { mountPage } from './page.js'
import { operationsOf } from './routes/index.js'

export interface AppOptions {
  memory: Memory
  callers: Callers
  rate: number
  /** Aborted when the server begins to stop. */
  draining: AbortSignal
  /** Takes the errors that are not the caller's fault. */
  report(error: unknown): void
  warn(message: string): void
}

/** Every route. Only health, the OpenAPI document and the page's files, which hold no data, need no token. */
export function createApp(options: AppOptions): Hono {
  const metrics = new Metrics()
  const groups = operationsOf({ metrics, draining: options.draining })
  const handlerOf = handlers(options, metrics)
  const app = new Hono()
  const methods = new Map<string, string[]>()
  for (const operation of Object.values(groups).flat()) {
    const path = operation.path.replace(/\{(\w+)\}/g, ':$1')
    app.on(operation.method, path, handlerOf(operation))
    methods.set(path, [...(methods.get(path) ?? []), operation.method.toUpperCase()])
  }
  app.get('/health', health(options))
  let document: Promise<object> | undefined
  app.get('/openapi.json', async () => {
    document ??= import('./openapi.js').then(({ openApiDocument }) => openApiDocument(groups))
    return jsonResponse(await document)
  })
  mountPage(app)
  app.notFound((context) => errorResponse(missed(methods, context)))
  app.onError((error) => {
    options.report(error)
    return errorResponse(toHttpError(error, false))
  })
  return app
}

/** The one way into an operation. Nothing of a body is read until the caller has a right to send it. */
function handlers({ callers, rate, report, warn }: AppOptions, metrics: Metrics): (operation: Operation) => Handler {
  const spend = rateLimiter(rate)
  const logKeptOut = keptOutLog(warn)
  return (operation) => async (context) => {
    const started = performance.now()
    let caller: Caller | undefined
    let response: Response
    try {
      caller = await callers.identify(context.req.header('authorization'))
      spend(caller.id)
      const { source, role, scopes } = caller
      requireRole({ source, role, allowedScopes: scopes }, operation.role, `use ${operation.name}`)
      const { scope, home } = context.req.query()
      const visit = { caller, memory: callers.viewOf(caller, { scope, home }), logKeptOut }
      const input = await inputOf(operation, context)
      const request = context.req.raw
      response =
        'run' in operation
          ? jsonResponse(await operation.run(visit, input, request))
          : await operation.respond(visit, input, request)
    } catch (error) {
      const problem = toHttpError(error, isAdministrator(caller))
      if (HTTP_ERRORS[problem.code].status >= 500) report(error)
      response = errorResponse(problem)
    }
    metrics.observe(operation.name, response.status, performance.now() - started)
    return response
  }
}

function health({ memory, draining }: AppOptions): Handler {
  const about = { version: version() }
  // Anyone may ask, so a flood of them must cost the store no more than one.
  const reachStore = coalesced(() => memory.logs.isFrozen())
  return async () => {
    if (draining.aborted) return jsonResponse({ status: 'draining', ...about }, 503)
    return reachStore('').then(
      () => jsonResponse({ status: 'ok', ...about }),
      () => jsonResponse({ status: 'unavailable', ...about }, 503),
    )
  }
}

function missed(methods: Map<string, string[]>, { req }: Context): HttpError {
  for (const [path, taken] of methods) {
    if (!new RegExp(`^${path.replace(/:\w+/g, '[^/]+')}$`).test(req.path)) continue
    return new HttpError('method_not_allowed', `This route takes ${taken.join(' or ')}.`, { allow: taken.join(', ') })
  }
  return new HttpError('not_found', 'There is no such route. GET /openapi.json lists them.')
}
