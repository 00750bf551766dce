import { InputError } from '../../events/errors.js'
import { acceptName, optionalName } from '../../events/intake.js'
import { stripOwnMessages } from '../../events/own-words.js'
import { redact, redactValue } from '../../events/redaction/redact.js'
import type { SpokenTurn } from '../../learners/knowledge/extract/index.js'
import type { KnowledgeMethods } from '../../learners/knowledge/index.js'
import type { RememberInput } from '../../learners/knowledge/intake/remember.js'
import { acceptTurn, checkTurn, type HeardTurn } from '../../learners/knowledge/intake/turns.js'
import type { KnowledgeQuery } from '../../learners/knowledge/queries.js'
import type { KnownItem } from '../../learners/knowledge/types.js'
import type { KeptOut } from '../../ledger/trust/gate.js'
import { acrossPages, batchesOf, onePage, wanted } from './paging.js'
import { type ScopedClient, segment } from './scoped-client.js'

type Candidates = { candidates: KnownItem[] } & KeptOut

/** A server reads no more of a query or a prompt. Twice as much is redacted, so that the cut splits no secret. */
const QUERY_CHARS = 10_000

export function knowledgeMethods(client: ScopedClient): KnowledgeMethods {
  const item = (id: string): string => `/v1/knowledge/${segment(id)}`
  return {
    ingest: (turns) => ingest(client, turns),
    ingestInstructions: async (instructions) => {
      const file = acceptName(instructions?.file, 'file')
      return client.post('/v1/instructions', { file, text: safeText(instructions.text, `text of ${file}`) }, 'bulk')
    },
    remember: async (given) =>
      client.post('/v1/remember', {
        ...statementOf(given),
        bindings: redactValue(given.bindings),
        strict: given.strict,
      }),
    propose: async (given) => client.post('/v1/propose', statementOf(given)),
    review: async (id, action, options = {}) =>
      client.post(`${item(id)}/review`, { ...(redactValue(options) as object), action }),
    knowledge: (query = {}) => list(client, query),
    background: (id) => client.get(`${item(id)}/background`),
    recall: (query, { limit, embeddings } = {}) =>
      onePage(limit, (rows) => client.post('/v1/recall', { query: opening(query, 'query'), limit: rows, embeddings })),
    context: async (prompt) => client.consult('/v1/context', { prompt: opening(prompt, 'prompt') }),
    forget: (id) => client.post('/v1/forget', { id: redact(String(id)) }, 'long'),
    embed: () => client.post('/v1/embed', {}, 'long'),
    runs: {
      start: (procedure) => client.post('/v1/runs', { procedure: redact(String(procedure)) }),
      step: (run, step, { force } = {}) => client.post(`/v1/runs/${segment(run)}/steps`, { step, force }),
      get: (run) => client.get(`/v1/runs/${segment(run)}`),
    },
    extraction: {
      pending: (extractor, { limit } = {}) =>
        onePage(limit, (rows) =>
          client.get('/v1/extraction/pending', { extractor: acceptName(extractor, 'extractor'), limit: rows }),
        ),
      complete: async (id, extractor, candidates) =>
        client.post('/v1/extraction/complete', {
          id: redact(String(id)),
          extractor: acceptName(extractor, 'extractor'),
          candidates: redactValue(candidates),
        }),
    },
  }
}

/** A turn as it may leave this machine. One without a time stays so, since that is part of how it counts once. */
export function sendableTurn(heard: HeardTurn): SpokenTurn {
  checkTurn(heard)
  const { role, text, session, at, refused } = acceptTurn(heard, '')
  return { role, text, session, at: heard.turn.at == null ? undefined : at, refused }
}

async function ingest(client: ScopedClient, given: readonly SpokenTurn[]): Promise<Candidates> {
  if (!Array.isArray(given)) throw new InputError('The turns must be an array.')
  let all: Candidates = { candidates: [] }
  for (const turns of batchesOf(given.map((turn) => sendableTurn({ turn, refused: turn?.refused })))) {
    const part = await client.post<Candidates>('/v1/ingest', { turns }, paceOf(client))
    all = { ...all, ...part, candidates: [...all.candidates, ...part.candidates] }
  }
  return all
}

/** A hook hands over one prompt, and someone is waiting at it. */
function paceOf({ server }: ScopedClient): 'usual' | 'bulk' {
  return server.mode.caller === 'hook' ? 'usual' : 'bulk'
}

async function list(
  client: ScopedClient,
  { status, kind, search, all, limit, offset }: KnowledgeQuery,
): Promise<KnownItem[]> {
  const filter = { status, kind, search: search && redact(String(search)), all }
  const range = { limit: wanted(limit), offset: offset ?? 0 }
  return acrossPages(range, (page) => client.get('/v1/knowledge', { ...filter, ...page }))
}

function statementOf(given: RememberInput): object {
  return { text: safeText(given?.text, 'text'), session: optionalName(given.session, 'session') }
}

function opening(text: unknown, field: string): string {
  const start = typeof text === 'string' ? stripOwnMessages(text).slice(0, 2 * QUERY_CHARS) : text
  return safeText(start, field).slice(0, QUERY_CHARS)
}

function safeText(text: unknown, field: string): string {
  if (typeof text !== 'string') throw new InputError(`The ${field} must be a string.`)
  return redact(text)
}
