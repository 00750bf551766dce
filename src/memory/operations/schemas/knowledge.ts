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
  .meta({ id: 'RefusedCall', description: 'The call that the user was refusing.' })

export const TurnSchema = z
  .strictObject({ role: RoleSchema, text, session: text, at: isoTime.optional(), refused: RefusedSchema.optional() })
  .meta({ id: 'Turn', description: 'One message of a conversation.' })

const BindingSchema = z
  .union([
    z
      .strictObject({ type: z.literal('forbid'), command: text, instead: text.optional() })
      .meta({ id: 'Forbid', description: 'Holds a command.' }),
    z
      .strictObject({ type: z.literal('require'), command: text, flag: text })
      .meta({ id: 'Require', description: 'Holds a command that lacks a flag.' }),
    z
      .strictObject({ type: z.literal('order'), first: text, before: text })
      .meta({ id: 'Order', description: 'Holds the command `before` until `first` has run.' }),
  ])
  .meta({ id: 'Binding', description: 'What an item means for calls.' })

export const ItemStatusSchema = z
  .enum(['candidate', 'active', 'superseded', 'rejected'])
  .meta({ id: 'KnowledgeStatus' })

export const ReviewActionSchema = z.enum(REVIEW_ACTIONS).meta({ id: 'ReviewAction' })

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
  .meta({ id: 'Evidence', description: 'A quote, and where it stands.' })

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
  conflicts: z
    .array(
      z
        .object({ id: text, text, newer: z.boolean().optional() })
        .meta({ id: 'Conflict', description: 'Another item that says otherwise.' }),
    )
    .optional(),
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
  .meta({ id: 'Lesson', description: 'A trigger, its consequence, and the step that it warns about.' })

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
  .meta({ id: 'Procedure', description: 'Ordered steps, kept whole.' })

const FactSchema = z
  .object({
    ...base,
    kind: z.literal('fact'),
    type: z.enum(FACT_TYPES),
    stance: z.enum(['decision', 'constraint', 'requirement', 'preference', 'recommendation']).optional(),
  })
  .meta({ id: 'Fact', description: 'A statement, such as of a preference.' })

export const KnowledgeSchema = z
  .discriminatedUnion('kind', [LessonSchema, ProcedureSchema, FactSchema])
  .meta({ id: 'Knowledge' })
export const CandidatesSchema = z.object({ candidates: z.array(KnowledgeSchema) })

const DecisionSchema = z
  .object({
    action: z.enum(['promote', 'reject', 'supersede', 'restate', 'edit']),
    event: integer,
    at: isoTime,
    by: text.optional(),
    edit: z.object(EDIT_FIELDS).meta({ id: 'Edit', description: "A reviewer's changes to an item." }).optional(),
    undoneAt: isoTime.optional(),
  })
  .meta({ id: 'Decision', description: 'One review of an item.' })
const history = { history: z.array(DecisionSchema) }

export const KnowledgeExplanationSchema = z.union([
  LessonSchema.extend(history).meta({ id: 'LessonExplanation', description: 'A lesson, with its reviews.' }),
  ProcedureSchema.extend(history).meta({ id: 'ProcedureExplanation', description: 'A procedure, with its reviews.' }),
  FactSchema.extend(history).meta({ id: 'FactExplanation', description: 'A fact, with its reviews.' }),
])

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
    warnings: z.array(
      z
        .object({ id: text, text, consequence: text.optional() })
        .meta({ id: 'StepWarning', description: 'A lesson about one step.' }),
    ),
  })
  .meta({ id: 'RunStep', description: 'One step of a run, numbered from 1.' })

export const RunSchema = z
  .object({ id: text, procedure: text, name: text.optional(), steps: z.array(RunStepSchema), next: integer.optional() })
  .meta({ id: 'Run', description: 'How far a procedure has been followed. A finished run has no `next`.' })

export const ContextSchema = z
  .object({ text: text, ids: text.array() })
  .meta({ id: 'Context', description: 'Text to put before a prompt, and the items that it came from.' })

export const SteppedSchema = RunSchema.extend({ accepted: z.boolean(), skipped: RunStepSchema.array() }).meta({
  id: 'Stepped',
  description: 'A run after an attempt to mark a step as done.',
})
