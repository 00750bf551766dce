import { InputError } from '../../events/errors.js'
import { locateOnDisk } from '../../events/instructions/instructions.js'
import { acceptOffset, optionalName } from '../../events/intake.js'
import { stripOwnMessages } from '../../events/own-words.js'
import { redact } from '../../events/redaction/redact.js'
import type { RulePage, RuleQuery } from '../../learners/failures/review/listing.js'
import { acceptTurn, checkTurn, type IncomingTurn } from '../../learners/knowledge/intake/turns.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { ConversationTurn } from '../../learners/knowledge/language/sentences.js'
import type { Drafts } from '../../learners/reflexes/drafts.js'
import type { ReflexMethods } from '../../learners/reflexes/index.js'
import { acceptTeaching, acceptUtterance, type Teaching } from '../../learners/reflexes/intake.js'
import { type FastPath, perceive, race } from '../../learners/reflexes/live.js'
import type { Taught } from '../../learners/reflexes/teach.js'
import type { Ingested } from '../ingest.js'
import type { Memory } from '../memory.js'
import { AuthError, unreachableError } from './errors.js'
import { acrossPages, batchesOf, onePage, pageSize, rowsWanted } from './paging.js'
import type { ScopedClient } from './scoped-client.js'
import type { TableMethods } from './table-methods.js'

// The remote methods that are more than one request with redacted arguments: they page, batch, stream, or do part of
// the work here. Those for calls, logs and drafts have files of their own.

const DEFAULT_RULES_PER_PAGE = 50
/** A server reads no more than this of a query or a prompt. */
const QUERY_CHARS = 10_000

export function remoteRuleMethods(table: TableMethods): Pick<Memory, 'rules' | 'rulePage'> {
  return {
    rules: async (query = {}) => (await gatherRules(table, query)).rules,
    rulePage: (query = {}) => gatherRules(table, { ...query, limit: query.limit ?? DEFAULT_RULES_PER_PAGE }),
  }
}

/** Reads as many of the server's pages as the limit takes. */
async function gatherRules(table: TableMethods, query: RuleQuery): Promise<RulePage> {
  const most = rowsWanted(query.limit)
  const rules: RulePage['rules'] = []
  for (let { after } = query; ; ) {
    const page = await table.rulePage({ ...query, after, limit: pageSize(most - rules.length) })
    if (most === 0) return { rules, total: page.total }
    rules.push(...page.rules)
    if (page.next === undefined || rules.length >= most) return { ...page, rules }
    after = page.next
  }
}

export function remoteKnowledgeMethods(
  client: ScopedClient,
  table: TableMethods,
): Pick<Memory, 'ingest' | 'ingestInstructions' | 'proposeRules' | 'knowledge' | 'recall' | 'context' | 'extraction'> {
  const { server } = client
  return {
    async ingest(given) {
      if (!Array.isArray(given)) throw new InputError('The turns must be an array.')
      // A hook sends one prompt, and someone is waiting at it.
      const timeout = server.mode.caller === 'hook' ? 'usual' : undefined
      let all: Ingested = { candidates: [] }
      for (const turns of batchesOf(given.map((turn) => sendableTurn({ turn, refused: turn?.refused })))) {
        const part = await client.send('ingest', { turns }, { timeout })
        // What the server says of a session replaces what it said of it after an earlier batch.
        const { corrections: earlier = [], ...rest } = all
        const sessions = new Set(turns.map(({ session }) => session))
        const corrections = [...earlier.filter(({ session }) => !sessions.has(session)), ...(part.corrections ?? [])]
        const candidates = [...all.candidates, ...(part.candidates as KnownItem[])]
        all = { ...rest, ...part, candidates, ...(corrections.length > 0 && { corrections }) }
      }
      return all
    },
    ingestInstructions: async (given) => table.ingestInstructions(await locateOnDisk(given, client)),
    proposeRules: async (given) => table.proposeRules({ ...given, ...(await locateOnDisk(given, client)) }),
    knowledge: async ({ limit, offset, ...filter } = {}) =>
      acrossPages({ limit: rowsWanted(limit), offset: acceptOffset(offset) }, (page) =>
        table.knowledge({ ...filter, ...page }),
      ),
    recall: (query, { limit, embeddings } = {}) =>
      onePage(limit, (rows) =>
        client.send('recall', { query: redactedStart(query, 'query'), limit: rows, embeddings }),
      ),
    async context(given, { tools, tables } = {}) {
      const prompt = redactedStart(given, 'prompt')
      return server.orElse(undefined, () => client.send('context', { prompt, tools, tables }))
    },
    extraction: {
      ...table.extraction,
      pending: (extractor, { limit } = {}) =>
        onePage(limit, (rows) => table.extraction.pending(extractor, { limit: rows })),
    },
  }
}

/** A turn as it may leave this machine. An undated one stays undated, since its time is part of how it counts once. */
export function sendableTurn(incoming: IncomingTurn): ConversationTurn {
  checkTurn(incoming)
  const { role, text, session, at, refused } = acceptTurn(incoming, '')
  return { role, text, session, at: incoming.turn.at == null ? undefined : at, refused }
}

