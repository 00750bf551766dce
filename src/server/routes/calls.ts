import { z } from 'zod'
import type { CheckOptions } from '../../learners/failures/failures.js'
import { Advice, Basis, Call, Findings, Question, Recorded, Result } from '../../memory/operations/schemas/calls.js'
import { text } from '../../memory/operations/schemas/common.js'
import { type Operation, operation } from '../operation.js'
import { ownCall } from './own-source.js'

/** Stops a check, before it has stored anything, for what only the caller can see. */
class Unanswered {
  constructor(readonly question: z.output<typeof Question>) {}
}

const Check = z.strictObject({
  call: Call,
  asks: z
    .array(z.enum(['findings', 'basis']))
    .optional()
    .describe(
      'What the caller can look up. The server never looks at its own disk, so before a hold it may ask for these.',
    ),
  findings: Findings.optional(),
  basis: Basis.optional(),
})

export const CALLS: Operation[] = [
  operation({
    name: 'check',
    method: 'post',
    path: '/v1/check',
    role: 'agent',
    summary: 'Ask before a call. Asking again about a held call, with a new id, lets it through',
    input: Check,
    output: z.union([Advice, Question]),
    run: (visit, request) => visit.memory.check(ownCall(visit, request.call), sensesOf(request)).catch(questionOf),
  }),
  operation({
    name: 'preview',
    method: 'post',
    path: '/v1/preview',
    role: 'agent',
    summary: 'What check would say of a first attempt. Nothing is stored',
    input: Check,
    output: z.union([Advice, Question]),
    run: (visit, request) => visit.memory.preview(ownCall(visit, request.call), sensesOf(request)).catch(questionOf),
  }),
  operation({
    name: 'record',
    method: 'post',
    path: '/v1/record',
    role: 'agent',
    summary: 'Tell how a call ended',
    input: z.strictObject({
      call: Call,
      result: Result,
      delivery: text
        .optional()
        .describe('Names this report, such as with a UUID, so that sending it again counts once.'),
    }),
    output: Recorded,
    async run(visit, { call: given, result, delivery }) {
      const call = ownCall(visit, given)
      const recorded = await visit.memory.record(call, result, { delivery })
      visit.logKeptOut(call.source ?? visit.caller.source, recorded.reason)
      return recorded
    },
  }),
]

function sensesOf({ asks = [], findings, basis }: z.output<typeof Check>): CheckOptions {
  const senses: CheckOptions = {}
  if (findings || asks.includes('findings'))
    senses.look = async (sought) => findings ?? Promise.reject(new Unanswered({ action: 'ask', sought }))
  if (basis || asks.includes('basis'))
    senses.inspect = async (names) => basis ?? Promise.reject(new Unanswered({ action: 'ask', names }))
  return senses
}

function questionOf(error: unknown): z.output<typeof Question> {
  if (error instanceof Unanswered) return error.question
  throw error
}
