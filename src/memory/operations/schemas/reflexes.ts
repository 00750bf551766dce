import { z } from 'zod'
import { integer, isoTime, OwnSourceSchema, text } from './common.js'

const BarredSchema = z.enum(['untrusted', 'frozen'])
const reply = { response: text.optional(), procedure: text.optional().describe('The id of a procedure to follow.') }

export const SeedSchema = z
  .strictObject({ text, intent: text, ...reply })
  .meta({ id: 'Example', description: 'A request and what it means.' })
export const TeachingSchema = SeedSchema.extend({ source: OwnSourceSchema })

export const TaughtSchema = z
  .object({
    admitted: z.boolean(),
    reason: z.enum([...BarredSchema.options, 'forgotten']).optional(),
    id: text.optional(),
    conflicts: z.array(text).optional(),
  })
  .meta({ id: 'Taught', description: 'Whether an example will be learned from, and if not, why.' })

export const JudgedSchema = z
  .object({ admitted: z.boolean(), reason: BarredSchema.optional(), retired: z.array(text) })
  .meta({ id: 'Judged', description: 'Whether feedback counted, and the reflexes that it retired.' })

export const AnswerSchema = z
  .object({
    intent: text,
    ...reply,
    id: text,
    pattern: text,
    entities: z.array(z.object({ type: text, text }).meta({ id: 'Entity', description: 'A value in a request.' })),
  })
  .meta({ id: 'Answer', description: 'What a reflex makes of a request.' })

export const ReflexSchema = z
  .object({
    id: text,
    scope: text,
    pattern: text,
    intent: text,
    status: z.enum(['active', 'retired']),
    support: integer,
    against: integer,
    record: z
      .object({ right: integer, wrong: integer })
      .meta({ id: 'ReflexRecord', description: "How a reflex's answers were judged." }),
  })
  .meta({ id: 'Reflex', description: 'A readable rule: these words mean this intent.' })

const example = { id: text, at: isoTime, source: text, text, intent: text, ...reply }
const ExamplesSchema = z.array(
  z
    .object({ ...example, seq: integer, times: integer })
    .meta({ id: 'ReflexEvidence', description: 'An example for or against a reflex.' }),
)
const kind = z.literal('reflex')

export const ReflexExplanationSchema = z.union([
  z
    .object({
      kind,
      about: z.literal('rule'),
      ...ReflexSchema.shape,
      ...reply,
      examples: ExamplesSchema,
      counterExamples: ExamplesSchema,
    })
    .meta({ id: 'ReflexExplanation', description: 'A reflex, with its examples.' }),
  z
    .object({
      kind,
      about: z.literal('example'),
      scope: text,
      barred: z.enum([...BarredSchema.options, 'rolled back']).optional(),
      ...example,
    })
    .meta({ id: 'ExampleExplanation', description: 'A stored example.' }),
])
