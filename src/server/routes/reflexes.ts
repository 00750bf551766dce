import { z } from 'zod'
import { Extent, OwnSource, queryLimit, queryNumber, text } from '../../memory/operations/schemas/common.js'
import { Answer, Judged, Reflex, Seed, Taught, Teaching } from '../../memory/operations/schemas/reflexes.js'
import { type Operation, operation } from '../operation.js'
import { own } from './own-source.js'

export const REFLEXES: Operation[] = [
  operation({
    name: 'teach',
    method: 'post',
    path: '/v1/teach',
    role: 'agent',
    summary: 'Add an example of what a request means',
    input: Teaching,
    output: Taught,
    run: (visit, example) => visit.memory.teach(own(visit, example)),
  }),
  operation({
    name: 'teachAll',
    method: 'post',
    path: '/v1/teach-all',
    role: 'agent',
    summary: 'Add many examples. If one is unfit, none is stored',
    input: z.strictObject({ examples: z.array(Teaching) }),
    output: z.array(Taught),
    run: (visit, { examples }) => visit.memory.teachAll(examples.map((example) => own(visit, example))),
  }),
  operation({
    name: 'bootstrap',
    method: 'post',
    path: '/v1/bootstrap',
    // Its source is always trusted, and so could vouch for the caller's own.
    role: 'administrator',
    summary: 'Load curated examples, each of which answers at once',
    input: z.strictObject({ examples: z.array(Seed) }),
    output: z.array(Taught),
    run: ({ memory }, { examples }) => memory.bootstrap(examples),
  }),
  operation({
    name: 'respond',
    method: 'post',
    path: '/v1/respond',
    role: 'agent',
    summary: 'What a request means, if a reflex is sure',
    input: z.strictObject({ text }),
    output: z.union([Answer, z.null()]),
    run: ({ memory }, request) => memory.respond(request.text),
  }),
  operation({
    name: 'feedback',
    method: 'post',
    path: '/v1/feedback',
    role: 'agent',
    summary: 'Judge an answer',
    input: z.strictObject({ text, intent: text, good: z.boolean(), source: OwnSource }),
    output: Judged,
    run: (visit, feedback) => visit.memory.feedback(own(visit, feedback)),
  }),
  operation({
    name: 'perceive',
    method: 'post',
    path: '/v1/perceive',
    role: 'agent',
    summary: 'Take a live turn. If a reflex answers it, the draft is published and returned',
    input: z.strictObject({ text, session: text, source: OwnSource }),
    output: Answer.extend({ by: z.literal('reflex'), text, session: text }).nullable(),
    run: (visit, turn) => visit.memory.perceive(own(visit, turn)),
  }),
  operation({
    name: 'reflexes',
    method: 'get',
    path: '/v1/reflexes',
    role: 'agent',
    summary: 'Active reflexes, the best supported first',
    input: z.strictObject({
      intent: text.optional(),
      search: text.optional().describe('Text in the pattern or the intent.'),
      limit: queryLimit(50),
      offset: queryNumber.optional(),
      all: Extent.all,
    }),
    output: z.array(Reflex),
    run: ({ memory }, query) => memory.reflexes(query),
  }),
]
