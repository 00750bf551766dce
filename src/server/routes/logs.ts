import { z } from 'zod'
import { Call, KeptOut, Result } from '../../memory/operations/schemas/calls.js'
import { count, text } from '../../memory/operations/schemas/common.js'
import { Refused, Turn } from '../../memory/operations/schemas/knowledge.js'
import { type Operation, operation } from '../operation.js'
import { own } from './own-source.js'

// What `hardwon learn` and the hooks need to read logs into a remote store.

const ByLog = z.strictObject({ log: text.describe("The reader's name for the log.") })
const Cursor = z.record(text, z.unknown())
const Found = z.object({ calls: z.array(text), scopes: z.array(text) })
const Place = z.strictObject({ file: text, line: count.min(0).optional() })
const placed = { remote: text.optional().describe("The repository's remote, when the log names it."), place: Place }

const Entry = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('call'),
    call: Call.extend({ id: text }),
    result: Result,
    occurrence: count,
    ...placed,
  }),
  z.strictObject({
    type: z.literal('turn'),
    turn: Turn,
    refused: Refused.optional(),
    scope: text.optional(),
    cwd: text.optional(),
    ...placed,
  }),
])

export const LOGS: Operation[] = [
  operation({
    name: 'logCursor',
    method: 'get',
    path: '/v1/logs/cursor',
    role: 'agent',
    summary: "Where this source's last reading of a log stopped",
    input: ByLog,
    output: Cursor.nullable(),
    run: ({ memory }, { log }) => memory.logs.cursor<Record<string, unknown>>(log),
  }),
  operation({
    name: 'logFindings',
    method: 'get',
    path: '/v1/logs/found',
    role: 'agent',
    summary: 'The calls and scopes that earlier readings of a log found',
    input: ByLog,
    output: Found,
    run: ({ memory }, { log }) => memory.logs.found(log),
  }),
  operation({
    name: 'addLog',
    method: 'post',
    path: '/v1/logs',
    role: 'agent',
    summary: 'Store a stretch of a log and then its cursor. An entry that is sent again counts once',
    input: ByLog.extend({ entries: z.array(Entry), cursor: Cursor.optional(), restarted: z.boolean().optional() }),
    output: Found.extend({
      newCalls: count,
      candidates: count,
      problems: z.array(Place.extend({ reason: text })),
      keptOut: KeptOut,
    }),
    async run(visit, { log, entries, ...progress }) {
      const absorbed = await visit.memory.logs.add(log, {
        ...progress,
        entries: entries.map((entry) => (entry.type === 'call' ? { ...entry, call: own(visit, entry.call) } : entry)),
      })
      visit.logKeptOut(visit.caller.source, absorbed.keptOut)
      return absorbed
    },
  }),
]
