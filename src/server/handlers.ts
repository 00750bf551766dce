import { once } from 'node:events'
import { Readable } from 'node:stream'
import type { Context } from 'hono'
import type { Call } from '../events/call.js'
import { AccessError } from '../events/errors.js'
import type { EventHeader } from '../events/events.js'
import type { DiskAccess } from '../learners/enforcement/questions.js'
import { extract } from '../learners/knowledge/extract/extract.js'
import { isPinned, MCP_SOURCE } from '../ledger/trust/vector.js'
import { inChunks, linesOf } from '../memory/maintenance/transfer/files.js'
import type { LocalMemory } from '../memory/memory.js'
import type { CustomOperationName, OperationTypes } from '../memory/operations/index.js'
import type { Operation } from '../memory/operations/operation.js'
import { type Caller, isAdministrator } from './callers.js'
import { DraftStreams } from './draft-streams.js'
import { HEADERS, HttpError } from './errors.js'
import { readJsonBody } from './input.js'
import type { Metrics } from './metrics.js'
import { answerOrAsk, callerOptions } from './questions.js'
import { pageHandlers } from './review/handlers.js'

interface RequestContext {
  /** The store as the caller may see it: with its source, its role and its scopes. */
  memory: LocalMemory
  caller: Caller
  /** Whether the caller's rules file and instruction files can be read from here. */
  disk: DiskAccess
  http: Context
}

/** Returns the value to send as JSON or, for an operation that `gives` another type, the whole response. */
type OperationHandler = (request: RequestContext, input: Record<string, unknown>) => Promise<unknown>

export interface Services {
  /** Aborted when the server begins to stop. */
  draining: AbortSignal
  warn(message: string): void
  metrics: Metrics
}

type Parsed<Name extends CustomOperationName> = OperationTypes[Name]['parsed']
/** An operation with no `output` makes its own response, and `undefined` is sent as `null`. */
type Reply<Result> = [Result] extends [never] ? Response : null extends Result ? Result | undefined : Result
type CustomHandlers = {
  [Name in CustomOperationName]: (
    request: RequestContext,
    input: Parsed<Name>,
  ) => Promise<Reply<OperationTypes[Name]['result']>>
}

/** A draft is a proposed answer, and every subscriber on every replica gets a copy. */
const MAX_DRAFT_CHARS = 64 * 1024
const WARNING_INTERVAL_MS = 60 * 60_000

/** Returns the function that gives each operation its handler. */
export function createHandlers(services: Services): (operation: Operation) => OperationHandler {
  const custom = customHandlers(services)
  return (operation) =>
    operation.isCustom ? (custom[operation.name as CustomOperationName] as OperationHandler) : methodHandler(operation)
}

/** Calls the method of `Memory` that the entry names, with the arguments that it lists. */
function methodHandler({ name, args = [], options }: Operation): OperationHandler {
  const [method = '', group] = name.split('.').reverse()
  return ({ memory }, input) => {
    const owner = group ? Reflect.get(memory, group) : memory
    const rest = Object.fromEntries(Object.entries(input).filter(([field]) => !args.includes(field)))
    return owner[method](...args.map((field) => input[field]), ...(options ? [rest] : []))
  }
}