/** Twice as much is redacted as is sent, so that the cut splits no secret. */
function redactedStart(text: unknown, field: string): string {
  if (typeof text !== 'string') throw new InputError(`The ${field} must be a string.`)
  return redact(stripOwnMessages(text).slice(0, 2 * QUERY_CHARS)).slice(0, QUERY_CHARS)
}

export function remoteReflexMethods(client: ScopedClient, table: TableMethods, drafts: Drafts): ReflexMethods {
  const respond: ReflexMethods['respond'] = async (given) => {
    const text = acceptUtterance(given)
    return text === undefined ? undefined : client.server.orElse(undefined, () => client.send('respond', { text }))
  }
  const path: FastPath = { source: client.viewpoint.source, respond, drafts }
  return {
    teach: async (example) => client.send('teach', sendableExample(example)),
    teachAll: (examples) => teachInBatches(client, 'teachAll', examples),
    bootstrap: (seeds) => teachInBatches(client, 'bootstrap', seeds),
    respond,
    async feedback(given) {
      const { text, intent, source } = sendableExample(given)
      return client.send('feedback', { text, intent, source, good: given.good })
    },
    perceive: (turn) => perceive(path, turn),
    drafts,
    race: (turn, planner, options) => race(path, turn, planner, options),
    async reflexes(query = {}) {
      const { acceptRange } = await import('../../learners/reflexes/queries.js')
      return acrossPages(acceptRange(query), (page) => table.reflexes({ ...query, ...page }))
    },
  }
}

function sendableExample(example: Teaching): Teaching {
  const accepted = acceptTeaching(example, '')
  return { ...accepted, source: accepted.source || undefined }
}

/** Validates every example before it sends any. */
async function teachInBatches(
  client: ScopedClient,
  name: 'teachAll' | 'bootstrap',
  given: readonly Teaching[],
): Promise<Taught[]> {
  if (!Array.isArray(given)) throw new InputError('The examples must be an array.')
  const accepted = Array.from(given, (example, at) => {
    try {
      return { ...sendableExample(example), ...(name === 'bootstrap' && { source: undefined }) }
    } catch (error) {
      throw error instanceof InputError ? new InputError(`Example ${at + 1}: ${error.message}`) : error
    }
  })
  const taught: Taught[][] = []
  for (const examples of batchesOf(accepted)) taught.push(await client.send(name, { examples }))
  return taught.flat()
}

export function remoteControlMethods(
  client: ScopedClient,
  table: TableMethods,
): Pick<Memory, 'freeze' | 'resume' | 'trust' | 'tokens' | 'export' | 'import' | 'retention' | 'tidy' | 'status'> {
  const { server } = client
  return {
    freeze: async () => void (await client.send('freeze', {})),
    resume: async () => void (await client.send('resume', {})),
    trust: {
      ...table.trust,
      policy: (changes = {}) =>
        Object.values(changes).some((value) => value !== undefined)
          ? client.send('trust.setPolicy', changes)
          : client.send('trust.policy', {}),
    },
    tokens: {
      ...table.tokens,
      // The request is sent whole, so that a misspelt `scopes` is refused and does not grant every scope.
      issue: (request) => client.send('tokens.issue', request),
      // Only the id is sent, since a token in a path would end up in the logs of proxies.
      revoke: async (id) => table.tokens.revoke((await idOfToken(id)) ?? id),
      async verify(token) {
        const [id, issued] = [await idOfToken(token), await table.tokens.list()]
        if (id === undefined) return undefined
        const holder = await server
          .send('me', {}, { token })
          .catch((error) => (error instanceof AuthError ? undefined : Promise.reject(error)))
        return issued.find((each) => each.id === holder?.id)
      },
    },
    export: () => exportLines(client),
    // An export was redacted when its events were stored, and its checksum allows no change.
    async import(lines, { source } = {}) {
      if (typeof lines !== 'object' || lines === null || !(Symbol.asyncIterator in lines || Symbol.iterator in lines))
        throw new InputError('An export is imported as its lines: an array or another iterable of strings.')
      return client.send('import', { source: optionalName(source, 'source') }, { lines })
    },
    retention: (change) => (change === undefined ? client.send('retention', {}) : client.send('setRetention', change)),
    // A server tidies its store itself.
    tidy: async () => ({ done: true }),
    async status() {
      const status = await client.send('status', {})
      return { ...status, store: { ...status.store, location: server.url } }
    },
  }
}

async function idOfToken(token: string): Promise<string | undefined> {
  return (await import('../../ledger/trust/tokens.js')).tokenId(token)
}

async function* exportLines(client: ScopedClient): AsyncGenerator<string> {
  const { server } = client
  server.requireOpen()
  const response = await server.stream('export', { placement: await client.placement() })
  let rest = ''
  try {
    for await (const text of response.setEncoding('utf8')) {
      const lines = (rest + text).split('\n')
      rest = lines.pop() ?? ''
      yield* lines
    }
  } catch (error) {
    throw unreachableError(server.url, error)
  }
  if (rest !== '') yield rest
}
