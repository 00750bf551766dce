import { z } from 'zod'
import { FACT_TYPES } from '../../../events/knowledge-items.js'
import { LIMITS } from '../../../events/limits.js'
import { REVIEW_ACTIONS } from '../../../learners/knowledge/review/review.js'
import { integer, isoTime, text } from './common.js'

/** An extractor chooses the ids of its candidates. */
const itemId = text
  .min(1)
  .max(LIMITS.nameChars)
  .regex(/^[^\0]*$/)

const RoleSchema = z.enum(['user', 'assistant'])
export const RefusedSchema = z
  .strictObject({ tool: text, input: z.unknown().default(null) })
  .describe('The call that the user was refusing.')

export const TurnSchema = z
  .strictObject({ role: RoleSchema, text, session: text, at: isoTime.optional(), refused: RefusedSchema.optional() })
  .meta({ id: 'Turn' })

const BindingSchema = z
  .union([
    z.strictObject({ type: z.literal('forbid'), command: text, instead: text.optional() }),
    z.strictObject({ type: z.literal('require'), command: text, flag: text }),
    z.strictObject({ type: z.literal('order'), first: text, before: text }),
  ])
  .meta({ id: 'Binding', description: 'What an item means for calls.' })

export const ItemStatusSchema = z.enum(['candidate', 'active', 'superseded', 'rejected'])

export const ReviewActionSchema = z.enum(REVIEW_ACTIONS)

export const EDIT_FIELDS = {
  text: text.optional(),
  bindings: z.array(BindingSchema).optional(),
  strict: z.boolean().optional().describe('Repeating a call that it holds does not let the call through.'),
  name: text.optional(),
  steps: z.array(text).optional(),
  criticalStep: text.optional(),
}

const EvidenceSchema = z
  .object({
    quote: text.describe('Verbatim.'),
    session: text.optional(),
    turn: integer.optional(),
    start: integer.optional().describe('In UTF-16 code units.'),
    end: integer.optional(),
    event: integer.optional(),
    at: isoTime.optional(),
    file: text.optional(),
    line: integer.optional(),
  })
  .meta({ id: 'Evidence' })

const base = {
  id: itemId,
  text,
  status: ItemStatusSchema,
  evidence: z.array(EvidenceSchema),
  confidence: z.number().min(0).max(1),
  extractor: text,
  bindings: z.array(BindingSchema).optional(),
  // The rest is there once an item is stored.
  scope: text.optional(),
  source: text.optional(),
  at: isoTime.optional(),
  untrusted: z.boolean().optional(),
  edited: z.boolean().optional(),
  strict: z.boolean().optional(),
  supersededBy: text.optional(),
  conflicts: z.array(z.object({ id: text, text, newer: z.boolean().optional() })).optional(),
}

const LessonSchema = z
  .object({
    ...base,
    kind: z.literal('lesson'),
    trigger: text,
    consequence: text.optional(),
    step: text.optional(),
    procedure: itemId.optional(),
  })
  .meta({ id: 'Lesson' })

const ProcedureSchema = z
  .object({
    ...base,
    kind: z.literal('procedure'),
    name: text.optional(),
    steps: z.array(text),
    criticalStep: text.optional(),
    lessons: z.array(LessonSchema),
    notes: text.optional(),
  })
  .meta({ id: 'Procedure' })

const FactSchema = z
  .object({
    ...base,
    kind: z.literal('fact'),
    type: z.enum(FACT_TYPES),
    stance: z.enum(['decision', 'constraint', 'requirement', 'preference', 'recommendation']).optional(),
  })
  .meta({ id: 'Fact' })

export const KnowledgeSchema = z
  .discriminatedUnion('kind', [LessonSchema, ProcedureSchema, FactSchema])
  .meta({ id: 'Knowledge' })
export const CandidatesSchema = z.object({ candidates: z.array(KnowledgeSchema) })

const DecisionSchema = z.object({
  action: z.enum(['promote', 'reject', 'supersede', 'restate', 'edit']),
  event: integer,
  at: isoTime,
  by: text.optional(),
  edit: z.object(EDIT_FIELDS).optional(),
  undoneAt: isoTime.optional(),
})
const history = { history: z.array(DecisionSchema) }

export const KnowledgeExplanationSchema = z
  .union([LessonSchema.extend(history), ProcedureSchema.extend(history), FactSchema.extend(history)])
  .meta({ id: 'KnowledgeExplanation' })

const PassageTurnSchema = z.object({
  role: RoleSchema,
  text,
  at: isoTime,
  marks: z.array(z.object({ start: integer, end: integer })),
})

export const BackgroundSchema = z
  .object({
    passages: z.array(z.object({ session: text, file: text.optional(), turns: z.array(PassageTurnSchema) })),
    wouldHold: z.array(z.object({ call: text, times: integer, lastAt: isoTime })),
  })
  .meta({ id: 'Background' })

export const RunStepSchema = z
  .object({
    number: integer,
    text,
    done: z.boolean(),
    critical: z.boolean(),
    warnings: z.array(z.object({ id: text, text, consequence: text.optional() })),
  })
  .meta({ id: 'RunStep' })

export const RunSchema = z
  .object({ id: text, procedure: text, name: text.optional(), steps: z.array(RunStepSchema), next: integer.optional() })
  .meta({ id: 'Run' })
