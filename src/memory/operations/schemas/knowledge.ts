import { z } from 'zod'
import { FACT_TYPES } from '../../../events/knowledge-items.js'
import { LIMITS } from '../../../events/limits.js'
import { count, text, time } from './common.js'

/** An extractor chooses the ids of its candidates. */
const itemId = text
  .min(1)
  .max(LIMITS.nameChars)
  .regex(/^[^\0]*$/)

const Role = z.enum(['user', 'assistant'])
export const Refused = z
  .strictObject({ tool: text, input: z.unknown().default(null) })
  .describe('The call that the user was refusing.')

export const Turn = z
  .strictObject({ role: Role, text, session: text, at: time.optional(), refused: Refused.optional() })
  .meta({ id: 'Turn' })

const Binding = z
  .union([
    z.strictObject({ type: z.literal('forbid'), command: text, instead: text.optional() }),
    z.strictObject({ type: z.literal('require'), command: text, flag: text }),
    z.strictObject({ type: z.literal('order'), first: text, before: text }),
  ])
  .meta({ id: 'Binding', description: 'What an item means for calls.' })

export const Status = z.enum(['candidate', 'active', 'superseded', 'rejected'])

export const EditFields = {
  text: text.optional(),
  bindings: z.array(Binding).optional(),
  strict: z.boolean().optional().describe('Repeating a call that it holds does not let the call through.'),
  name: text.optional(),
  steps: z.array(text).optional(),
  criticalStep: text.optional(),
}

const Evidence = z
  .object({
    quote: text.describe('Verbatim.'),
    session: text.optional(),
    turn: count.optional(),
    start: count.optional().describe('In UTF-16 code units.'),
    end: count.optional(),
    event: count.optional(),
    at: time.optional(),
    file: text.optional(),
    line: count.optional(),
  })
  .meta({ id: 'Evidence' })

const base = {
  id: itemId,
  text,
  status: Status,
  evidence: z.array(Evidence),
  confidence: z.number().min(0).max(1),
  extractor: text,
  bindings: z.array(Binding).optional(),
  // The rest is there once an item is stored.
  scope: text.optional(),
  source: text.optional(),
  at: time.optional(),
  untrusted: z.boolean().optional(),
  edited: z.boolean().optional(),
  strict: z.boolean().optional(),
  supersededBy: text.optional(),
  conflicts: z.array(z.object({ id: text, text, newer: z.boolean().optional() })).optional(),
}

const Lesson = z
  .object({
    ...base,
    kind: z.literal('lesson'),
    trigger: text,
    consequence: text.optional(),
    step: text.optional(),
    procedure: itemId.optional(),
  })
  .meta({ id: 'Lesson' })

const Procedure = z
  .object({
    ...base,
    kind: z.literal('procedure'),
    name: text.optional(),
    steps: z.array(text),
    criticalStep: text.optional(),
    lessons: z.array(Lesson),
    notes: text.optional(),
  })
  .meta({ id: 'Procedure' })

const Fact = z
  .object({
    ...base,
    kind: z.literal('fact'),
    type: z.enum(FACT_TYPES),
    stance: z.enum(['decision', 'constraint', 'requirement', 'preference', 'recommendation']).optional(),
  })
  .meta({ id: 'Fact' })

export const Knowledge = z.discriminatedUnion('kind', [Lesson, Procedure, Fact]).meta({ id: 'Knowledge' })
export const Candidates = z.object({ candidates: z.array(Knowledge) })

const Decision = z.object({
  action: z.enum(['promote', 'reject', 'supersede', 'restate', 'edit']),
  event: count,
  at: time,
  by: text.optional(),
  edit: z.object(EditFields).optional(),
  undoneAt: time.optional(),
})
const history = { history: z.array(Decision) }

export const KnowledgeExplanation = z
  .union([Lesson.extend(history), Procedure.extend(history), Fact.extend(history)])
  .meta({ id: 'KnowledgeExplanation' })

const PassageTurn = z.object({ role: Role, text, at: time, marks: z.array(z.object({ start: count, end: count })) })

export const Background = z
  .object({
    passages: z.array(z.object({ session: text, file: text.optional(), turns: z.array(PassageTurn) })),
    wouldHold: z.array(z.object({ call: text, times: count, lastAt: time })),
  })
  .meta({ id: 'Background' })

export const RunStep = z
  .object({
    number: count,
    text,
    done: z.boolean(),
    critical: z.boolean(),
    warnings: z.array(z.object({ id: text, text, consequence: text.optional() })),
  })
  .meta({ id: 'RunStep' })

export const Run = z
  .object({ id: text, procedure: text, name: text.optional(), steps: z.array(RunStep), next: count.optional() })
  .meta({ id: 'Run' })
