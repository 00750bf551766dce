import { z } from 'zod'
import { count, OwnSource, text, time } from './common.js'

const Barred = z.enum(['untrusted', 'frozen'])
const reply = { response: text.optional(), procedure: text.optional().describe('The id of a procedure to follow.') }

export const Seed = z.strictObject({ text, intent: text, ...reply })
export const Teaching = Seed.extend({ source: OwnSource })

export const Taught = z
  .object({
    admitted: z.boolean(),
    reason: z.enum([...Barred.options, 'forgotten']).optional(),
    id: text.optional(),
    conflicts: z.array(text).optional(),
  })
  .meta({ id: 'Taught' })

export const Judged = z.object({ admitted: z.boolean(), reason: Barred.optional(), retired: z.array(text) })

export const Answer = z
  .object({ intent: text, ...reply, id: text, pattern: text, entities: z.array(z.object({ type: text, text })) })
  .meta({ id: 'Answer' })

export const Reflex = z
  .object({
    id: text,
    scope: text,
    pattern: text,
    intent: text,
    status: z.enum(['active', 'retired']),
    support: count,
    against: count,
    record: z.object({ right: count, wrong: count }),
  })
  .meta({ id: 'Reflex' })

const example = { id: text, at: time, source: text, text, intent: text, ...reply }
const Examples = z.array(z.object({ ...example, seq: count, times: count }))
const kind = z.literal('reflex')

export const ReflexExplanation = z
  .union([
    z.object({
      kind,
      about: z.literal('rule'),
      ...Reflex.shape,
      ...reply,
      examples: Examples,
      counterExamples: Examples,
    }),
    z.object({
      kind,
      about: z.literal('example'),
      scope: text,
      barred: z.enum([...Barred.options, 'rolled back']).optional(),
      ...example,
    }),
  ])
  .meta({ id: 'ReflexExplanation' })
