import { once } from 'node:events'
import { Readable } from 'node:stream'
import { z } from 'zod'
import { inChunks, linesOf } from '../../memory/maintenance/transfer/files.js'
import { count, Nothing, text } from '../../memory/operations/schemas/common.js'
import { HEADERS } from '../errors.js'
import { type Operation, operation, rawOperation } from '../operation.js'

const JSON_LINES = 'application/x-ndjson'
const Retention = z.strictObject({ days: count.nullable().describe('With null, payloads are kept until a prune.') })

export const UPKEEP: Operation[] = [
  rawOperation({
    name: 'export',
    method: 'get',
    path: '/v1/export',
    role: 'owner',
    summary: 'The ledger as JSON Lines: of the scope if one is named, else of all within reach',
    input: Nothing,
    gives: JSON_LINES,
    async respond({ memory }) {
      const stream = Readable.from(inChunks(memory.export()), { objectMode: false })
      // Until now a failure gets its status. Later it cuts the stream short of its trailer, which an import notices.
      await once(stream, 'readable')
      return new Response(Readable.toWeb(stream) as ReadableStream, {
        headers: { ...HEADERS, 'content-type': JSON_LINES },
      })
    },
  }),
  operation({
    name: 'import',
    method: 'post',
    path: '/v1/import',
    // It names a source, which no lesser token may.
    role: 'administrator',
    summary: "Restore an export into an empty store, or take in someone else's behind the trust gate",
    input: z.strictObject({ source: text.optional().describe('Whose export it is.') }),
    takes: JSON_LINES,
    output: z.object({
      source: text.optional(),
      trusted: z.boolean().optional(),
      scopes: z.array(text),
      events: count,
      known: count,
      skipped: count,
    }),
    run: ({ memory }, options, { body }) => memory.import(body ? linesOf(body, 'The body') : [], options),
  }),
  operation({
    name: 'prune',
    method: 'post',
    path: '/v1/prune',
    role: 'owner',
    summary: 'Drop old payloads that nothing cites',
    input: z.strictObject({ days: count.optional(), preview: z.boolean().optional() }),
    output: z.object({ days: count, applied: z.boolean(), calls: count, turns: count, sessions: count, bytes: count }),
    run: ({ memory }, options) => memory.prune(options),
  }),
  operation({
    name: 'retention',
    method: 'get',
    path: '/v1/retention',
    role: 'agent',
    summary: 'How long a payload that nothing cites is kept',
    input: Nothing,
    output: Retention,
    run: ({ memory }) => memory.retention(),
  }),
  operation({
    name: 'setRetention',
    method: 'post',
    path: '/v1/retention',
    role: 'administrator',
    summary: 'Change the retention',
    input: Retention,
    output: Retention,
    run: ({ memory }, change) => memory.retention(change),
  }),
]