/** One for each `customOperation` of the table. */
function customHandlers({ metrics, draining, warn }: Services): CustomHandlers {
  const warnIfKeptOut = keptOutWarner(warn)
  const streams = new DraftStreams(draining)
  return {
    check: ({ memory, caller, disk }, input) =>
      answerOrAsk(input, disk, (options) => memory.check(attributeCall(caller, input.call), options)),
    preview: ({ memory, caller, disk }, input) =>
      answerOrAsk(input, disk, (options) => memory.preview(attributeCall(caller, input.call), options)),
    finish: ({ memory, disk }, input) => answerOrAsk(input, disk, (options) => memory.finish(input, options)),
    compacted: ({ memory }, session) => memory.compacted(session).then(() => null),
    writtenRules: ({ memory, disk }, input) => answerOrAsk(input, disk, (options) => memory.writtenRules(options)),
    async record({ memory, caller, disk }, { call: given, result, delivery, fileRules }) {
      const call = attributeCall(caller, given)
      const recorded = await memory.record(call, result, { delivery, ...callerOptions({ call, fileRules }, disk) })
      warnIfKeptOut(call.source ?? caller.source, recorded.reason)
      return recorded
    },
    'logs.cursor': ({ memory }, { log }) => memory.logs.cursor<Record<string, unknown>>(log),
    async 'logs.add'({ memory, caller }, { log, ...batch }) {
      for (const entry of batch.entries) if (entry.type === 'call') requireOwnSource(caller, entry.call)
      const added = await memory.logs.add(log, batch)
      warnIfKeptOut(caller.source, added.keptOut)
      return added
    },

    extract: async (_request, { turns }) => extract(turns),
    async ingest({ memory, caller }, { turns }) {
      const ingested = await memory.ingest(turns)
      warnIfKeptOut(caller.source, ingested.keptOut)
      return ingested
    },

    teach: ({ memory, caller }, example) => memory.teach(requireOwnSource(caller, example)),
    teachAll: ({ memory, caller }, { examples }) =>
      memory.teachAll(examples.map((example) => requireOwnSource(caller, example))),
    feedback: ({ memory, caller }, feedback) => memory.feedback(requireOwnSource(caller, feedback)),
    perceive: ({ memory, caller }, turn) => memory.perceive(requireOwnSource(caller, turn)),
    'drafts.subscribe': async ({ memory, caller, http }) => streams.open(memory, caller, http.req.raw.method),
    async 'drafts.publish'({ memory, caller }, { draft }) {
      // Subscribers assume that a reflex's draft has passed the trust gate.
      if (draft.by === 'reflex' && !isPinned(caller.source))
        throw new AccessError('Only a reflex publishes as reflex. Give the planner a name of its own.')
      if (JSON.stringify(draft).length > MAX_DRAFT_CHARS)
        throw new HttpError('too_large', `A draft may be ${MAX_DRAFT_CHARS} characters of JSON.`)
      memory.drafts.publish(draft)
      return {}
    },

    'trust.policy': ({ memory }) => memory.trust.policy(),
    'trust.setPolicy': ({ memory }, changes) => memory.trust.policy(changes),
    freeze: ({ memory }) => memory.freeze().then(() => ({ state: 'frozen' })),
    resume: ({ memory }) => memory.resume().then(() => ({ state: 'running' })),
    retention: ({ memory }) => memory.retention(),
    setRetention: ({ memory }, change) => memory.retention(change),
    async export({ memory }) {
      const stream = Readable.from(inChunks(memory.export()), { objectMode: false })
      // A failure before the first chunk gets its status. A later one leaves out the trailer, which an import notices.
      await once(stream, 'readable')
      const headers = { ...HEADERS, 'content-type': 'application/x-ndjson' }
      return new Response(Readable.toWeb(stream) as ReadableStream, { headers })
    },
    import({ memory, http }, options) {
      const { body } = http.req.raw
      return memory.import(body ? linesOf(body, 'The body') : [], options)
    },

    me: async ({ memory, caller: { id, source, role, scopes } }) => ({
      id,
      source,
      role,
      scopes,
      scope: memory.scope,
      trusted: (await memory.trust.get(source)).score >= (await memory.trust.policy()).threshold,
      state: (await memory.logs.isFrozen()) ? 'frozen' : 'running',
    }),
    async status({ memory, caller }) {
      const status = await memory.status()
      return isAdministrator(caller) ? status : { ...status, store: { ...status.store, location: '' } }
    },
    ...pageHandlers(),
    mcp: serveMcp,
    async metrics({ memory }) {
      const body = await metrics.render(await memory.status().catch(() => undefined))
      return new Response(body, { headers: { ...HEADERS, 'content-type': 'text/plain; version=0.0.4; charset=utf-8' } })
    },
  }
}

async function serveMcp({ memory, caller, http }: RequestContext, input: Parsed<'mcp'>): Promise<Response> {
  const parsedBody = await readJsonBody(http)
  const [{ createMcpHandler }, { createMcpServer }] = await Promise.all([
    import('@modelcontextprotocol/server'),
    import('../integrations/mcp/server.js'),
  ])
  // The caller here is a model, so it never gets a source that is always trusted, even with the owner's token.
  const source = isPinned(caller.source) ? MCP_SOURCE : caller.source
  const { session = `${caller.id} ${new Date().toISOString().slice(0, 10)}`, ...where } = input
  // The tools never change, so there is nothing to subscribe to, and no stream outlives the request.
  const handler = createMcpHandler(() => createMcpServer(memory, { source, session, ...where }), {
    maxSubscriptions: 0,
  })
  return handler.fetch(http.req.raw, { parsedBody })
}

/** The token decides the source. Naming another is refused and not ignored, so that the client learns of its mistake. */
function requireOwnSource<Given extends { source?: string }>(caller: Caller, given: Given): Given {
  if (given.source !== undefined && given.source !== caller.source)
    throw new AccessError(`This token speaks as the source ${caller.source}, and cannot name another.`)
  return given
}

/** A call may also have the source `mcp`, if a model reported it. That becomes a source without the token's trust. */
function attributeCall(caller: Caller, call: Call): Call {
  const { source } = caller
  if (call.source !== MCP_SOURCE) return requireOwnSource(caller, call)
  return isPinned(source) || source === MCP_SOURCE ? call : { ...call, source: `${MCP_SOURCE}:${source}` }
}

/** Warns that the gate keeps reports out: once an hour for each untrusted source, and once an hour for a freeze. */
function keptOutWarner(warn: Services['warn']): (source: string, reason: EventHeader['barred']) => void {
  const warnedAt = new Map<string, number>()
  return (source, reason) => {
    if (!reason) return
    const message =
      reason === 'frozen'
        ? 'The store is frozen, so outcomes teach nothing until `hardwon resume`.'
        : `The source ${JSON.stringify(source)} is below the trust gate, so its outcomes teach nothing. ` +
          '`hardwon trust good` raises its trust, and `hardwon trust admit` lets in what it has reported.'
    if (Date.now() - (warnedAt.get(message) ?? 0) < WARNING_INTERVAL_MS) return
    warnedAt.set(message, Date.now())
    warn(message)
  }
}
