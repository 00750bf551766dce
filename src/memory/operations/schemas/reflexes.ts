import { z } from 'zod'
import { flag, integer, isoTime, model, OwnSourceSchema, strictModel, text } from './common.js'

const BarredSchema = z.enum(['untrusted', 'frozen'])
const reply = { response: text.optional(), procedure: text.optional().describe('The id of a procedure to follow.') }

export const SeedSchema = strictModel('Example', 'A request and what it means.', { text, intent: text, ...reply })
export const TeachingSchema = SeedSchema.extend({ source: OwnSourceSchema })

export const TaughtSchema = model('Taught', 'Whether an example will be learned from, and if not, why.', {
  admitted: flag,
  reason: z.enum([...BarredSchema.options, 'forgotten']).optional(),
  id: text.optional(),
  conflicts: z.array(text).optional(),
})

export const JudgedSchema = model('Judged', 'Whether feedback counted, and the reflexes that it retired.', {
  admitted: flag,
  reason: BarredSchema.optional(),
  retired: z.array(text),
})

export const AnswerSchema = model('Answer', 'What a reflex makes of a request.', {
  intent: text,
  ...reply,
  id: text,
  pattern: text,
  entities: model('Entity', 'A value in a request.', { type: text, text }).array(),
})

export const ReflexSchema = model('Reflex', 'A readable rule: these words mean this intent.', {
  id: text,
  scope: text,
  pattern: text,
  intent: text,
  status: z.enum(['active', 'retired']),
  support: integer,
  against: integer,
  record: model('ReflexRecord', "How a reflex's answers were judged.", { right: integer, wrong: integer }),
})

const example = { id: text, at: isoTime, source: text, text, intent: text, ...reply }
const ExamplesSchema = model('ReflexEvidence', 'An example for or against a reflex.', {
  ...example,
  seq: integer,
  times: integer,
}).array()
const kind = z.literal('reflex')

export const ReflexExplanationSchema = z.union([
  model('ReflexExplanation', 'A reflex, with its examples.', {
    kind,
    about: z.literal('rule'),
    ...ReflexSchema.shape,
    ...reply,
    examples: ExamplesSchema,
    counterExamples: ExamplesSchema,
  }),
  model('ExampleExplanation', 'A stored example.', {
    kind,
    about: z.literal('example'),
    scope: text,
    barred: z.enum([...BarredSchema.options, 'rolled back']).optional(),
    ...example,
  }),
])
